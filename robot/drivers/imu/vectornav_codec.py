"""The text commands and binary packets of VectorNav IMUs."""

import binascii
import re
import struct
from functools import reduce
from operator import xor

from robot.drivers.packets import PacketFormat

FIELDS = 0x0130  # of the common group: quaternion, angular rate and acceleration
PACKETS = PacketFormat(
    struct.pack("<BBH", 0xFA, 1, FIELDS), 46, lambda packet: binascii.crc_hqx(packet[1:], 0) == 0
)
_SENTENCE = re.compile(rb"\$(VN[A-Z]{3},[ -#%-)+-~]*)\*([0-9A-Fa-f]{2})")


def encode(body: str) -> bytes:
    """Return a command, such as that of "VNRRG,01"."""
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n".encode()


def sentences(heard: bytes) -> list[list[str]]:
    """Return the fields of each valid sentence, even among binary packets."""
    found = _SENTENCE.findall(heard)
    return [body.decode().split(",") for body, sum_ in found if reduce(xor, body) == int(sum_, 16)]


def decode(packet: bytes) -> tuple[tuple[float, ...], ...]:
    """Return the quaternion as (w, x, y, z), the rate [rad/s] and the specific force [m/s²]."""
    values = struct.unpack_from("<10f", packet, 4)
    return (values[3], *values[:3]), values[4:7], values[7:]
