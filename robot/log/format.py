"""The events of an LCM log file, and the channels that ours have. See docs/simulate/logs.md."""

import json
import struct
from collections.abc import Iterator
from typing import Any

from robot.process.messages import json_default

SYNC = 0xEDA1DA01
HEAD = struct.Struct(">IqqII")  # SYNC, number, time [µs since 1970], bytes of channel, of data
_NUMBER = struct.Struct(">q")

HEADER = b"cheetah_header"  # JSON, which begins a run
TICK = b"cheetah_tick"  # the four records
NOTE = b"cheetah_note"  # JSON: an edit, a notice, the names of signals, …
MESSAGE = b"cheetah_message/"  # before the channel of a message that the controller was given


def event(stamp: int, channel: bytes, data: bytes) -> bytes:
    """Return an event, which `renumber` has yet to give its number."""
    return HEAD.pack(SYNC, 0, stamp, len(channel), len(data)) + channel + data


def json_event(stamp: int, channel: bytes, content: Any) -> bytes:
    """Return an event of JSON. Arrays become lists, and paths text."""
    return event(stamp, channel, json.dumps(content, default=json_default).encode())


def renumber(events: bytearray, number: int) -> tuple[int, int]:
    """Number whole events from `number`. Return the next number, and the last one's time."""
    at = 0
    end = len(events)
    stamp = 0
    unpack = HEAD.unpack_from
    pack = _NUMBER.pack_into
    while at < end:
        _, _, stamp, channel_size, size = unpack(events, at)
        pack(events, at + 4, number)
        at = at + HEAD.size + channel_size + size
        number = number + 1
    return number, stamp


def split(events: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield the time, channel and data of each of these whole events."""
    at = 0
    while at < len(events):
        _, _, stamp, channel_size, size = HEAD.unpack_from(events, at)
        data = at + HEAD.size + channel_size
        yield stamp, events[at + HEAD.size : data], events[data : (at := data + size)]
