"""CubicMove: a smooth move between two arrays."""

from cheetah.jit import Array


class CubicMove:
    """A cubic from `start` at the time `now` to `end` after `duration`, at rest at both ends."""

    def __init__(self, start: Array, end: Array, now: float, duration: float) -> None:
        self._start = start.copy()
        self._travel = end - start
        self._began = now
        self._duration = max(duration, 1e-3)
        self.ends_at = now + self._duration  # [s]

    def progress(self, time: float) -> float:
        """Return the share of the duration that has passed, up to 1."""
        return min((time - self._began) / self._duration, 1.0)

    def at(self, time: float) -> tuple[Array, Array]:
        """Return the value and its rate."""
        s = self.progress(time)
        share = s * s * (3 - 2 * s)
        rate = 6 * s * (1 - s) / self._duration
        return self._start + share * self._travel, rate * self._travel
