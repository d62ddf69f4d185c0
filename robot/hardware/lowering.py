"""Lowering: lays a robot down without its controller. Damping alone would let it drop."""

import numpy as np

from cheetah.jit import Array
from robot.drivers.joint_table import KD, KP, Q_DES, QD_DES
from robot.hardware.safety_limits import SafetyLimits

_SPEED = 0.5  # [rad/s] the mean, of the joint that has farthest to go
_SHORTEST = 0.5  # [s]


class Lowering:
    """Folds the legs from the angles `q`, beginning at `now` [s]. Ab/ad stays where it is."""

    def __init__(self, limits: SafetyLimits, q: Array, now: float) -> None:
        self._limits = limits
        self._start = q.copy()
        self._travel = (limits.rest_pose - q) * np.tile([0, 1, 1], 4)
        self._began = now
        self._duration = max(np.abs(self._travel).max() / _SPEED, _SHORTEST)
        self.ends_at = now + self._duration  # [s]

    def targets(self, now: float) -> Array:
        """Return the boards' targets, (5, 12)."""
        s = min((now - self._began) / self._duration, 1.0)
        targets = np.zeros((5, 12))
        targets[Q_DES] = self._start + s * s * (3 - 2 * s) * self._travel
        targets[QD_DES] = 6 * s * (1 - s) / self._duration * self._travel
        targets[KP] = self._limits.servo_kp
        targets[KD] = self._limits.servo_kd
        return targets
