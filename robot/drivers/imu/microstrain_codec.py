"""The MIP packets of Microstrain IMUs."""

from collections.abc import Iterator
from itertools import accumulate

from robot.drivers.packets import PacketFormat

BASE = 0x01  # sets of commands
SENSOR = 0x0C
FILTER = 0x0D
SYSTEM = 0x7F
IMU_DATA = 0x80  # sets of data
FILTER_DATA = 0x82
ACCEL = 0x04  # fields
GYRO = 0x05
QUATERNION = 0x03
ACK = 0xF1
SYNC = b"\x75\x65"


def encode(descriptor_set: int, descriptor: int, data: bytes = b"") -> bytes:
    """Return a packet of one field."""
    body = SYNC + bytes([descriptor_set, len(data) + 2, len(data) + 2, descriptor]) + data
    return body + _checksum(body)


def fields(packet: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each field's descriptor and data, as far as their lengths make sense."""
    start = 4
    end = len(packet) - 2
    while start < end and 2 <= (length := packet[start]) <= end - start:
        yield packet[start + 1], packet[start + 2 : start + length]
        start += length


def _checksum(body: bytes) -> bytes:
    return bytes([sum(body) & 0xFF, sum(accumulate(body)) & 0xFF])


PACKETS = PacketFormat(SYNC, 6, lambda packet: _checksum(packet[:-2]) == packet[-2:], length_at=3)
