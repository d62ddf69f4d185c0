"""The MIP packets of Microstrain IMUs."""

from collections.abc import Iterator
from itertools import accumulate

from robot.drivers.packets import PacketFormat

BASE, SENSOR, FILTER, SYSTEM = 0x01, 0x0C, 0x0D, 0x7F  # sets of commands
IMU_DATA, FILTER_DATA = 0x80, 0x82  # sets of data
ACCEL, GYRO, QUATERNION, ACK = 0x04, 0x05, 0x03, 0xF1  # fields
_SYNC = b"\x75\x65"


def encode(descriptor_set: int, descriptor: int, data: bytes = b"") -> bytes:
    """Return a packet of one field."""
    body = _SYNC + bytes([descriptor_set, len(data) + 2, len(data) + 2, descriptor]) + data
    return body + _checksum(body)


def fields(packet: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each field's descriptor and data, as far as their lengths make sense."""
    start, end = 4, len(packet) - 2
    while start < end and 2 <= (length := packet[start]) <= end - start:
        yield packet[start + 1], packet[start + 2 : start + length]
        start += length


def _checksum(body: bytes) -> bytes:
    return bytes([sum(body) & 0xFF, sum(accumulate(body)) & 0xFF])


PACKETS = PacketFormat(_SYNC, 6, lambda packet: _checksum(packet[:-2]) == packet[-2:], length_at=3)
