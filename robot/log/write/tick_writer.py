"""TickWriter: the part of a log that runs in the controller's process. It only copies to memory."""

from collections.abc import Collection
from typing import Any

from cheetah.files.errors import match_name
from cheetah.jit import compile_kernels
from cheetah.records import Operator, Report, Sensors
from robot.core.events import Event
from robot.core.observer import Observer
from robot.core.runner import RobotRunner
from robot.log.format import HEADER, MESSAGE, NOTE, event, json_event
from robot.log.header import make_header
from robot.log.write.tick_event import RingMemory, TickEvent, send_tick
from robot.process.ring import ByteRing

_SIGNALS = Report.dtype["signals"].itemsize  # [bytes] at the end of a Report


class TickWriter(Observer):
    """Puts all that enters or leaves a started runner into a ring, as the events of a log.

    `epoch` [µs since 1970] is the time that the first tick is given.
    """

    def __init__(self, runner: RobotRunner, ring: ByteRing, epoch: int) -> None:
        compile_kernels()
        self._runner = runner
        self._ring = ring
        self._event = TickEvent()
        self._event.epoch = self._event.stamp = epoch
        self._ring_memory = RingMemory(ring.memory)
        self._lost = 0  # events that found the ring full
        self._said: list[Event] = []
        self._values = runner.parameters.values()
        self._fit_signals()
        self._sensors, self._operator = self._event.inputs()
        self._put(json_event(epoch, HEADER, make_header(runner).model_dump(mode="json")))

    def parameters_set(self, names: Collection[str]) -> None:
        """Note the parameters that were set, and those that changed with them."""
        before = self._values
        self._values = self._runner.parameters.values()
        changes = {k: v for k, v in self._values.items() if v != before[k] or match_name(k, names)}
        if changes:
            self._note({"set": changes})

    def exception_injected(self) -> None:
        """Note that the next tick will raise."""
        self._note({"inject_exception": True})

    def _note(self, content: dict[str, Any]) -> None:
        self._put(json_event(self._event.stamp, NOTE, content))

    def message_delivered(self, channel: str, data: bytes) -> None:
        """Note a message for the controller."""
        self._put(event(self._event.stamp, MESSAGE + channel.encode(), data))

    def begin_tick(self, sensors: Sensors, operator: Operator) -> None:
        """Copy a tick's inputs, before a controller can write into them."""
        self._sensors.raw[:] = sensors.raw
        self._operator[:] = operator.raw

    def end_tick(self) -> None:
        """Note the tick, with its outputs."""
        runner = self._runner
        if runner.outbox.events:
            self._note_events(runner.outbox.events)
        self._commands[:] = runner.commands.raw
        self._report[:] = self._used_report
        if not send_tick(self._event, self._sensors, self._ring_memory, self._lost):
            self._put(self._event.raw[: self._event.size].tobytes())

    def _note_events(self, events: list[Event]) -> None:
        """An event waits in the outbox for as many ticks as nobody takes it."""
        said = set(map(id, self._said))
        self._said = list(events)
        for each in events:
            if id(each) not in said and each.keys() & {"notice", "traceback", "signals"}:
                self._note(dict(each))
                self._fit_signals()

    def _fit_signals(self) -> None:
        """Leave out the signals that are not in use, which would be a third of a tick."""
        used = 8 * len(self._runner.outbox.signal_names)
        whole = self._runner.report.raw
        self._used_report = whole[: len(whole) - _SIGNALS + used]
        self._commands, self._report = self._event.fit_outputs(len(self._used_report))

    def _put(self, data: bytes) -> None:
        if self._lost:
            gap = {"lost": self._lost, "signals": self._runner.outbox.signal_names}
            data = json_event(self._event.stamp, NOTE, gap) + data
        self._lost = 0 if self._ring.put(data) else self._lost + 1
