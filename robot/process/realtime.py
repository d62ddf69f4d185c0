"""Priorities, locked memory, and periodic work that keeps statistics of its timing."""

import ctypes
import functools
import os
import resource
import signal
import time
from collections.abc import Iterator

import numpy as np

# SCHED_FIFO priorities. The kernel's threaded interrupts are at 50.
STANDBY = 82  # the thread that replaces the watchdog's, if a driver holds that up
WATCHDOG = 80
CONTROLLER = 45
ENDING_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_LEAST_NICE = -20
_MCL_CURRENT_AND_FUTURE = 3
_LEAST_REST = 2e-4  # [s] between cycles, in which the boards finish with the last
_BIN = 5e-6  # [s] of the histograms
_BINS = 4000
_LONGEST = (_BINS - 1) * _BIN  # [s] from which all times share the last bin
_TIMES = [f"{kind}_{part}" for kind in ("jitter", "work") for part in ("p50", "p99", "max")]
_COLUMNS = {"cycles": 8, **dict.fromkeys(_TIMES, 6), "missed": 7, "bad": 4, "unsent": 7}  # widths

NO_PRIVILEGE = """\
Running without real-time priority or locked memory, so a busy computer will stop the robot.
Run with sudo, or put these lines in /etc/security/limits.d/cheetah.conf and log in again:
    YOUR_USER - rtprio 90
    YOUR_USER - nice -20
    YOUR_USER - memlock unlimited"""


def set_priority(priority: int) -> bool:
    """Put the calling thread ahead of ordinary ones. Return whether that was allowed.

    It becomes SCHED_FIFO only if `take_cores` has kept it off the first core. Real-time threads on
    every core could freeze the computer.
    """
    try:
        if _cores()[0] in os.sched_getaffinity(0):
            os.setpriority(os.PRIO_PROCESS, 0, _LEAST_NICE)
        else:
            policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK
            os.sched_setscheduler(0, policy, os.sched_param(priority))
    except PermissionError:
        return False
    return True


def drop_priority(thread: int = 0) -> None:
    """Make this thread, or that one, an ordinary one. The flag stays: only root may clear it."""
    os.sched_setscheduler(thread, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))


def lock_memory() -> bool:
    """Keep this process from ever waiting for a page. Return whether that was allowed."""
    limited = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] != resource.RLIM_INFINITY
    if limited and os.geteuid() != 0:  # a later allocation would fail at the limit
        return False
    return ctypes.CDLL(None).mlockall(_MCL_CURRENT_AND_FUTURE) == 0


def take_cores(is_watchdog: bool) -> None:
    """Give the watchdog the last core, and others those between, or the first if there are none.

    The kernel throttles all real-time threads of a core on which one spins. A program without the
    privilege keeps all its cores, since it could not hold one against others.
    """
    cores = _cores()
    if _may_have_priority():
        os.sched_setaffinity(0, cores[-1:] if is_watchdog else cores[1:-1] or cores[:1])


def _may_have_priority() -> bool:
    if resource.getrlimit(resource.RLIMIT_RTPRIO)[0]:
        return True
    before = os.getpriority(os.PRIO_PROCESS, 0)
    try:
        os.setpriority(os.PRIO_PROCESS, 0, _LEAST_NICE)
    except PermissionError:
        return False
    os.setpriority(os.PRIO_PROCESS, 0, before)
    return True


@functools.cache
def _cores() -> list[int]:
    """Return the cores that the program was given."""
    return sorted(os.sched_getaffinity(0))


class Timing:
    """How late some periodic work began, and how long it took."""

    def __init__(self, period: float) -> None:
        self.period = period
        self.missed = 0
        self.skipped = 0  # of those, the periods that had no cycle at all
        self._counts = np.zeros((2, _BINS), np.int64)
        self._jitter, self._work = (row.data for row in self._counts)
        self._most_jitter = 0.0
        self._most_work = 0.0

    def add(self, due: float, began: float, ended: float) -> None:
        """Count one cycle. It missed its deadline if it ended after the next was due."""
        jitter = began - due if began > due else 0.0
        work = ended - began
        self._jitter[int(jitter / _BIN) if jitter < _LONGEST else -1] += 1
        self._work[int(work / _BIN) if work < _LONGEST else -1] += 1
        if jitter > self._most_jitter:
            self._most_jitter = jitter
        if work > self._most_work:
            self._most_work = work
        if ended - due > self.period:
            self.missed += 1

    def summary(self) -> dict[str, float]:
        """Return the counts, and the median, 99th percentile and maximum of both times [µs]."""
        sums = self._counts.cumsum(axis=1)
        result = {"period": 1e6 * self.period, "cycles": int(sums[0, -1]), "missed": self.missed}
        result["skipped"] = self.skipped
        for name, row, most in zip(
            ("jitter", "work"), sums, (self._most_jitter, self._most_work), strict=True
        ):
            for label, share in (("p50", 0.5), ("p99", 0.99)):
                upper_edge = (int(row.searchsorted(share * row[-1])) + 1) * _BIN
                result[f"{name}_{label}"] = round(1e6 * min(upper_edge, most))
            result[f"{name}_max"] = round(1e6 * most)
        return result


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
            timing.missed += skipped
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
