"""JPosInitializer: a smooth move from wherever the legs are to a known pose."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cheetah.control.leg_controller import LegController
from cheetah.jit import Array
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, parameter

__all__ = ["JPosInitializer", "Pose"]

_MEAN_SPEED = 1.5  # [rad/s] of the joint that has farthest to go
_DETOUR_TIME = 3.0  # [s] of a move by way of mid_jpos, as in Cheetah-Software
# Gains in proportion to the torque limits: too soft to lift the body or to pinch hard.
_KP = 0.5  # [1/rad]
_KD = 0.01  # [s/rad]

_Angle = Annotated[float, Field(ge=-6.3, le=6.3)]
Pose = Annotated[tuple[_Angle, ...], Field(min_length=12, max_length=12)]  # at 3 × leg + joint


class InitialPoseParameters(Parameters):
    """The move that comes first when a controller finds the robot lying."""

    target_jpos: Pose = parameter(
        lambda robot: robot.rest_pose.ravel().tolist(),
        "Where the legs of a lying robot go when a controller starts",
        "rad",
    )
    mid_jpos: Pose | None = parameter(
        None, "A pose that they swing toward on the way; null to go straight", "rad"
    )


class JPosInitializer:
    """Leads the joints from `start` to `target_jpos`, at rest at both ends.

    The path is the clamped cubic B-spline on start (three times), mid and target (three times).

    Args:
        robot: The robot.
        start: The present joint angles [rad], (4, 3).
        parameters: The target, and any pose on the way. By default, the robot's rest pose.
    """

    def __init__(
        self, robot: Robot, start: Array, parameters: InitialPoseParameters | None = None
    ) -> None:
        poses = parameters or InitialPoseParameters.for_robot(robot)
        target = np.reshape(poses.target_jpos, (4, 3))
        if poses.mid_jpos is None:
            mid = (start + target) / 2
            self.duration = float(np.abs(target - start).max()) / _MEAN_SPEED  # [s]
        else:
            mid = np.reshape(poses.mid_jpos, (4, 3))
            self.duration = _DETOUR_TIME
        self._start = start.copy()
        self._to_mid = mid - start
        self._to_target = target - mid
        self._torques = robot.working_torques

    def run(self, legs: LegController, elapsed: float) -> bool:
        """Command the pose for `elapsed` seconds into the move. Return False once it is over."""
        if elapsed >= self.duration:
            return False
        pace = 4 / self.duration  # [knots/s]
        command = legs.command
        first, first_slope = _rise(pace * elapsed)
        second, second_slope = _rise(pace * elapsed - 1)
        command.q_des = self._start + first * self._to_mid + second * self._to_target
        command.qd_des = pace * (first_slope * self._to_mid + second_slope * self._to_target)
        command.kp_joint = _KP * self._torques
        command.kd_joint = _KD * self._torques
        return True


def _rise(x: float) -> tuple[float, float]:
    """Return the sum of the uniform cubic B-splines that begin at 0, 1, 2…, and its slope."""
    terms = [(weight, max(x - knot, 0.0)) for knot, weight in enumerate((1, -3, 3, -1))]
    return sum(w * past**3 for w, past in terms) / 6, sum(w * past**2 for w, past in terms) / 2
