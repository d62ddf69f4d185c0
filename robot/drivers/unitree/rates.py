"""RateScale: by how much a Go2's motors overstate their rates."""

import numpy as np

from robot.drivers.base import Array

_USUAL = 1.14  # the mean on a real Go2, whose joints had 1.12 to 1.16
_RANGE = 0.8, 1.5  # of one window's ratio
_WINDOW = 0.1  # [s]
_LONGEST_GAP = 0.015  # [s] between states, over which a rate can be integrated
_LEAST_TRAVEL = 0.02  # [rad] in a window
_PRIOR = 0.01  # [rad²] the weight of _USUAL
_MEMORY = 10.0  # [rad²]


class RateScale:
    """Each motor's reported rate ÷ the slope of its angle, by least squares over short windows.

    It is learnt, because robots differ, and a simulator of one does not overstate at all.
    """

    def __init__(self, motors: int) -> None:
        self.scale = np.full(motors, _USUAL)
        self._weight = np.full(motors, _PRIOR)
        self._start = np.zeros(motors)  # [rad] at the window's beginning
        self._integral = np.zeros(motors)  # [rad] twice that of the reported rate since then
        self._rate = np.zeros(motors)
        self._began = self._time = -np.inf

    def add(self, time: float, angle: Array, rate: Array) -> None:
        """Take finite readings, made at `time` [s] on the robot's own clock."""
        dt = time - self._time
        is_joined = 0 < dt <= _LONGEST_GAP
        if is_joined:
            self._integral += (self._rate + rate) * dt
        self._time = time
        self._rate = rate
        if is_joined and time - self._began < _WINDOW:
            return
        if is_joined:
            self._learn(angle - self._start)
        self._began = time
        self._start = angle
        self._integral[:] = 0.0

    def _learn(self, travel: Array) -> None:
        moved = np.abs(travel) > _LEAST_TRAVEL
        ratio = np.clip(self._integral / 2 / np.where(moved, travel, 1.0), *_RANGE)
        weight = moved * np.minimum(travel**2, 1.0)
        self._weight = np.minimum(self._weight + weight, _MEMORY)
        self.scale = self.scale + weight / self._weight * (ratio - self.scale)
