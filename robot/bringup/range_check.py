"""Finding out that a motor's ranges are not those that its firmware has."""

import numpy as np
from numpy.typing import ArrayLike

from robot.drivers.base import Array
from robot.rig.format import MotorRanges
from robot.rig.motor_presets import PRESETS

SPEED_TOLERANCE = 0.07  # closer than the presets' 45 and 50 rad/s are to each other
TORQUE_TOLERANCE = 0.1
SLOWEST = 1 / 80  # of the velocity range: 25 counts, which is above the noise
_LONGEST_GAP = 0.006  # [s] over which the trapezium rule still holds


class SpeedCheck:
    """Compares the speeds that motors tell with how their angles change."""

    def __init__(self, slowest: ArrayLike) -> None:
        """Only speeds above `slowest` [rad/s] count. It has an entry for each motor."""
        self._slowest = np.asarray(slowest)
        self.told, self.turned = np.zeros((2, len(self._slowest)))  # [rad] by speed, and by angle
        self._last: tuple[Array, ...] = tuple(np.full((3, len(self._slowest)), np.nan))

    def add(self, time: ArrayLike, angle: ArrayLike, speed: ArrayLike) -> None:
        """Take each motor's latest reading, and the time at which it came."""
        (t0, p0, v0), (t1, p1, v1) = self._last, np.array([time, angle, speed])
        mean = (v0 + v1) / 2
        gap = t1 - t0
        self._last = (t1, p1, v1)
        counts = (np.abs(mean) > self._slowest) & (gap < _LONGEST_GAP)
        self.told += np.where(counts, np.abs(mean) * gap, 0.0)
        self.turned += np.where(counts, np.sign(mean) * (p1 - p0), 0.0)

    def factor(self, motor: int, least: float) -> float | None:
        """Return true speed ÷ told speed, once the motor has turned `least` [rad] by either."""
        told = self.told[motor]
        turned = self.turned[motor]
        return float(turned / told) if max(told, turned) >= least else None


def fitting_presets(
    given: MotorRanges, position: float | None, speed: float | None, torque: float | None
) -> list[str]:
    """Return the presets whose ranges are those of `given` times these factors, where known.

    `position` is only rough. The other two are relative to the position's true factor.
    """
    names = []
    for name, motor in PRESETS.items():
        scale = motor.position_range / given.position_range
        tests = (
            (position, scale, 0.3),
            (speed, motor.velocity_range / given.velocity_range / scale, SPEED_TOLERANCE),
            (torque, motor.torque_range / given.torque_range / scale, TORQUE_TOLERANCE),
        )
        if all(seen is None or abs(seen / true - 1) < near for seen, true, near in tests):
            names.append(name)
    return names


def candidates(names: list[str]) -> str:
    """Say which presets fit."""
    return f"That fits {', '.join(names)}." if names else "That fits no preset."
