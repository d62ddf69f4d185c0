"""A Go2's messages, as little-endian CDR. Offsets count from the end of the four-byte header."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from robot.drivers.base import Array

MOTORS = 12
_HEADER = b"\0\1\0\0"
_SLOTS = 20
_SERVO = 1  # a motor's mode
_IGNORED = 2.146e9, 16000.0  # as q and dq, they switch the gains off
_WIRE_ORDER = [0, 1, 4, 2, 3]  # q, dq, tau, kp and kd, among the rows of targets
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_STATE_SIZE = 4 + 1176
_IMU = struct.Struct("<28x10f")
_MOTOR_STATES = struct.Struct("<84x" + MOTORS * "2f4xf12xb3x2I8x")
_REST = struct.Struct("<1043xB40x4h8xI40sB11xf")
_REQUEST = struct.Struct("<4s3qi?3xI")
_RESPONSE = struct.Struct("<4x2qiI")
ANGLE, RATE, TORQUE, TEMPERATURE, LOST, ERRORS = range(6)  # the rows of LowState.motors


class LowState(NamedTuple):
    """What we use of a LowState_."""

    imu: tuple[float, ...]  # quaternion (w, x, y, z), gyroscope [rad/s] and accelerometer [m/s²]
    motors: Array  # (6, 12): [rad], [rad/s], [N·m], [°C], packets lost so far, and error flags
    charge: int  # [%]
    foot_force: tuple[int, ...]  # raw counts
    tick: int  # [ms]
    remote: bytes
    flags: int
    voltage: float  # [V]


class Reply(NamedTuple):
    """A service's Response_."""

    number: int  # of the request
    api: int
    code: int  # 0 is success
    data: bytes


class CommandEncoder:
    """Makes LowCmd_ payloads. Everything after the motors stays zero: it can cut the power."""

    def __init__(self) -> None:
        # The CRC is of the structure as it lies in memory, where motor 0 begins a word of its own.
        self._image = np.zeros(202, "<u4")
        self._image[0] = 0xFFEFFE  # head and level_flag
        slots = self._image[6 : 6 + 9 * _SLOTS].reshape(_SLOTS, 9)
        slots[:, 0] = _SERVO
        values = slots.view("<f4")[:, 1:6]
        values[:, :2] = _IGNORED
        self._values = values.T
        self._head = _HEADER + self._image.tobytes()[:22] + bytes([_SERVO, 0])

    def encode(self, slots: Array, targets: Array) -> bytes:
        """Return the command that gives these motors `targets`, (5, motors), in their signs."""
        self._values[:, slots] = targets[_WIRE_ORDER]
        # The CRC is zlib's, but on words taken from their highest bit, and with no final inversion.
        mirrored = self._image.byteswap().tobytes().translate(_REVERSED_BITS)
        crc = (zlib.crc32(mirrored) ^ 0xFFFFFFFF).to_bytes(4, "big").translate(_REVERSED_BITS)
        return self._head + self._image[7:].tobytes() + crc


def decode_state(payload: bytes) -> LowState | None:
    """Return a state, or None if it is cut or not little-endian. Its CRC may be unset."""
    if len(payload) < _STATE_SIZE or payload[:2] != _HEADER[:2]:
        return None
    motors = np.array(_MOTOR_STATES.unpack_from(payload), float).reshape(MOTORS, 6).T
    rest = _REST.unpack_from(payload)
    return LowState(_IMU.unpack_from(payload), motors, rest[0], rest[1:5], *rest[5:])


def encode_request(number: int, api: int, parameter: str = "{}") -> bytes:
    """Return a Request_ with no lease and no priority, that wants a reply."""
    text = parameter.encode() + b"\0"
    head = _REQUEST.pack(_HEADER, number, api, 0, 0, False, len(text))
    return head + text + bytes(-len(text) % 4 + 4)


def decode_reply(payload: bytes) -> Reply | None:
    """Return a Response_, or None if it is cut or not little-endian."""
    if len(payload) < _RESPONSE.size or payload[:2] != _HEADER[:2]:
        return None
    number, api, code, size = _RESPONSE.unpack_from(payload)
    data = payload[_RESPONSE.size : _RESPONSE.size + size]
    return Reply(number, api, code, data.removesuffix(b"\0")) if len(data) == size else None
