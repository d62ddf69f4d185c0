"""What drivers ask of a port. An emulator in lock step gives them one of its own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import can


class SerialPort(Protocol):
    """A `serial.Serial` with a time-out of 0."""

    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...
    def close(self) -> None: ...


class SpiPort(Protocol):
    """A `spidev.SpiDev`."""

    def xfer2(self, data: bytes, /) -> Sequence[int]: ...
    def close(self) -> None: ...


class CanPort(Protocol):
    """A `can.BusABC`."""

    def send(self, message: "can.Message", /, timeout: float | None = None) -> None: ...
    def recv(self, timeout: float | None = None) -> "can.Message | None": ...
    def shutdown(self) -> None: ...


class TopicPort(Protocol):
    """DDS topics, whose payloads are CDR with its header. What it writes, it never takes."""

    def take(self, topic: str, /) -> list[bytes]: ...
    def write(self, topic: str, payload: bytes, /) -> None: ...
    def close(self) -> None: ...


class EthercatPort(Protocol):
    """A chain of slaves in the state OP."""

    def exchange(self, outputs: Sequence[bytes], /) -> list[bytes] | None:
        """Run one cycle. Return each slave's inputs, or None if the working counter was low."""

    def close(self) -> None: ...
