"""Joining a motion smoothly, from wherever the joints are."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array

_SHORTEST = 0.3  # [s]
_PEAK_RATE = 1.875  # of the quintic, over its mean


class Motion(NamedTuple):
    """Joint angles at an instant, with their first two derivatives."""

    q: Array  # [rad]
    qd: Array  # [rad/s]
    qdd: Array  # [rad/s²]

    @classmethod
    def still(cls, q: ArrayLike) -> Self:
        """Return the joints at rest at the angles q."""
        angles = np.array(q, float)
        return cls(angles, np.zeros_like(angles), np.zeros_like(angles))


class Approach:
    """A minimum-jerk blend from rest into a motion.

    Args:
        start: The joint angles at which it begins [rad].
        goal: The angles that set its duration [rad].
        now: The time at which it begins [s].
        speed: The highest joint speed on the way to `goal` [rad/s].
        shortest: The least time that it takes [s].

    Attributes:
        ends_at: The time at which the blend is complete [s].
    """

    def __init__(
        self, start: ArrayLike, goal: ArrayLike, now: float, speed: float, shortest: float = 0.0
    ) -> None:
        self._start = np.array(start, float)
        self._began = now
        distance = float(np.abs(np.subtract(goal, self._start)).max())
        self._duration = max(_PEAK_RATE * distance / speed, _SHORTEST, shortest)
        self.ends_at = now + self._duration  # [s]

    def share(self, time: float) -> float:
        """Return the blend's weight b at `time` [s], from 0 to 1."""
        return self._blend(time)[0]

    def toward(self, target: Motion, time: float) -> Motion:
        """Return start + b(t) (target − start), with its derivatives."""
        if time >= self.ends_at:
            return target
        (b, db, ddb), gap = self._blend(time), target.q - self._start
        return Motion(
            self._start + b * gap,
            db * gap + b * target.qd,
            ddb * gap + 2 * db * target.qd + b * target.qdd,
        )

    def _blend(self, time: float) -> tuple[float, float, float]:
        T = self._duration
        s = min(max((time - self._began) / T, 0.0), 1.0)
        return (
            s**3 * (10 - 15 * s + 6 * s * s),
            30 * (s * (1 - s)) ** 2 / T,
            60 * s * (1 - s) * (1 - 2 * s) / T**2,
        )
