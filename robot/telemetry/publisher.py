"""The process that encodes a ring's rows and sends them. It ends when its input closes.

A column is named CHANNEL.FIELD. Where there is a CHANNEL.due, it marks the rows that are sent.
"""

import itertools
import json
import math
import select
import signal
import sys
from collections.abc import Mapping
from typing import Any

import lcm
import numpy as np
from numpy.typing import NDArray

import lcm_types
from robot.process.realtime import ENDING_SIGNALS
from robot.telemetry.rows import RowQueue

_POLL_PERIOD = 0.01  # [s] between batches. Each costs as much as ten rows
_DTYPES = {"float": ">f4", "double": ">f8", "int16_t": ">i2", "int32_t": ">i4", "int64_t": ">i8"}


class Encoder:
    """Makes the messages of a batch of rows at once: each byte is one of a converted number's."""

    def __init__(self, columns: Mapping[str, range], types: Mapping[str, str]) -> None:
        """`types` names each channel's type. A field without a column is zero."""
        messages = {channel: getattr(lcm_types, kind) for channel, kind in types.items()}
        self._numbers: dict[str, list[int]] = {}  # the columns that are converted to each dtype
        sources: list[tuple[str, int]] = []  # of each byte: a dtype or "", and the place in those
        constants = bytearray(1)
        self._channels: list[tuple[str, int, int, int | None]] = []  # with start, end and due
        for channel, message in messages.items():
            start = len(sources)
            fingerprint = message._get_packed_fingerprint()
            sources += [("", len(constants) + i) for i in range(len(fingerprint))]
            constants += fingerprint
            fields = message.__slots__, message.__typenames__, message.__dimensions__
            for name, element, shape in zip(*fields, strict=True):
                column = columns.get(f"{channel}.{name}")
                sources += self._field(_DTYPES[element], math.prod(shape or ()), column)
            due = columns.get(f"{channel}.due")
            self._channels.append((channel, start, len(sources), due[0] if due else None))
        sizes = [len(each) * np.dtype(kind).itemsize for kind, each in self._numbers.items()]
        ends = itertools.accumulate(sizes, initial=len(constants))
        starts = {"": 0} | dict(zip(self._numbers, ends, strict=False))
        self._order = np.array([starts[kind] + at for kind, at in sources], int)
        self._constants = np.frombuffer(constants, np.uint8)[None]
        self._picks = [(kind, np.array(each)) for kind, each in self._numbers.items()]

    def _field(self, dtype: str, count: int, column: range | None) -> list[tuple[str, int]]:
        size = np.dtype(dtype).itemsize
        if column is None:
            return [("", 0)] * size * count
        if len(column) != count:
            raise ValueError(f"a field of {count} numbers was given {len(column)}")
        numbers = self._numbers.setdefault(dtype, [])
        first = size * len(numbers)
        numbers += column
        return [(dtype, first + i) for i in range(size * count)]

    def encode(self, rows: NDArray[Any]) -> list[tuple[str, bytes]]:
        """Return each channel and its message, row by row."""
        with np.errstate(all="ignore"):  # a wild command is sent as infinity
            parts = [rows.take(at, 1).astype(kind).view(np.uint8) for kind, at in self._picks]
        converted = np.concatenate([self._constants.repeat(len(rows), 0), *parts], axis=1)
        data = converted.take(self._order, 1).tobytes()
        return [
            (channel, data[at + start : at + end])
            for row, at in enumerate(range(0, len(data), len(self._order)))
            for channel, start, end, due in self._channels
            if due is None or rows[row, due]
        ]


def drain(ring: RowQueue, encoder: Encoder, bus: lcm.LCM) -> int:
    """Publish all that is in the ring. Return the number of messages that the network refused."""
    refused = 0
    while len(rows := ring.read()):
        for channel, message in encoder.encode(rows):
            try:
                bus.publish(channel, message)
            except OSError:  # the route may come back
                refused += 1
    return refused


def main(job: str) -> None:
    """Serve a Feed. A line of output tells it that LCM is open."""
    for number in ENDING_SIGNALS:  # systemd sends them to every process, before the last rows
        signal.signal(number, signal.SIG_IGN)
    url, descriptor, sizes, types = json.loads(job)
    bus = lcm.LCM(url)
    ring = RowQueue(descriptor, sizes)
    encoder = Encoder(ring.columns, types)
    print("open", flush=True)
    refused = 0
    closed = False
    while not closed:
        closed = bool(select.select([sys.stdin], [], [], _POLL_PERIOD)[0])
        refused += drain(ring, encoder, bus)
    if refused:
        sys.exit(f"{refused} messages could not be sent to {url}")


if __name__ == "__main__":
    main(sys.argv[1])
