"""Journal: the part of a log that runs in the controller's process. It only copies to memory."""

from collections.abc import Collection
from typing import Any

from cheetah.files.errors import match_name
from cheetah.records import Report
from robot.log.events import HEAD, HEADER, MESSAGE, NOTE, SYNC, TICK, event, json_event
from robot.log.header import RECORDS, make_header
from robot.log.ring import ByteRing
from robot.runner import RobotRunner

_SIGNALS = Report.dtype["signals"].itemsize  # [bytes] at the end of a Report
_FIXED = sum(record.dtype.itemsize for record in RECORDS.values()) - _SIGNALS  # [bytes] of a tick


class Journal:
    """Puts all that enters or leaves a started runner into a ring, as the events of a log.

    `epoch` [µs since 1970] is the time that the first tick is given.
    """

    def __init__(self, runner: RobotRunner, ring: ByteRing, epoch: int) -> None:
        self._runner, self._ring, self._stamp, self._epoch = runner, ring, epoch, epoch
        self._origin: float | None = None  # [s] the first tick's, on the sensors' clock
        self._lost = 0  # events that found the ring full
        self._said: list[dict[str, Any]] = []
        self._values = runner.parameters.values()
        self._fit_signals()
        self._put(json_event(epoch, HEADER, make_header(runner).model_dump(mode="json")))
        runner.journals.append(self)

    def edit(self, asked: Collection[str]) -> None:
        """Note the parameters that were set, and those that changed with them."""
        before, self._values = self._values, self._runner.parameters.values()
        changes = {k: v for k, v in self._values.items() if v != before[k] or match_name(k, asked)}
        if changes:
            self.note({"set": changes})

    def note(self, content: dict[str, Any]) -> None:
        """Note anything else."""
        self._put(json_event(self._stamp, NOTE, content))

    def message(self, channel: str, data: bytes) -> None:
        """Note a message for the controller."""
        self._put(event(self._stamp, MESSAGE + channel.encode(), data))

    def tick(self, time: float, inputs: bytes) -> None:
        """Note a tick, given the time and the bytes of its Sensors and Operator."""
        runner = self._runner
        if self._origin is None:
            self._origin = time
        if 0.0 <= (elapsed := time - self._origin) < 1e9:  # whatever a faulty clock says
            self._stamp = self._epoch + round(1e6 * elapsed)
        if runner.outbox.events:
            self._note_events(runner.outbox.events)
        head = HEAD.pack(SYNC, 0, self._stamp, len(TICK), self._size)
        self._put(b"".join((head, TICK, inputs, runner.commands.raw, self._report)))

    def _note_events(self, events: list[dict[str, Any]]) -> None:
        """An event waits in the outbox for as many ticks as nobody takes it."""
        said, self._said = set(map(id, self._said)), list(events)
        for each in events:
            if id(each) not in said and each.keys() & {"notice", "traceback", "signals"}:
                self.note(each)
        self._fit_signals()

    def _fit_signals(self) -> None:
        """Leave out the signals that are not in use, which would be a third of a tick."""
        used, whole = 8 * len(self._runner.outbox.signal_names), self._runner.report.raw
        self._report, self._size = whole[: len(whole) - _SIGNALS + used], _FIXED + used

    def _put(self, data: bytes) -> None:
        if self._lost:
            gap = {"lost": self._lost, "signals": self._runner.outbox.signal_names}
            data = json_event(self._stamp, NOTE, gap) + data
        self._lost = 0 if self._ring.put(data) else self._lost + 1
