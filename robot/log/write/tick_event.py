"""A tick's event, compiled: in Python, stamping and copying it would add a seventh to the tick."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Record, kernel, shape, stage
from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.log.format import HEAD, SYNC, TICK
from robot.process.ring import CAPACITY

Bytes: TypeAlias = NDArray[np.uint8]
_LONGEST_RUN = 1e9  # [s]


class RingMemory(Record):
    """A ByteRing's memory, as a kernel sees it."""

    written: int  # [bytes] since it was made
    read: int
    data: Bytes = shape(CAPACITY)


@kernel
def append_unbroken(ring: RingMemory, data: Bytes) -> bool:
    """Do as `ByteRing.put`, but refuse also what would wrap around."""
    at = ring.written % CAPACITY
    size = len(data)
    if max(at, ring.written - ring.read) + size > CAPACITY:
        return False
    place = ring.data[at:]
    for i in range(size):
        place[i] = data[i]
    ring.written += size
    return True


_STAMP_END = 20  # [bytes] into HEAD, where the stamp's lowest byte ends
_HEAD = HEAD.size + len(TICK)
_OPERATOR = _HEAD + Sensors.dtype.itemsize
_COMMANDS = _OPERATOR + Operator.dtype.itemsize
_REPORT = _COMMANDS + LegCommands.dtype.itemsize


class TickEvent(Record):
    """The latest tick as a log has it, and the clock that stamps it."""

    data: Bytes = shape(_REPORT + Report.dtype.itemsize)
    size: int  # [bytes] of `data` that are in use
    stamp: int  # [µs since 1970]
    epoch: int  # the first tick's stamp
    origin: float  # [s] the first tick's time, on the sensors' clock
    begun: bool

    def inputs(self) -> tuple[Sensors, memoryview]:
        """Return the Sensors within `data`, and the Operator's bytes."""
        return Sensors(self.raw, _HEAD), self.raw[_OPERATOR:_COMMANDS]

    def fit_outputs(self, report_size: int) -> tuple[memoryview, memoryview]:
        """Write the head, for so many bytes of Report. Return the LegCommands' bytes, and those."""
        self.size = _REPORT + report_size
        self.raw[:_HEAD] = HEAD.pack(SYNC, 0, 0, len(TICK), self.size - _HEAD) + TICK
        return self.raw[_COMMANDS:_REPORT], self.raw[_REPORT : self.size]


@stage
def send_tick(event: TickEvent, sensors: Sensors, ring: RingMemory, lost: int) -> bool:
    """Stamp the event. Return whether it is in the ring, which takes none after `lost` ones."""
    if not event.begun:
        event.origin = sensors.time
        event.begun = True
    elapsed = sensors.time - event.origin
    if 0.0 <= elapsed < _LONGEST_RUN:  # whatever a faulty clock says
        event.stamp = event.epoch + int(1e6 * elapsed + 0.5)
    for i in range(8):
        event.data[_STAMP_END - 1 - i] = (event.stamp >> 8 * i) & 0xFF
    if lost:
        return False
    return append_unbroken(ring, event.data[: event.size])
