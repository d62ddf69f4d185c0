"""SerialDriver: what IMUs and radios on a serial port share."""

import contextlib
import os
import termios
import time
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from pydantic import Field

from robot.drivers.base import DeviceError, Driver, cannot_open

_Answer = TypeVar("_Answer")
_BACKLOG = 2048  # bytes: so many have lain in the buffer for too long to be taken as new
_MOST_READS = 64  # of a backlog in one step
_POLL_PERIOD = 0.002  # [s] between looks for an answer


class SerialDriver(Driver):
    """A device on a serial port with 8 data bits."""

    class Options(Driver.Options):
        baud: int | None = Field(None, ge=300, le=12_000_000)  # None: the driver's

    baud: ClassVar[int] = 115200
    parity: ClassVar[str] = "N"  # or "E" or "O"
    stop_bits: ClassVar[int] = 1
    _file: int | None = None  # of a port that it has opened, for pyserial's `read` is slow

    def open(self) -> None:
        if self.port is None:
            self.port = self._open_port()
            self._file = self.port.fileno()
        try:
            self.set_up()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise DeviceError(f"{self.device.port}: {error}. Check its cable") from None
            raise

    def set_up(self) -> None:
        """Tell the device what to send, with `ask` or `self.port.write`. This may block."""

    def ask(
        self, request: bytes, find: Callable[[bytes], _Answer | None], wait: float, tries: int = 3
    ) -> _Answer:
        """Send `request` until `find` sees its answer in the bytes that come within `wait` [s]."""
        for _ in range(tries):
            self.port.write(request)
            heard = b""
            deadline = time.monotonic() + wait
            while True:
                is_last = time.monotonic() > deadline
                heard = heard[-_BACKLOG:] + (data := self.port.read(_BACKLOG))
                if data and (answer := find(heard)) is not None:
                    return answer
                if is_last:
                    break
                time.sleep(_POLL_PERIOD)
        raise DeviceError(
            f"{self.device.port}: no answer from a {self.device.driver} device at "
            f"{self.options.baud or self.baud} baud. "
            "Check its power and cable, and `port` and `options.baud` in the rig file"
        )

    def receive(self) -> bytes:
        """Return the bytes that have come since the last call, unless they are stale."""
        try:
            for _ in range(_MOST_READS):
                data = os.read(self._file, _BACKLOG) if self._file else self.port.read(_BACKLOG)
                if len(data) < _BACKLOG:
                    return data
        except OSError:  # nothing has come, or it was unplugged
            pass
        return b""

    def close(self) -> None:
        if self.port is not None:
            self.port.close()
            self.port = None
            self._file = None

    def _open_port(self) -> Any:
        import serial

        path = self.device.port
        parity = "N" if os.path.realpath(path).startswith("/dev/pts/") else self.parity  # has none
        try:
            port = serial.Serial(
                path,
                self.options.baud or self.baud,
                parity=parity,
                stopbits=self.stop_bits,
                timeout=0,
                write_timeout=1.0,
                exclusive=True,
            )
        except (OSError, ValueError, termios.error) as error:
            raise cannot_open(path, error, "dialout") from None
        with contextlib.suppress(ValueError, NotImplementedError):
            port.set_low_latency_mode(True)  # or an FTDI adapter holds bytes for 16 ms
        if parity != "N":  # pyserial sends the parity bit, but leaves it unchecked
            settings = termios.tcgetattr(port.fileno())
            settings[0] |= termios.INPCK | termios.IGNPAR
            termios.tcsetattr(port.fileno(), termios.TCSANOW, settings)
        return port
