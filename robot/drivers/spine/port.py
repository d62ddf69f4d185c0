"""Opening an SPI device file, or the socket that stands in for one."""

import contextlib
import importlib.util
import socket
from pathlib import Path

from cheetah.extras import install_advice
from robot.drivers.base import DeviceError, cannot_open
from robot.drivers.ports import SpiPort

_MOST_STALE = 64  # replies that are thrown away in one transfer


def open_spi(path: str, speed: int, timeout: float) -> SpiPort:
    """Open `path` at `speed` [Hz]. A socket's reply is awaited for `timeout` [s]."""
    try:
        Path(path).stat()
        return SocketSpi(path, timeout) if Path(path).is_socket() else _open_device(path, speed)
    except ConnectionRefusedError:
        raise DeviceError(f"nothing listens at {path}. Start `cheetah-sim emulate` first") from None
    except OSError as error:
        raise cannot_open(path, error, "spi") from None


def _open_device(path: str, speed: int) -> SpiPort:
    try:
        import spidev
    except ImportError:
        if importlib.util.find_spec("periphery"):
            return _PeripherySpi(path, speed)
        advice = install_advice("spi")
        raise DeviceError(f"{path} needs spidev. Install it with: {advice}") from None
    device = spidev.SpiDev()
    device.open_path(path)
    device.mode = 0
    device.bits_per_word = 8
    device.max_speed_hz = speed
    return device


class _PeripherySpi:
    """The same device in a bundle, which cannot have spidev, as that needs a compiler."""

    def __init__(self, path: str, speed: int) -> None:
        import periphery

        self._device = periphery.SPI(path, mode=0, max_speed=speed, bits_per_word=8)

    def xfer2(self, data: list[int], /) -> list[int]:
        return self._device.transfer(data)

    def close(self) -> None:
        self._device.close()


class SocketSpi:
    """An emulated board: each transfer is one message out and one back."""

    def __init__(self, path: str, timeout: float) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._timeout = timeout
        self._socket.settimeout(1.0)
        try:
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise

    def xfer2(self, data: list[int], /) -> list[int]:
        """Return the reply to `data`, or raise OSError."""
        self._socket.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            for _ in range(_MOST_STALE):  # they came too late for earlier transfers
                self._socket.recv(1)
        self._socket.send(bytes(data), socket.MSG_NOSIGNAL)
        self._socket.settimeout(self._timeout)
        return list(self._socket.recv(len(data) + 1))

    def close(self) -> None:
        """Hang up."""
        self._socket.close()
