"""Cycle: the watchdog's work, done in turn by one real-time thread that wakes once in a period."""

import contextlib
import dataclasses
import threading
import time
import traceback
from collections.abc import Callable, Sequence

from robot.process import realtime
from robot.process.timing import Timing, periods

_LOOK_PERIOD = 0.01  # [s] between looks for a driver that is stuck


@dataclasses.dataclass(slots=True)
class Task:
    """`work` is called with the time, in one period out of `every`."""

    name: str
    work: Callable[[float], None]
    every: int = 1
    timing: Timing | None = None  # only a device has one
    is_busy: bool = False
    has_failed: bool = False


class Cycle:
    """A task that raises says so, and the others go on: the buses must still send damping.

    If a device's step does not return, a new thread goes on without it, so the device falls silent.
    """

    def __init__(self, tasks: Sequence[Task], period: float, say: Callable[[str], object]) -> None:
        self.timing = Timing(period)
        self.failed = False  # a task has raised
        self._tasks = tasks
        self._say = say
        self._running = True
        self._count = 0  # of the cycles that have begun
        self._stepping: list[Task] = []  # the device that the thread is in. Whoever pops it goes on

    def run(self, patience: float, finished: Callable[[], bool]) -> None:
        """Run until `finished`. A driver is stuck after `patience` [s] in one step."""
        realtime.set_priority(realtime.STANDBY)
        self._start()
        count = -1
        moved_at = 0.0
        stuck = None
        while not finished():
            time.sleep(min(_LOOK_PERIOD, patience))
            now = time.monotonic()
            if stuck and stuck.is_busy:
                self._say(f"The driver of {stuck.name} is stuck in its step.")
            stuck = None
            if count != self._count:
                count = self._count
                moved_at = now
            elif now - moved_at >= patience:
                stuck = self._replace_thread()
        self._running = False
        self._thread.join(1.0)

    def _start(self) -> None:
        self._stepping = []
        self._thread = threading.Thread(target=self._work, args=[self._stepping], daemon=True)
        self._thread.start()

    def _replace_thread(self) -> Task | None:
        try:
            stuck = self._stepping.pop()
        except IndexError:
            return None
        with contextlib.suppress(ProcessLookupError):  # it has just returned
            realtime.drop_priority(self._thread.native_id or 0)  # or its spinning would go first
        self._start()
        return stuck

    def _work(self, stepping: list[Task]) -> None:
        realtime.set_priority(realtime.WATCHDOG)
        for due in periods(self.timing):
            self._count = count = self._count + 1
            now = time.monotonic()
            for task in self._tasks:
                if count % task.every or task.is_busy:
                    continue
                if timing := task.timing:
                    task.is_busy = True
                    stepping.append(task)
                began = now
                try:
                    task.work(now)
                except Exception:
                    self._note_failure(task)
                now = time.monotonic()
                if timing:
                    timing.add(due, began, now)
                    task.is_busy = False
                    try:
                        stepping.pop()
                    except IndexError:  # another thread has taken over
                        return
            if not self._running:
                return

    def _note_failure(self, task: Task) -> None:
        if not task.has_failed:
            self._say(f"{task.name} failed:\n{traceback.format_exc()}")
        task.has_failed = True
        self.failed = True
