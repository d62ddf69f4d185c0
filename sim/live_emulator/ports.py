"""What joins an emulated device to a driver in another process."""

import contextlib
import os
import select
import socket
import struct
import time
import tty
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from robot.process.local_socket import SocketServer, simulator_name, socket_path
from robot.process.messages import LinkError
from sim.emulators.can_bus import CanBus
from sim.emulators.serial_device import SerialDevice
from sim.emulators.spine_board import SpineBoard

_CHUNK = 4096  # [bytes]
# python-can's `serial` interface: start, time [ms], size, identifier and flags; data; end.
_CAN_HEADER = struct.Struct("<BIBI")
_CAN_START = 0xAA
_CAN_END = 0xBB
_CAN_ERROR = 0x20000000
_HIGHEST_STANDARD_ID = 0x7FF
_SO_TIMESTAMP = 29  # Linux's number, which the module `socket` lacks
_NO_SIGNAL = int(socket.MSG_NOSIGNAL)
_TIMEVAL = struct.Struct("ll")


class PortServer(contextlib.ExitStack):
    """Serves the wires, and on closing removes all that they made."""

    def __init__(self, purpose: str) -> None:
        """The ports are the same on every run with this `purpose` and simulator name."""
        super().__init__()
        self.readers: dict[int, Callable[[], object]] = {}  # by file descriptor
        self._name = f"{simulator_name()}: {purpose}"
        try:
            self.callback(SocketServer(self._name, "emulator").close)
        except LinkError:
            raise LinkError(f"an emulator is already running for {purpose}. Stop it") from None

    def path(self, role: str) -> Path:
        """Return a free path for a port."""
        path = socket_path(self._name, role)
        path.unlink(missing_ok=True)  # left by a crash
        self.callback(path.unlink, missing_ok=True)
        return path

    def serve(self, until: float) -> None:
        """Answer the host, at least once, until the monotonic clock reaches `until` [s]."""
        while True:
            wait = until - time.monotonic()
            ready = select.select(self.readers, (), (), max(wait, 0.0))[0]
            for number in ready:
                if reader := self.readers.get(number):
                    reader()
            if wait <= 0 or not ready:
                return


class Line:
    """`port` and `options` are what a rig file must say to reach the device."""

    port: str
    options: dict[str, Any]
    plugged = True


class _Terminal(Line):
    """A pseudo-terminal. We hold both ends, so that hosts may come and go."""

    def __init__(self, board: PortServer, role: str) -> None:
        self._ours, theirs = os.openpty()
        for end in (self._ours, theirs):
            board.callback(os.close, end)
        tty.setraw(theirs)
        os.set_blocking(self._ours, False)
        link = board.path(role)
        link.symlink_to(os.ttyname(theirs))
        self.port = str(link)
        self.options = {}
        board.readers[self._ours] = self._read

    def _read(self) -> None:
        with contextlib.suppress(BlockingIOError):  # the host has flushed it
            data = os.read(self._ours, _CHUNK)
            if self.plugged:
                self._hear(data)

    def _hear(self, data: bytes) -> None:
        raise NotImplementedError

    def _say(self, data: bytes) -> None:
        if data and self.plugged:
            with contextlib.suppress(BlockingIOError):  # nobody is reading
                os.write(self._ours, data)


class SerialLine(_Terminal):
    """For pyserial."""

    def __init__(self, board: PortServer, role: str, device: SerialDevice) -> None:
        super().__init__(board, role)
        self._device = device

    def flush(self) -> None:
        """Pass on what the device has sent."""
        self._say(self._device.read(_CHUNK))

    def _hear(self, data: bytes) -> None:
        self._device.write(data)
        self.flush()


class CanLine(_Terminal):
    """For python-can, as an adapter on a serial port."""

    def __init__(self, board: PortServer, role: str, bus: CanBus) -> None:
        super().__init__(board, role)
        self.options = {"interface": "serial", "timeout": 0}
        self.before_frames: Callable[[], None] = lambda: None
        self._bus = bus
        self._heard = bytearray()

    def _hear(self, data: bytes) -> None:
        self.before_frames()
        self._heard += data
        replies = bytearray()
        for identifier, payload in self._frames():
            if identifier <= _HIGHEST_STANDARD_ID and (
                got := self._bus.deliver(identifier, payload)
            ):
                field = got.identifier | _CAN_ERROR * got.is_error
                replies += _CAN_HEADER.pack(_CAN_START, 0, len(got.data), field) + got.data
                replies.append(_CAN_END)
        self._say(bytes(replies))

    def _frames(self) -> Iterator[tuple[int, bytes]]:
        heard = self._heard
        while len(heard) > _CAN_HEADER.size:
            start, _, size, identifier = _CAN_HEADER.unpack_from(heard)
            end = _CAN_HEADER.size + size
            plausible = start == _CAN_START and size <= 8
            if plausible and end >= len(heard):
                return
            whole = plausible and heard[end] == _CAN_END
            if whole:
                yield identifier, bytes(heard[_CAN_HEADER.size : end])
            del heard[: end + 1 if whole else 1]


class SpiLine(Line):
    """A socket in place of the device file: each message is a transfer. The last host has it."""

    def __init__(self, board: PortServer, role: str, spine: SpineBoard) -> None:
        self._readers = board.readers
        self._spine = spine
        self.port = str(board.path(role))
        self.options = {}
        self._listener = board.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        self._listener.bind(self.port)
        self._listener.listen()
        self._host: socket.socket | None = None
        board.readers[self._listener.fileno()] = self._accept
        board.callback(self._hang_up)

    def _accept(self) -> None:
        host, _ = self._listener.accept()
        host.setblocking(False)
        host.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)  # when the host sent, not when we read
        self._hang_up()
        self._host = host
        self._readers[host.fileno()] = lambda: self._transfer(host)

    def _transfer(self, host: socket.socket) -> None:
        try:
            sent, stamps, _, _ = host.recvmsg(_CHUNK, _CHUNK)
            if sent:
                size = len(sent)
                host.send(self._spine.reply(size) if self.plugged else bytes(size), _NO_SIGNAL)
                seconds, microseconds = _TIMEVAL.unpack(stamps[0][2])
                if self.plugged:
                    self._spine.take(sent, seconds + 1e-6 * microseconds)
            else:
                self._hang_up()
        except BlockingIOError:
            pass
        except ConnectionError:
            self._hang_up()

    def _hang_up(self) -> None:
        if self._host:
            del self._readers[self._host.fileno()]
            self._host.close()
            self._host = None
