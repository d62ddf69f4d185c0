"""PacketStream: finding checked packets in bytes that come split, damaged or mixed with others."""

from collections.abc import Callable
from typing import NamedTuple

__all__ = ["PacketFormat"]


class PacketFormat(NamedTuple):
    """How a device's packets are recognised."""

    sync: bytes  # what each begins with
    size: int  # [bytes] of a packet, not counting a payload whose length is given in it
    is_valid: Callable[[bytes], bool]  # checks a whole packet's checksum
    length_at: int | None = None  # the index of the byte that gives the payload's length


class PacketStream:
    """After a bad packet it looks again from the next byte, so no good one is lost."""

    def __init__(self, packets: PacketFormat) -> None:
        self._format = packets
        self._rest = b""
        self.bad = 0  # times that bytes were thrown away

    def feed(self, data: bytes) -> list[bytes]:
        """Return the packets that `data` completes."""
        sync, size, is_valid, length_at = self._format
        data = self._rest + data
        packets = []
        used = 0
        start = 0
        while (found := data.find(sync, start)) >= 0:
            end = found + size
            if length_at is not None and end <= len(data):
                end += data[found + length_at]
            if end > len(data):
                break
            if is_valid(packet := data[found:end]):
                packets.append(packet)
                self.bad += found > used
                used = start = end
            else:
                start = found + 1
        else:
            found = max(start, len(data) - len(sync) + 1)  # what is left may begin a sync
        self.bad += found > used
        self._rest = data[found:]
        return packets
