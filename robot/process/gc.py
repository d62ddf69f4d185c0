"""Keeping the garbage collector out of ticks."""

import atexit
import contextlib
import gc
from collections.abc import Iterator

_YOUNG_AT_START = 50_000  # objects made, before a collection
_USUAL = gc.get_threshold()  # objects made, before a collection


def spare_start_and_exit() -> None:
    """Keep a command from scanning its modules many times as they load, and again at exit."""
    gc.set_threshold(_YOUNG_AT_START)
    atexit.register(gc.freeze)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Never scan what start-up made, and collect the rest only in `collect_if_due`."""
    gc.set_threshold(*_USUAL)  # so that a collection between ticks is short
    gc.collect()
    gc.freeze()
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        gc.unfreeze()


def collect_if_due() -> None:
    """Do between ticks what Python would have done inside one.

    Our own ticks leave no reference cycles, but a user's may, and memory must stay flat.
    """
    counts = gc.get_count()
    thresholds = gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(max(age for age in range(3) if counts[age] > thresholds[age]))
