"""The frames of a SPIne board. Its six motors are in wire order: 2 × joint + slot."""

import math

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Integers, Record, kernel, shape, stage

FRAME_SIZE = 132  # bytes, each way
ESTOP = 0xDEAD  # both flags of a board whose e-stop input is low
VALID, SILENCE, CORRUPT = range(3)  # what a reply can be
_WORDS = FRAME_SIZE // 4
_REPLY_WORDS = 15  # the rest of a reply means nothing


class Transfer(Record):
    """Both frames as they are on the wire, and their content in motor coordinates."""

    command: NDArray[np.uint32] = shape(_WORDS)
    reply: NDArray[np.uint32] = shape(_WORDS)
    targets: Array = shape(5, 6)  # position, velocity, kp, kd and torque
    position: Array = shape(6)  # [rad] as the board last heard it
    velocity: Array = shape(6)  # [rad/s]
    sent_flag: int  # slot 0's, in `command`
    flags: Integers = shape(2)  # per slot: bit 0 ab/ad and bit 1 hip in a soft stop; or ESTOP


def wire_index(motor_id: int) -> int:
    """Return where a motor stands in each field: IDs 1 to 3 are slot 0, and 4 to 6 slot 1."""
    slot, joint = divmod(motor_id - 1, 3)
    return 2 * joint + slot


@stage
def encode_command(transfer: Transfer, first_flag: int, second_flag: int) -> None:
    """Write `command`, from `targets` and the enable flag of each slot."""
    words = transfer.command
    for row in range(5):
        for column in range(6):
            bits = np.float32(transfer.targets[row, column]).view(np.uint32)
            words[6 * row + column] = _swapped(np.int64(bits))
    transfer.sent_flag = first_flag
    words[30] = _swapped(first_flag)
    words[31] = _swapped(second_flag)
    checksum = 0
    for i in range(_WORDS - 1):
        checksum ^= int(words[i])
    words[_WORDS - 1] = checksum


@stage
def decode_reply(transfer: Transfer) -> int:
    """Judge `reply`. Only a VALID one changes `position`, `velocity` and `flags`."""
    words = transfer.reply
    checksum = 0
    any_bits = 0
    for i in range(_REPLY_WORDS):
        checksum ^= int(words[i])
        any_bits |= int(words[i])
    if not any_bits:  # nobody answered. That reads as zeros, which pass the checksum
        return SILENCE
    for i in range(12):
        if checksum or not math.isfinite(_number(np.int64(words[i]))):
            return CORRUPT
    for column in range(6):
        transfer.position[column] = _number(np.int64(words[column]))
        transfer.velocity[column] = _number(np.int64(words[6 + column]))
    for slot in range(2):
        transfer.flags[slot] = np.int32(_swapped(np.int64(words[12 + slot])))
    return VALID


@kernel
def _number(word: np.int64) -> float:
    return np.float64(np.uint32(_swapped(word)).view(np.float32))


@kernel
def _swapped(word: int | np.int64) -> int | np.int64:
    """The board reads 16-bit words, high byte first."""
    return (word & 0x00FF00FF) << 8 | word >> 8 & 0x00FF00FF
