"""Opening an SPI device file, or the socket that stands in for one."""

import contextlib
import importlib.util
import socket
import struct
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from cheetah.extras import install_advice
from robot.drivers.base import DeviceError, cannot_open
from robot.drivers.ports import SpiPort

# [s] between two transfers to a board. It stays in its interrupt for 120 µs after each, and would
# miss the start of the next, and obey the shifted rest. Cheetah-Software leaves it this long.
LEAST_GAP = 176e-6
_MOST_UNANSWERED = 2  # transfers to an emulated board
_AT_ONCE = int(socket.MSG_NOSIGNAL | socket.MSG_DONTWAIT)


def open_spi(path: str, speed: int, timeout: float) -> SpiPort:
    """Open `path` at `speed` [Hz]. A socket's reply is awaited for `timeout` [s]."""
    try:
        Path(path).stat()
        if Path(path).is_socket():
            return _SocketSpi(path, timeout)
        return _open_device(path, speed)
    except ConnectionRefusedError:
        raise DeviceError(f"nothing listens at {path}. Start `cheetah-sim emulate` first") from None
    except OSError as error:
        raise cannot_open(path, error, "spi") from None


def _open_device(path: str, speed: int) -> SpiPort:
    try:
        import spidev
    except ImportError:
        if importlib.util.find_spec("periphery"):  # a bundle cannot compile spidev
            import periphery

            board = periphery.SPI(path, mode=0, max_speed=speed, bits_per_word=8)
            return _DeviceSpi(board.transfer, board.close)
        advice = install_advice("spi")
        raise DeviceError(f"{path} needs spidev. Install it with: {advice}") from None
    device = spidev.SpiDev()
    device.open_path(path)
    device.mode = 0
    device.bits_per_word = 8
    device.max_speed_hz = speed
    return _DeviceSpi(device.xfer2, device.close)


class _PacedSpi:
    """Keeps LEAST_GAP. A caller that keeps its period never waits for that."""

    _free_at = 0.0  # [s] on the monotonic clock

    def xfer2(self, data: bytes, /) -> Sequence[int]:
        """Return the reply to `data`, or raise OSError."""
        if (wait := self._free_at - time.monotonic()) > 0:
            time.sleep(wait)
        try:
            return self._transfer(data)
        finally:
            self._free_at = time.monotonic() + LEAST_GAP

    def _transfer(self, data: bytes) -> Sequence[int]:
        raise NotImplementedError


class _DeviceSpi(_PacedSpi):
    def __init__(
        self, transfer: Callable[[list[int]], list[int]], close: Callable[[], None]
    ) -> None:
        self._transfer_list = transfer
        self.close = close

    def _transfer(self, data: bytes) -> Sequence[int]:
        return self._transfer_list(list(data))


class _SocketSpi(_PacedSpi):
    """An emulated board: each transfer is one message out and one back."""

    def __init__(self, path: str, timeout: float) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._unanswered = 0  # transfers whose replies may yet come, too late
        self._socket.settimeout(1.0)
        try:
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise
        self._socket.setblocking(True)  # Python's own time-out would cost a `poll` for each call
        timeval = struct.pack("ll", *divmod(max(round(1e6 * timeout), 1), 10**6))
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeval)

    def _transfer(self, data: bytes) -> bytes:
        if self._unanswered:
            with contextlib.suppress(BlockingIOError):
                while self._unanswered and self._socket.recv(1, socket.MSG_DONTWAIT):
                    self._unanswered -= 1
        if self._unanswered >= _MOST_UNANSWERED:
            return b""  # a real board has no queue of commands
        self._socket.send(data, _AT_ONCE)
        self._unanswered += 1
        while True:
            reply = self._socket.recv(len(data) + 1)
            self._unanswered -= 1
            if not self._unanswered:
                return reply

    def close(self) -> None:
        """Hang up."""
        self._socket.close()
