"""What the devices on serial lines share."""

_BUFFER = 4096  # [bytes] as a terminal's


class SerialDevice:
    """It is also a SerialPort."""

    def __init__(self) -> None:
        self._unread = bytearray()

    def read(self, size: int, /) -> bytes:
        """Return what the device has sent, without waiting."""
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def write(self, data: bytes, /) -> int:
        """Take bytes from the host."""
        return len(data)

    def close(self) -> None:
        """Let the host go. The device stays powered."""
        self._unread.clear()

    def _send(self, data: bytes) -> None:
        self._unread += data[: _BUFFER - len(self._unread)]


class RateTimer:
    """A device's own sample clock."""

    def __init__(self, period: float) -> None:
        self._period = period  # [s]
        self._next: float | None = None

    def is_due(self, now: float) -> bool:
        """Return whether a period has begun since the last time that one had."""
        if self._next is not None and now < self._next - 1e-9:
            return False
        self._next = max((now if self._next is None else self._next) + self._period, now)
        return True
