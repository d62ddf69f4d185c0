"""PoseReference: a pose of the trunk over four planted feet, which the legs can reach."""

import math

import numpy as np

from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.ground import Ground
from cheetah.jit import Array, Mat3, Record, Vec3, dot, kernel, mat, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import (
    frame_from_normal,
    norm,
    rotation_exp,
    rotation_from_rpy,
    rotation_log,
    shortened,
)
from cheetah.model.clearance import leg_gaps
from cheetah.model.multibody import LINK, Multibody
from cheetah.model.robot import Robot
from cheetah.wbc.tasks import OrientationTarget, PositionTarget

__all__ = ["PoseReference"]

_LEAST_BEND = 0.55  # [rad] from straight
_KNEE_MARGIN = 0.15  # [rad] from the knee's limit
_ABAD_STEPS = np.linspace(-1.2, 1.2, 121)  # [rad] from the stance
_LEG_GAP = 0.03  # × the standing height, from a leg to the trunk
_CLEARANCE = 0.15  # × the standing height, under the trunk
_LARGEST_BIAS = 1.5 * GRAVITY  # [m/s²]


class Pose(Record):
    """The trunk's pose as asked for, and the reference that follows it."""

    rpy: Array = shape(3)  # [rad] asked for, from parallel to the ground at `heading`
    height: float  # [m] asked for
    pace: float  # [1/s] of the reference, which is critically damped
    integral_gain: float  # [1/s] × the targets' stiffness
    dt: float  # [s]
    heading: float  # [rad]
    turn_left: float  # [rad] from the reference to the pose
    shortest: Array = shape(4)  # [m] from an ab/ad pivot to its foot
    longest: Array = shape(4)  # [m]
    splay: Array = shape(4, 2)  # [rad] of a leg to the left, within which it is clear of the trunk
    clearance: float  # [m]
    gyration: float  # [m] that compares a turn with a move
    offset: Array = shape(3)  # [m] the reference, from the middle of the feet
    rate: Array = shape(3)  # [m/s]


class PoseReference:
    """Leads the trunk's targets to `pose`, with the centre of mass over the middle of the feet.

    Of a turn, it takes the share that the legs can reach. The targets' feed-forward accelerations
    integrate their errors, which takes up a payload and the joints' friction.
    """

    def __init__(
        self,
        model: FloatingBaseModel,
        dt: float,
        ground: Ground,
        orientation: OrientationTarget,
        position: PositionTarget,
    ) -> None:
        self.pose = Pose()
        robot = model.robot
        self._records = robot.bodies, model.dynamics, ground, orientation, position
        pose = self.pose
        q = robot.rest_pose.copy()
        bodies = robot.bodies
        pose.dt = dt
        pose.clearance = _CLEARANCE * robot.stand_height
        pose.gyration = robot.stand_height / 2
        pose.integral_gain = 0.5 / robot.time_scale
        pose.splay = _splay_range(robot)
        folded = np.where(robot.knee_direction > 0, bodies.q_max[:, 2], bodies.q_min[:, 2])
        for reach, knee in (
            (pose.longest, robot.straight_knee + robot.knee_direction * _LEAST_BEND),
            (pose.shortest, folded - robot.knee_direction * _KNEE_MARGIN),
        ):
            q[:, 2] = knee
            reach[:] = np.linalg.norm(robot.foot_positions(q) - robot.hip_positions, axis=1)

    def reset(self) -> None:
        """Start at rest where the trunk is, and take its heading."""
        _, d, ground, orientation, position = self._records
        self.pose.heading = math.atan2(d.rotation[1, 0], d.rotation[0, 0])
        self.pose.offset = d.position - ground.point
        orientation.rotation = d.rotation
        self.pose.rate[:] = 0.0
        position.acceleration[:] = 0.0
        orientation.omega[:] = 0.0
        orientation.alpha[:] = 0.0

    def update(self) -> None:
        """Advance the targets by one tick."""
        _advance(self.pose, *self._records)


def _splay_range(robot: Robot) -> Array:
    """Return the least and the most [rad] that each leg of the stance can lean to the left."""
    q = np.tile(robot.stand_pose, (len(_ABAD_STEPS), 1, 1))
    q[..., 0] += _ABAD_STEPS[:, None]
    feet = robot.foot_positions(q) - robot.hip_positions
    splay = np.arctan2(feet[..., 1], -feet[..., 2])
    middle = len(_ABAD_STEPS) // 2
    gaps = leg_gaps(robot, q)[..., 0]
    touching = gaps < np.minimum(_LEG_GAP * robot.stand_height, gaps[middle] / 2)
    touching &= gaps[middle] > 0
    least = np.where(touching & (splay < splay[middle]), splay, -np.pi).max(axis=0)
    most = np.where(touching & (splay > splay[middle]), splay, np.pi).min(axis=0)
    return np.column_stack([np.minimum(least, splay[middle]), np.maximum(most, splay[middle])])


@stage
def _advance(
    pose: Pose,
    bodies: Multibody,
    d: Dynamics,
    ground: Ground,
    turn: OrientationTarget,
    move: PositionTarget,
) -> None:
    level = frame_from_normal(vec(ground.normal), pose.heading)
    share = 1.0
    step = 1.0
    R = level
    offset = vec3(0.0, 0.0, 0.0)
    for _ in range(10):  # bisection
        R = level @ rotation_from_rpy(share * pose.rpy[0], share * pose.rpy[1], share * pose.rpy[2])
        com = R @ d.com
        n = ground.normal
        offset = vec3(-com[0], -com[1], pose.height + (n[0] * com[0] + n[1] * com[1]) / n[2])
        fits = _is_reachable(pose, bodies, d, ground, R, ground.point + offset)
        step = step / 2
        if fits and share == 1.0:
            break
        share += step if fits else -step

    dt = pose.dt
    pace = pose.pace
    left = rotation_log(R @ mat(turn.rotation).T)
    pose.turn_left = norm(left)
    turn.omega[:] = omega = turn.omega + dt * pace * (pace * left - 2.0 * vec(turn.omega))
    turn.rotation[:] = rotation_exp(dt * omega) @ turn.rotation
    rate = pose.rate + dt * pace * (pace * (offset - pose.offset) - 2.0 * vec(pose.rate))
    pose.offset[:] = pose.offset + dt * rate
    pose.rate[:] = move.velocity[:] = rate
    move.position[:] = ground.point + vec(pose.offset)

    gain = dt * pose.integral_gain
    miss = rotation_log(turn.rotation @ mat(d.rotation).T)
    turn.alpha[:] = shortened(turn.alpha + gain * (turn.kp * miss), _LARGEST_BIAS / pose.gyration)
    miss = vec(move.position) - d.position
    move.acceleration[:] = shortened(move.acceleration + gain * (move.kp * miss), _LARGEST_BIAS)


@kernel
def _is_reachable(
    pose: Pose, bodies: Multibody, d: Dynamics, ground: Ground, R: Mat3, position: Vec3
) -> bool:
    for leg in range(4):
        foot = (d.foot_position[leg] - position) @ R - bodies.offset[leg, 0, LINK]
        if not pose.shortest[leg] <= norm(foot) <= pose.longest[leg]:
            return False
        if not pose.splay[leg, 0] <= math.atan2(foot[1], -foot[2]) <= pose.splay[leg, 1]:
            return False
    for corner in range(8):
        above = position + R @ bodies.trunk_corners[corner] - ground.point
        if dot(above, ground.normal) < pose.clearance:
            return False
    return True
