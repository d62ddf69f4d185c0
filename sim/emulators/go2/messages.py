"""A Go2's messages as its firmware sees them: structures in memory, and their CDR on the wire."""

import struct
import zlib
from typing import Any, NamedTuple

import numpy as np

_CDR = bytes([0, 1, 0, 0])
_HEAD = [
    ("head", "u1", 2),
    ("level_flag", "u1"),
    ("frame_reserve", "u1"),
    ("sn", "<u4", 2),
    ("version", "<u4", 2),
    ("bandwidth", "<u2"),
]


def _aligned(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


def _floats(names: str) -> list[tuple[str, str]]:
    return [(name, "<f4") for name in names.split()]


_MOTOR_CMD = _aligned(("mode", "u1"), *_floats("q dq tau kp kd"), ("reserve", "<u4", 3))
LOW_CMD = _aligned(
    *_HEAD,
    ("motor_cmd", _MOTOR_CMD, 20),
    ("bms_cmd", "u1", 4),
    ("wireless_remote", "u1", 40),
    ("led", "u1", 12),
    ("fan", "u1", 2),
    ("gpio", "u1"),
    ("reserve", "<u4"),
    ("crc", "<u4"),
)
_IMU_STATE = _aligned(
    ("quaternion", "<f4", 4),
    *((name, "<f4", 3) for name in ("gyroscope", "accelerometer", "rpy")),
    ("temperature", "i1"),
)
_MOTOR_STATE = _aligned(
    ("mode", "u1"),
    *_floats("q dq ddq tau_est q_raw dq_raw ddq_raw"),
    ("temperature", "i1"),
    ("lost", "<u4"),
    ("reserve", "<u4", 2),
)
_BMS_STATE = _aligned(
    *((name, "u1") for name in ("version_high", "version_low", "status", "soc")),
    ("current", "<i4"),
    ("cycle", "<u2"),
    ("bq_ntc", "i1", 2),
    ("mcu_ntc", "i1", 2),
    ("cell_vol", "<u2", 15),
)
LOW_STATE = _aligned(
    *_HEAD,
    ("imu_state", _IMU_STATE),
    ("motor_state", _MOTOR_STATE, 20),
    ("bms_state", _BMS_STATE),
    ("foot_force", "<i2", 4),
    ("foot_force_est", "<i2", 4),
    ("tick", "<u4"),
    ("wireless_remote", "u1", 40),
    ("bit_flag", "u1"),
    ("adc_reel", "<f4"),
    ("temperature_ntc1", "i1"),
    ("temperature_ntc2", "i1"),
    *_floats("power_v power_a"),
    ("fan_frequency", "<u2", 4),
    ("reserve", "<u4"),
    ("crc", "<u4"),
)
# CDR does not align a structure, so the first motor's mode moves up, into the padding before it.
# These are its places on the wire, and in memory.
_FIRST_MODE = {LOW_CMD: (22, 24), LOW_STATE: (77, 80)}
_MIRRORED = np.packbits(np.unpackbits(np.arange(256, dtype="u1")), bitorder="little").tobytes()


class Request(NamedTuple):
    """A call of a service."""

    identity: bytes  # its own number and the call's, which the response repeats
    api: int
    wants_reply: bool
    parameter: bytes


def crc(image: bytes) -> int:
    """Return CRC-32/MPEG-2 of all words but the last, each taken from its highest byte."""
    words = np.frombuffer(image[:-4], "u1").reshape(-1, 4)[:, ::-1].tobytes()
    return int(f"{zlib.crc32(words.translate(_MIRRORED)) ^ 0xFFFFFFFF:032b}"[::-1], 2)


def serialise(message: Any) -> bytes:
    """Set the CRC of a LOW_CMD or a LOW_STATE, of shape (), and return its payload."""
    message["crc"] = crc(message.data.tobytes())
    image = message.data.tobytes()
    wire, memory = _FIRST_MODE[message.dtype]
    mode = image[memory : memory + 1].ljust(memory - wire, b"\0")
    return _CDR + image[:wire] + mode + image[memory + 4 :]


def parse_command(payload: bytes) -> Any:
    """Return a LOW_CMD, or None if the payload's size, head or CRC is wrong."""
    if len(payload) != LOW_CMD.itemsize or payload[:2] != _CDR[:2]:
        return None
    body = payload[len(_CDR) :]
    wire, memory = _FIRST_MODE[LOW_CMD]
    image = bytearray(body[:wire] + bytes(memory - wire + 4) + body[memory:])
    image[memory] = body[wire]
    command = np.frombuffer(image, LOW_CMD)[0]
    return command if image[:2] == b"\xfe\xef" and command["crc"] == crc(bytes(image)) else None


def parse_request(payload: bytes) -> Request | None:
    """Return a Request_, or None if it is cut short."""
    try:
        api, no_reply, size = struct.unpack_from("<12xq12x?3xI", payload)
    except struct.error:
        return None
    return Request(payload[4:20], api, not no_reply, payload[40 : 40 + size].rstrip(b"\0"))


def response(request: Request, code: int, data: str) -> bytes:
    """Return the Response_ to a request."""
    text = f"{data}\0".encode()
    body = request.identity + struct.pack("<iI", code, len(text)) + text
    return _CDR + body + bytes(-len(body) % 4) + struct.pack("<I", 0)
