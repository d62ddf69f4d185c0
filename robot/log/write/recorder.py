"""Recorder: takes a TickWriter's events out of its ring, between ticks or in another process."""

import functools
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from robot.log.format import NOTE, json_event, renumber
from robot.log.write.files import LogFile
from robot.process.interrupts import uninterrupted
from robot.process.ring import ByteRing, new_segment

_BATCH = 50  # ticks that are written at a time, in lock step


class Sink(Protocol):
    """Where events go."""

    def write(self, events: bytearray) -> None:
        """Take whole events."""

    def close(self) -> None:
        """Take no more."""


class Recorder:
    """Gives its sinks the runs that it follows, one after another."""

    def __init__(self, *sinks: Sink, ring: ByteRing | None = None) -> None:
        self._sinks = sinks
        self._ring = ring
        self._number = 0
        self._stamp = 0
        self._ticks = 0

    @classmethod
    def to_file(cls, path: Path) -> "Recorder":
        """Return one for a simulation, whose time stands still while the disk works."""
        return cls(LogFile(path, functools.partial(print, file=sys.stderr)))

    def follow(self, start_writer: Callable[..., object]) -> None:
        """Begin a run. `start_writer` is an Endpoint's `log`, or a request for it."""
        self.poll()
        with new_segment() as segment:
            self._ring = ByteRing(segment.fd)
            start_writer(ring=segment.name, epoch=max(time.time_ns() // 1000, self._stamp))
        self.poll()

    def count_tick(self) -> None:
        """Poll if it is time to. Call it after each tick of a controller in lock step."""
        self._ticks += 1
        if self._ticks % _BATCH == 0:
            with uninterrupted():
                self.poll()

    def poll(self) -> None:
        """Pass on what is in the ring."""
        if self._ring and (events := self._ring.take()):
            self._pass_on(events)

    def note(self, content: dict[str, Any]) -> None:
        """Add something that the controller does not know, if a run has begun."""
        self.poll()
        if self._number:
            self._pass_on(bytearray(json_event(self._stamp, NOTE, content)))

    def close(self) -> None:
        """Pass on the rest, and close the sinks."""
        self.poll()
        for sink in self._sinks:
            sink.close()

    def _pass_on(self, events: bytearray) -> None:
        self._number, self._stamp = renumber(events, self._number)
        for sink in self._sinks:
            sink.write(events)
