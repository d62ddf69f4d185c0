"""A Go2's messages, as little-endian CDR."""

import struct
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Record, shape, stage

MOTORS = 12
_HEADER = b"\0\1\0\0"
_SLOTS = 20
_SERVO = 1  # a motor's mode
_IGNORED = 2.146e9, 16000.0  # as q and dq, they switch the gains off
# [words] where motor 0 begins in a command's image and in a state's payload, and each one's size:
_FIRST_COMMAND = 6
_COMMAND_WORDS = 9
_FIRST_STATE = 20
_STATE_WORDS = 12
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_STATE_SIZE = 4 + 1176
_IMU = struct.Struct("<28x10f")
_REST = struct.Struct("<1043xB40x4h8xI40sB11xf")
_REQUEST = struct.Struct("<4s3qi?3xI")
_RESPONSE = struct.Struct("<4x2qiI")
ANGLE, RATE, TORQUE, TEMPERATURE, LOST, ERRORS = range(6)  # the rows of Wire.motors


class LowState(NamedTuple):
    """What we use of a LowState_, besides its motors."""

    imu: tuple[float, ...]  # quaternion (w, x, y, z), gyroscope [rad/s] and accelerometer [m/s²]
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


class Wire(Record):
    """The last state and the next command, and their motors' values in their own signs."""

    state: NDArray[np.uint32] = shape(_STATE_SIZE // 4)  # the payload
    # The command as it lies in memory, which is what its CRC covers. There, unlike in the payload,
    # motor 0 begins a word of its own. All after the motors stays zero: it can cut the power.
    image: NDArray[np.uint32] = shape(202)
    motors: Array = shape(6, MOTORS)  # [rad], [rad/s], [N·m], [°C], packets lost, and error flags
    targets: Array = shape(5, MOTORS)  # q, dq, kp, kd and tau


class Codec:
    """Reads states into `wire`, and makes commands of it. A motor without targets is limp."""

    def __init__(self) -> None:
        self.wire = wire = Wire()
        wire.image[0] = 0xFFEFFE  # head and level_flag
        slots = wire.image[_FIRST_COMMAND:][: _COMMAND_WORDS * _SLOTS].reshape(_SLOTS, -1)
        slots[:, 0] = _SERVO
        slots.view("<f4")[:, 1:3] = _IGNORED
        wire.targets[:2].T[:] = _IGNORED
        self._image = wire.image
        self._state = wire.state.view("u1").data
        self._head = _HEADER + wire.image.tobytes()[:22] + bytes([_SERVO, 0])
        self._tail = wire.image[_FIRST_COMMAND + 1 :].view("u1").data

    def command(self) -> bytes:
        """Return the LowCmd_ of `wire.targets`."""
        _encode_motors(self.wire)
        # The CRC is zlib's, but on words taken from their highest bit, and with no final inversion.
        mirrored = self._image.byteswap().tobytes().translate(_REVERSED_BITS)
        crc = (zlib.crc32(mirrored) ^ 0xFFFFFFFF).to_bytes(4, "big").translate(_REVERSED_BITS)
        return self._head + self._tail + crc

    def read_state(self, payload: bytes) -> LowState | None:
        """Fill `wire.motors` and return the rest, or None if it is cut or not little-endian.

        Its CRC is not checked, as Unitree's own programs do not, and its simulator sets none.
        """
        if len(payload) < _STATE_SIZE or payload[:2] != _HEADER[:2]:
            return None
        self._state[:] = payload[:_STATE_SIZE]
        _decode_motors(self.wire)
        rest = _REST.unpack_from(payload)
        return LowState(_IMU.unpack_from(payload), rest[0], rest[1:5], *rest[5:])


@stage
def _encode_motors(wire: Wire) -> None:
    for i in range(MOTORS):
        at = _FIRST_COMMAND + _COMMAND_WORDS * i
        for row, word in enumerate((1, 2, 4, 5, 3)):  # tau comes before the gains
            wire.image[at + word] = np.float32(wire.targets[row, i]).view(np.uint32)


@stage
def _decode_motors(wire: Wire) -> None:
    for i in range(MOTORS):
        at = _FIRST_STATE + _STATE_WORDS * i
        for row, word in enumerate((1, 2, 4)):
            wire.motors[row, i] = np.uint32(wire.state[at + word]).view(np.float32)
        wire.motors[TEMPERATURE, i] = (np.int64(wire.state[at + 8]) & 0xFF ^ 0x80) - 0x80
        wire.motors[LOST, i] = wire.state[at + 9]
        wire.motors[ERRORS, i] = wire.state[at + 10]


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
