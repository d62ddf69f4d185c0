"""A step's frames through an open python-can bus, without waiting and without leaving a backlog.

python-can opens and sets up every adapter. Its own `send` and `recv` cost several system calls for
each frame, and on a serial line they wait. So the frames of the common interfaces pass here.
"""

import array
import fcntl
import os
import re
import struct
import termios
import time
from collections.abc import Sequence
from typing import Any, TypeAlias

from robot.drivers.base import DeviceError

Frame: TypeAlias = tuple[int, bytes]  # the identifier, with SocketCAN's flags, and the data

EXTENDED = 0x80000000
ERROR = 0x20000000
BUS_OFF = 0x40  # in the identifier of an error frame
RESTARTED = 0x100
_MOST_FRAMES = 64  # read in one step, so that a babbling bus cannot hold the watchdog
_MOST_BYTES = 2048  # likewise
_MOST_QUEUED = 2  # steps' frames that may wait for a serial line
_LONGEST_LOOK = 4e-4  # [s] for a `recv(0)` that does not wait. Those that do take 1 ms or more
_LOOKS = 5


class Adapter:
    """Any of python-can's interfaces, or an emulator's port."""

    def __init__(self, port: Any) -> None:
        import can

        self.is_behind = False  # the last `receive` left frames unread, or found a backlog
        self._port = port
        self._message = can.Message
        self._errors = (can.CanError, OSError)
        self._sent = 0

    def send(self, frames: Sequence[Frame]) -> int:
        """Return how many frames the adapter took, before the first that it refused."""
        self._sent = len(frames)
        for taken, (identifier, data) in enumerate(frames):
            try:
                self._port.send(self._message(0.0, identifier, False, data=data), 0)
            except self._errors:
                return taken
        return len(frames)

    def receive(self) -> list[Frame]:
        """Return the frames that have come."""
        frames: list[Frame] = []
        empty = 0
        try:
            # An interface may give None for each acknowledgement, with replies behind those.
            while empty <= self._sent and len(frames) < _MOST_FRAMES:
                if (message := self._port.recv(0)) is None:
                    empty += 1
                else:
                    empty = 0
                    flags = EXTENDED * message.is_extended_id | ERROR * message.is_error_frame
                    frames.append((message.arbitration_id | flags, bytes(message.data)))
        except self._errors:
            pass
        self.is_behind = len(frames) == _MOST_FRAMES
        return frames

    def waits(self) -> bool:
        """Return whether every look for a frame takes time, although there is none."""
        for _ in range(_LOOKS):
            began = time.monotonic()
            self._port.recv(0)
            if time.monotonic() - began < _LONGEST_LOOK:
                return False
        return True


class SocketCanAdapter(Adapter):
    """A raw socket, which carries one `struct can_frame` in each datagram."""

    _FRAME = struct.Struct("=IB3x8s")

    def __init__(self, port: Any) -> None:
        super().__init__(port)
        self._file = port.fileno()
        os.set_blocking(self._file, False)

    def send(self, frames: Sequence[Frame]) -> int:
        for taken, (identifier, data) in enumerate(frames):
            try:
                os.write(self._file, self._FRAME.pack(identifier, len(data), data))
            except OSError:
                return taken
        return len(frames)

    def receive(self) -> list[Frame]:
        frames = []
        try:
            for _ in range(_MOST_FRAMES):
                identifier, size, data = self._FRAME.unpack(os.read(self._file, self._FRAME.size))
                frames.append((identifier, data[:size]))
        except OSError:  # there are no more, or the adapter is down
            pass
        self.is_behind = len(frames) == _MOST_FRAMES
        return frames


class _LineAdapter(Adapter):
    """An adapter on a serial line. A step is one write and one read."""

    _LONGEST = 32  # [bytes] of a frame on the line

    def __init__(self, port: Any) -> None:
        super().__init__(port)
        self._file = port.fileno()
        self._unwritten = b""  # the end of a write that was cut short
        self._unread = b""  # the start of the next frame
        self._queued = array.array("i", [0])  # [bytes] that the kernel has yet to send

    def send(self, frames: Sequence[Frame]) -> int:
        data = self._encode(frames)
        try:
            if self._unwritten:
                self._unwritten = self._unwritten[os.write(self._file, self._unwritten) :]
            fcntl.ioctl(self._file, termios.TIOCOUTQ, self._queued)
            if self._unwritten or self._queued[0] > _MOST_QUEUED * len(data):
                return 0  # these would be old when they reached the motors
            self._unwritten = data[os.write(self._file, data) :]
        except OSError:
            return 0
        return len(frames)

    def receive(self) -> list[Frame]:
        try:
            data = os.read(self._file, _MOST_BYTES)
        except OSError:  # nothing has come, or it was unplugged
            return []
        self.is_behind = len(data) == _MOST_BYTES
        frames, rest = self._decode(self._unread + data)
        self._unread = rest[-self._LONGEST :]
        return frames

    def _encode(self, frames: Sequence[Frame]) -> bytes:
        raise NotImplementedError

    def _decode(self, data: bytes) -> tuple[list[Frame], bytes]:
        """Return the whole frames, and the bytes after them."""
        raise NotImplementedError


class SlcanAdapter(_LineAdapter):
    """Lawicel's protocol: a line of hexadecimal text for each frame, among acknowledgements."""

    _FRAME = re.compile(rb"t([0-9A-F]{3})([0-8])((?:[0-9A-F]{2})*)\r", re.IGNORECASE)

    def _encode(self, frames: Sequence[Frame]) -> bytes:
        lines = [
            f"t{identifier:03X}{len(data)}{data.hex().upper()}\r" for identifier, data in frames
        ]
        return "".join(lines).encode()

    def _decode(self, data: bytes) -> tuple[list[Frame], bytes]:
        frames = [
            (int(identifier, 16), bytes.fromhex(digits.decode())[: int(size)])  # less a time stamp
            for identifier, size, digits in self._FRAME.findall(data)
        ]
        return frames, data.rpartition(b"\r")[2]


class SerialAdapter(_LineAdapter):
    """python-can's own `serial` protocol: start, time, size, identifier, data and end."""

    _HEAD = struct.Struct("<B4xBI")
    _START = 0xAA
    _END = b"\xbb"

    def _encode(self, frames: Sequence[Frame]) -> bytes:
        pack = self._HEAD.pack
        return b"".join(
            [pack(self._START, len(data), to) + data + self._END for to, data in frames]
        )

    def _decode(self, data: bytes) -> tuple[list[Frame], bytes]:
        frames = []
        at = 0
        while (body := at + self._HEAD.size) < len(data):
            start, size, identifier = self._HEAD.unpack_from(data, at)
            end = body + size
            plausible = start == self._START and size <= 8
            if plausible and end >= len(data):
                break
            if plausible and data[end : end + 1] == self._END:
                frames.append((identifier, data[body:end]))
                at = end
            at += 1
        return frames, data[at:]


_BY_CLASS = {"SocketcanBus": SocketCanAdapter, "slcanBus": SlcanAdapter, "SerialBus": SerialAdapter}


def adapter_for(port: Any, channel: str) -> Adapter:
    """Return the Adapter of an open bus. Raise DeviceError if it could only wait."""
    kind = _BY_CLASS.get(type(port).__name__)
    if kind and "://" not in channel:  # pyserial's URLs are no device files
        return kind(port)
    adapter = Adapter(port)
    if adapter.waits():
        raise DeviceError(
            f"the CAN interface of {channel} waits whenever it is read, which would hold up every "
            "motor. Use the adapter through its Linux driver, with `interface: socketcan`"
        )
    return adapter
