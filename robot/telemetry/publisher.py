"""The process that encodes a ring's rows and sends them. It ends when its input closes.

A column is named CHANNEL.FIELD. Where there is a CHANNEL.due, it marks the rows that are sent.
"""

import itertools
import json
import select
import sys
from collections.abc import Iterator, Mapping

import lcm
import numpy as np

import lcm_types
from robot.telemetry.rows import Columns, RowQueue

_POLL_PERIOD = 0.002  # [s] between looks at an empty ring
_DTYPES = {"float": "f4", "double": "f8", "int16_t": "i2", "int32_t": "i4", "int64_t": "i8"}


def drain(ring: RowQueue, types: Mapping[str, str], bus: lcm.LCM) -> int:
    """Publish all that is in the ring, given the name of each channel's type.

    Return the number of messages that the network refused.
    """
    refused = 0
    while rows := ring.read():
        channels = [_encoded(channel, kind, rows) for channel, kind in types.items()]
        for channel, message in filter(None, itertools.chain(*zip(*channels, strict=True))):
            try:
                bus.publish(channel, message)
            except OSError:  # the route may come back
                refused += 1
    return refused


def _encoded(channel: str, kind: str, rows: Columns) -> Iterator[tuple[str, bytes] | None]:
    """Yield the channel and its message for each row, or None. Fields without a column are zero."""
    message = getattr(lcm_types, kind)()
    fields = {}
    declared = zip(message.__slots__, message.__typenames__, message.__dimensions__, strict=True)
    for name, element, shape in declared:
        if (column := rows.get(f"{channel}.{name}")) is not None:
            with np.errstate(over="ignore"):  # a wild command is sent as infinity
                fields[name] = column.reshape(-1, *shape or ()).astype(_DTYPES[element]).tolist()
    due = rows.get(f"{channel}.due")
    for row, values in enumerate(zip(*fields.values(), strict=True)):
        if due is None or due[row]:
            for name, value in zip(fields, values, strict=True):
                setattr(message, name, value)
            yield channel, message.encode()
        else:
            yield None


def main(job: str) -> None:
    """Serve a Feed. A line of output tells it that LCM is open."""
    url, descriptor, sizes, types = json.loads(job)
    bus = lcm.LCM(url)
    ring = RowQueue(descriptor, sizes)
    print("open", flush=True)
    refused = 0
    closed = False
    while not closed:
        closed = bool(select.select([sys.stdin], [], [], _POLL_PERIOD)[0])
        refused += drain(ring, types, bus)
    if refused:
        sys.exit(f"{refused} messages could not be sent to {url}")


if __name__ == "__main__":
    main(sys.argv[1])
