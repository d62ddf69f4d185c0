"""Periodic work on a clock that is passed in, so that it also runs in lock step."""

from collections.abc import Iterator
from typing import Protocol


class Clock(Protocol):
    """The module `time`, or an emulated world that moves on while we sleep."""

    def monotonic(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


def ticks(clock: Clock, period: float, duration: float) -> Iterator[float]:
    """Yield the time once in each period, for `duration` [s]. Missed periods are not made up."""
    due = clock.monotonic()
    end = due + duration - period / 2
    while due < end:
        due += period
        if (wait := due - clock.monotonic()) > 0:
            clock.sleep(wait)
        yield (now := clock.monotonic())
        due = now if now - due > period else due
