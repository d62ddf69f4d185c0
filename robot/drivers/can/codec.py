"""The CAN frames of MIT-frame motors, in motor coordinates."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from robot.rig.format import MotorRanges

KP_RANGE = 500.0  # [N·m/rad] in every known firmware
KD_RANGE = 5.0  # [N·m·s/rad]
ENTER = bytes.fromhex("fffffffffffffffc")  # motor mode
EXIT = bytes.fromhex("fffffffffffffffd")
SET_ZERO = bytes.fromhex("fffffffffffffffe")
CLEAR_FAULT = bytes.fromhex("fffffffffffffffb")  # for the families of LATCHING
ASK_FAULT = bytes.fromhex("ffffffffffff00fb")  # RobStride's, which tell of a fault only when asked
LATCHING = ("damiao", "robstride")  # they keep a fault until it is cleared
NEUTRAL = bytes.fromhex("7fff7ff0000007ff")  # eight zeros would be full negative torque
# How a motor that answers only in motor mode is read. Sent at once, they leave it no time to pull.
READ_IDLE = (ENTER, NEUTRAL, EXIT)
REGISTERS = 0x7FF  # Damiao's
RANGE_REGISTERS = (21, 22, 23)  # of position, velocity and torque

REPLY_SIZES = {"mit": (6, 7), "cubemars": (8, 6), "damiao": (8,), "robstride": (8,)}  # usual first
_CUBEMARS_ERRORS = {
    1: "the motor is too hot",
    2: "over-current",
    3: "over-voltage",
    4: "under-voltage",
    5: "the encoder has failed",
    6: "the MOSFETs are too hot",
    7: "the motor has stalled",
}
_DAMIAO_ERRORS = {
    0x5: "a sensor has failed",
    0x6: "a parameter is wrong",
    0x8: "over-voltage",
    0x9: "under-voltage",
    0xA: "over-current",
    0xB: "the MOSFETs are too hot",
    0xC: "the coil is too hot",
    0xD: "the motor lost the link",
    0xE: "overload",
}
_ROBSTRIDE_ERRORS = {  # by bit
    0: "the motor is too hot",
    1: "its driver chip has failed",
    2: "under-voltage",
    3: "over-voltage",
    7: "the encoder is not calibrated",
    14: "the motor has stalled, or is overloaded",
}
_SPECIAL = 0xFFFF_FFFF_FFFF_0000  # makers put special frames here, with an argument in byte 6
_ALL_ONES = 0xFFFF_FFFF_FFFF_FFFF  # which is a command, except on RobStride


class Reply(NamedTuple):
    """A motor's answer to any frame."""

    id: int  # a Damiao motor gives only its low four bits
    position: float  # [rad]
    velocity: float  # [rad/s]
    torque: float  # [N·m], estimated from the current
    temperature: float = math.nan  # [°C] the highest that it tells
    fault: str = ""
    is_enabled: bool | None = None  # whether it is in motor mode, if it tells


def encode_command(
    motor: MotorRanges, position: float, velocity: float, kp: float, kd: float, torque: float
) -> bytes:
    """Return a command, with each value cut to its range. It is never a special frame.

    Raise ValueError for NaN.
    """
    P = motor.position_range
    V = motor.velocity_range
    T = motor.torque_range
    word = (
        _code(position, -P, P, 0xFFFF) << 48
        | _code(velocity, -V, V, 0xFFF) << 36
        | _code(kp, 0.0, KP_RANGE, 0xFFF) << 24
        | _code(kd, 0.0, KD_RANGE, 0xFFF) << 12
        | _code(torque, -T, T, 0xFFF)
    )
    if word >= _SPECIAL and (word != _ALL_ONES or motor.family == "robstride"):
        word -= 1 << 48
    return word.to_bytes(8)


def decode_reply(motor: MotorRanges, data: bytes | bytearray) -> Reply | None:
    """Return a reply, or None if its length is not that of the motor's family."""
    family = motor.family
    if len(data) not in REPLY_SIZES[family]:
        return None
    word = int.from_bytes(data[1:6])
    state = (
        _value(word >> 24, motor.position_range, 0xFFFF),
        _value(word >> 12 & 0xFFF, motor.velocity_range, 0xFFF),
        _value(word & 0xFFF, motor.torque_range, 0xFFF),
    )
    if len(data) < 8:
        return Reply(data[0], *state)
    if family == "cubemars":
        fault = _CUBEMARS_ERRORS.get(data[7], f"error {data[7]}") if data[7] else ""
        return Reply(data[0], *state, data[6] - 40.0, fault)
    if family == "damiao":
        status = data[0] >> 4
        fault = _DAMIAO_ERRORS.get(status, f"error {status}") if status > 1 else ""
        return Reply(data[0] & 0xF, *state, float(max(data[6:])), fault, status == 1)
    return Reply(data[0], *state, int.from_bytes(data[6:], signed=True) / 10)


def decode_fault(data: bytes) -> str | None:
    """Return the fault in a RobStride motor's answer to ASK_FAULT, "" for none, or else None.

    It comes like any reply, with 16 bits of faults in bytes 1 to 4. So two of those are zero, which
    in a reply would put the position, or the speed and the torque, at the end of the range.
    """
    if len(data) < 5 or (any(data[1:3]) and any(data[3:5])):
        return None
    bits = int.from_bytes(data[1:3], "little") | int.from_bytes(data[3:5])
    faults = (_ROBSTRIDE_ERRORS.get(i, f"fault bit {i}") for i in range(16) if bits >> i & 1)
    return "; ".join(faults)


def register_request(motor_id: int, register: int) -> bytes:
    """Return what asks a Damiao motor, at the identifier REGISTERS, for a register's value."""
    return bytes([motor_id, 0, 0x33, register, 0, 0, 0, 0])


def reply_identifiers(
    motor: MotorRanges, motor_id: int, master_ids: Iterable[int] = ()
) -> set[int]:
    """Return the identifiers that a motor's replies may have. Without master IDs, the factory's."""
    masters = set(master_ids) or ({0, 0xFD} if motor.family == "robstride" else {0})
    return masters | {motor_id} if motor.family == "cubemars" else masters


def first_bytes(motor: MotorRanges, motor_id: int) -> Iterable[int]:
    """Return the values that byte 0 of a motor's replies can have."""
    return range(motor_id & 0xF, 256, 16) if motor.family == "damiao" else (motor_id,)


def exchange_bits(motor: MotorRanges) -> int:
    """Return the bit times of a command and its reply, with the most stuffing."""
    return sum(47 + 8 * n + (33 + 8 * n) // 4 for n in (8, REPLY_SIZES[motor.family][0]))


def _code(value: float, low: float, high: float, top: int) -> int:
    if value >= high:
        return top
    return 0 if value <= low else int((value - low) * top / (high - low))


def _value(code: int, limit: float, top: int) -> float:
    return code * 2 * limit / top - limit
