"""The frames of a SPIne board. Its six motors are in wire order: 2 × joint + slot."""

import struct
from functools import reduce
from operator import xor
from typing import NamedTuple

import numpy as np

from robot.drivers.base import Array

FRAME_SIZE = 132  # bytes, each way
REPLY_SIZE = 60  # the rest of a reply means nothing
ESTOP = (0xDEAD, 0xDEAD)  # the flags of a board whose e-stop input is low
_COMMAND_WORDS = struct.Struct("<32I")
_REPLY_WORDS = struct.Struct("<15I")


class Reply(NamedTuple):
    """What a board last heard from its motors, in motor coordinates."""

    position: Array  # (6,) float32 [rad]
    velocity: Array  # (6,) float32 [rad/s]
    flags: tuple[int, ...]  # per slot: bit 0 ab/ad and bit 1 hip in a soft stop; or ESTOP


def wire_index(motor_id: int) -> int:
    """Return where a motor stands in each field: IDs 1 to 3 are slot 0, and 4 to 6 slot 1."""
    slot, joint = divmod(motor_id - 1, 3)
    return 2 * joint + slot


def encode_command(targets: Array, flags: tuple[int, int]) -> bytes:
    """Return the frame for (5, 6) targets: position, velocity, kp, kd and torque."""
    body = targets.astype("<f4", copy=False).tobytes() + struct.pack("<2i", *flags)
    return _swapped(body + struct.pack("<I", reduce(xor, _COMMAND_WORDS.unpack(body))))


def is_silence(frame: bytes) -> bool:
    """Return whether nobody answered. That reads as zeros, which pass the checksum."""
    return not any(frame[:REPLY_SIZE])


def decode_reply(frame: bytes) -> Reply | None:
    """Return a reply, or None if it is silence, of the wrong size, corrupt or not finite."""
    if len(frame) != FRAME_SIZE or is_silence(frame):
        return None
    body = _swapped(frame[:REPLY_SIZE])
    values = np.frombuffer(body, "<f4", 12)
    if reduce(xor, _REPLY_WORDS.unpack(body)) or np.count_nonzero(np.isfinite(values)) < 12:
        return None
    return Reply(values[:6], values[6:], struct.unpack_from("<2i", body, 48))


def _swapped(data: bytes) -> bytes:
    """The board reads 16-bit words, high byte first."""
    return np.frombuffer(data, np.uint16).byteswap().tobytes()
