"""The poses with which a robot gets up, from its description."""

import math

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array
from cheetah.model.chains import turn_toward
from cheetah.model.clearance import leg_gaps
from cheetah.model.robot import Robot

_OVERLAP = 0.01  # of a leg's length, by which shapes may graze
# All in radians.
_LIMIT_MARGIN = 0.05
_PUSHING_BEND = 1.0  # of a knee that props the trunk up
_LEAST_BEND = 0.4
_TOWARD_THE_END = 1.1  # of a leg that topples the trunk, from straight down
# Of ab/ad. In each pose all four legs turn the same way about the trunk's long axis.
_UNDER_THE_BELLY = 1.4
_BEHIND_THE_BACK = 0.7
_ACROSS_THE_BACK = 1.3
_SHORT_LEVER = 0.5
_LONG_LEVER = 1.0
_CATCH = 0.6


class RecoveryPoses:
    """Joint angles (4, 3), within the joints' limits, for knees that bend either way.

    No one way of rolling suits every build. The `second` pushes less far, and levers farther.
    """

    def __init__(self, robot: Robot, second: bool = False) -> None:
        self._robot = robot
        fold = robot.stand_pose.copy()
        fold[:, 2] = robot.rest_pose[:, 2]
        frames = robot.frames(fold)
        down = np.array([0.0, 0.0, -1.0])
        hip = frames.pivot[:, 1]
        hip_axis = frames.axis[:, 1]
        self._thigh_down = fold[:, 1] + turn_toward(hip_axis, frames.pivot[:, 2] - hip, down)
        fold[:, 1] += turn_toward(hip_axis, frames.foot - hip, down)
        self.fold = self._limited(fold)  # each foot drawn in below its hip
        # The signs with which a hip raises its knee and swings forward, and ab/ad turns about x.
        self._raising = np.sign(fold[:, 1] - self._thigh_down)
        self._forward = -np.sign(hip_axis[:, 1])
        self._rolling = np.sign(frames.axis[:, 0, 0])
        # A raised leg pushes best from across the back, if its plane passes clear of the trunk.
        pivots = np.abs(robot.hip_positions[:, 1:])
        edge = robot.bodies.trunk_corners[0, 1:]
        normal = math.cos(_ACROSS_THE_BACK), math.sin(_ACROSS_THE_BACK)
        clear = np.abs(frames.pivot[:, 2, 1]) - pivots[:, 0] > (edge - pivots) @ normal
        self._reach = np.where(clear & (not second), _ACROSS_THE_BACK, _BEHIND_THE_BACK)
        self._lever = _LONG_LEVER if second else _SHORT_LEVER

    def roll(self, low_side: float) -> Array:
        """Return the pose that rolls it from its back onto its left (+1) or right (−1) side.

        The legs of that side get out of the way under the belly. The others reach behind the
        back, and push.
        """
        low = self._robot.hip_positions[:, 1] * low_side > 0
        pose = self._pushing(~low, self._raising * math.pi)
        pose[:, 0] -= low_side * self._rolling * np.where(low, _UNDER_THE_BELLY, self._reach)
        return self._limited(pose)

    def can_roll(self) -> bool:
        """Return whether the legs reach the pose of `roll` without meeting the robot."""
        gaps = leg_gaps(self._robot, np.linspace(self.fold, self.roll(1.0), 6))
        return bool(gaps.min() > -_OVERLAP * self._robot.leg_length)

    def lever(self, low_side: float) -> Array:
        """Return the pose that turns it from its left (+1) or right (−1) side onto its belly.

        The legs of that side press their knees on the ground behind the back. The others spread
        to catch it.
        """
        low = self._robot.hip_positions[:, 1] * low_side > 0
        pose = self.fold.copy()
        pose[low, 1] = (self._thigh_down + self._raising * math.pi)[low]
        pose[:, 0] -= low_side * self._rolling * np.where(low, self._lever, _CATCH)
        return self._limited(pose)

    def topple(self, low_end: float) -> Array:
        """Return the pose that pushes it off its nose (+1) or its tail (−1)."""
        low = self._robot.hip_positions[:, 0] * low_end > 0
        return self._limited(self._pushing(low, low_end * self._forward * _TOWARD_THE_END))

    def folds(self, pose: Array, order: tuple[int, ...]) -> list[Array]:
        """Return the poses from `pose` to the fold, if the joints in `order` go first, in turn."""
        done = [np.isin(range(3), order[: n + 1]) for n in range(len(order))]
        return [*(np.where(joints, self.fold, pose) for joints in done), self.fold]

    def grid(self, spreads: Array, raises: Array, stretches: Array) -> Array:
        """Return the fold with every combination of three changes, (n, n, n, 4, 3).

        Ab/ad turns by `spreads` of its range, from −1 to 1. The thigh rises by `raises` [rad].
        The knee opens by `stretches` of its range, from 0 to 1.
        """
        robot = self._robot
        outward = self._rolling * np.sign(self._robot.hip_positions[:, 1])
        spread, rise, stretch = np.meshgrid(spreads, raises, stretches, indexing="ij")
        ends = np.tile(self.fold, (*spread.shape, 1, 1))
        ends[..., 0] += np.sign(spread)[..., None] * outward * _UNDER_THE_BELLY
        ends[..., 2] = robot.straight_knee + robot.knee_direction * _LEAST_BEND
        shares = np.stack([np.abs(spread), 0 * rise, stretch], axis=-1)[..., None, :]
        poses = self.fold + shares * (self._limited(ends) - self.fold)
        poses[..., 1] += rise[..., None] * self._raising
        return self._limited(poses)

    def _pushing(self, legs: NDArray[np.bool_], swing: Array) -> Array:
        """Return the fold, but with `legs` stretched out at `swing` [rad] from straight down."""
        robot = self._robot
        pose = self.fold.copy()
        pose[legs, 1] = (self._thigh_down + swing + self._raising * _PUSHING_BEND / 2)[legs]
        pose[legs, 2] = (robot.straight_knee + robot.knee_direction * _PUSHING_BEND)[legs]
        return pose

    def _limited(self, pose: Array) -> Array:
        bodies = self._robot.bodies
        return np.clip(pose, bodies.q_min + _LIMIT_MARGIN, bodies.q_max - _LIMIT_MARGIN)
