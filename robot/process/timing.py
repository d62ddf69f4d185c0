"""Periodic work that keeps statistics of its timing."""

import time
from collections.abc import Iterator
from functools import partial

from cheetah.jit import Array, Integers, Record, shape, stage

_LEAST_REST = 2e-4  # [s] between cycles, in which the boards finish with the last
_BIN = 5e-6  # [s] of the histograms
_BINS = 4000  # all longer times share the last
_TIMES = [f"{kind}_{part}" for kind in ("jitter", "work") for part in ("p50", "p99", "max")]
_COLUMNS = {"cycles": 8, **dict.fromkeys(_TIMES, 6), "missed": 7, "bad": 4, "unsent": 7}  # widths


class _Statistics(Record):
    """Each array has the jitter first, and then the work."""

    period: float  # [s]
    late: int  # cycles that ended after the next was due
    most: Array = shape(2)  # [s]
    counts: Integers = shape(2, _BINS)


class Timing:
    """How late some periodic work began, and how long it took.

    Attributes:
        add: Counts a cycle, given the times [s] at which it was due, began and ended.
        skipped: The periods that had no cycle at all.
    """

    def __init__(self, period: float) -> None:
        self.period = period
        self.skipped = 0
        self._statistics = _Statistics()
        self.add = partial(_add_cycle, self._statistics)
        self.add(0.0, 0.0, 0.0)  # which compiles it now, rather than in a cycle
        self._statistics.clear()
        self._statistics.period = period

    def summary(self) -> dict[str, float]:
        """Return the counts, and the median, 99th percentile and maximum of both times [µs]."""
        seen = self._statistics
        sums = seen.counts.cumsum(axis=1)
        result = {"period": 1e6 * self.period, "cycles": int(sums[0, -1])}
        result |= {"missed": seen.late + self.skipped, "skipped": self.skipped}
        for name, row, most in zip(("jitter", "work"), sums, seen.most.tolist(), strict=True):
            for label, share in (("p50", 0.5), ("p99", 0.99)):
                upper_edge = (int(row.searchsorted(share * row[-1])) + 1) * _BIN
                result[f"{name}_{label}"] = round(1e6 * min(upper_edge, most))
            result[f"{name}_max"] = round(1e6 * most)
        return result


@stage
def _add_cycle(seen: _Statistics, due: float, began: float, ended: float) -> None:
    for row, span in enumerate((max(began - due, 0.0), ended - began)):
        seen.counts[row, int(min(span / _BIN, _BINS - 1))] += 1
        seen.most[row] = max(seen.most[row], span)
    seen.late += ended - due > seen.period


def periods(timing: Timing) -> Iterator[float]:
    """Wake at the start of each period of the monotonic clock, and yield when that was due [s].

    `timing` counts the caller's work. Periods that have passed are missed, and are not made up.
    """
    period = timing.period
    cycle = int(time.monotonic() / period) + 1
    while True:
        due = cycle * period
        time.sleep(max(due - time.monotonic(), min(_LEAST_REST, period / 2)))
        began = time.monotonic()
        yield due
        ended = time.monotonic()
        timing.add(due, began, ended)
        cycle += 1
        if (skipped := int(ended / period) - cycle) > 0:
            timing.skipped += skipped
            cycle += skipped


def timing_table(timings: dict[str, dict[str, float]]) -> str:
    """Return the summaries of several threads, for people."""
    width = max(map(len, timings), default=0)
    lines = [
        f"{'':{width + 9}} {'Wake-up jitter, µs':>20} {'Work, µs':>20}",
        f"{'':{width}}   Cycles{2 * '    p50    p99    max'}  Missed  Bad  Unsent",
    ]
    for name, row in timings.items():
        cells = "".join(f" {row.get(key, ''):>{size}}" for key, size in _COLUMNS.items())
        lines.append(f"{name:{width}}{cells}".rstrip())
    return "\n".join(lines)
