"""JPosInitializer: a smooth move from wherever the legs are to a known pose."""

import numpy as np

from cheetah.control.leg_controller import LegController
from cheetah.jit import Array
from cheetah.model.robot import Robot

_MEAN_SPEED = 1.5  # [rad/s] of the joint that has farthest to go
# Gains in proportion to the torque limits: too soft to lift the body or to pinch hard.
_KP = 0.5  # [1/rad]
_KD = 0.01  # [s/rad]


class JPosInitializer:
    """Leads the joints from `start` to `target` (the rest pose), at rest at both ends."""

    def __init__(self, robot: Robot, start: Array, target: Array | None = None) -> None:
        self._start = start.copy()
        self._travel = (robot.rest_pose if target is None else target) - start
        self._torque_limits = robot.torque_limits
        self.duration = float(np.abs(self._travel).max()) / _MEAN_SPEED  # [s]

    def run(self, legs: LegController, elapsed: float) -> bool:
        """Command the pose for `elapsed` seconds into the move. Return False once it is over."""
        if elapsed >= self.duration:
            return False
        s, command = elapsed / self.duration, legs.command
        command.q_des = self._start + self._travel * s**3 * (10 - 15 * s + 6 * s**2)  # least jerk
        command.qd_des = self._travel * 30 * (s * (1 - s)) ** 2 / self.duration
        command.kp_joint, command.kd_joint = _KP * self._torque_limits, _KD * self._torque_limits
        return True
