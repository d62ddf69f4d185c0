"""A SPIne board: SPI on one side, and two legs' CAN buses on the other."""

import array
import functools
import math
import operator
import struct
from collections.abc import Container, Iterable

from robot.rig.format import MotorRanges
from sim.emulators.bus import LIMP, Bus, Law
from sim.emulators.mit_motor import ENTER, EXIT, KD_RANGE, KP_RANGE, MitMotor

TRANSFER_SIZE = 132  # [bytes]
_P = 12.5
_V = 65.0
_T = 18.0
_MOTOR = MotorRanges(position_range=_P, velocity_range=_V, torque_range=_T)
_SOFT_STOPS = (1.5, 5.0, math.inf)  # ± [rad] at the ab/ad, hip and knee motors
_SOFT_KP = 100.0
_SOFT_KD = 0.4
_BUSY = 120e-6  # [s] after a transfer: it waits 20 µs for each of six CAN frames
_ESTOP_FLAGS = 0xDEAD
_COMMAND = struct.Struct("<30fI")
_REPLY = struct.Struct("<12f2I")
_WORDS = struct.Struct("<14I")


class SpineBoard(Bus):
    """It is also a SpiPort. IDs 1 to 3 are slot 0's ab/ad, hip and knee; 4 to 6 are slot 1's."""

    def __init__(self, ids: Iterable[int] = range(1, 7)) -> None:
        motors = {i: MitMotor((i - 1) % 3 + 1, _MOTOR) for i in ids}
        super().__init__(dict(motors))
        self.struck_by = {"motor_fault": list(motors)}
        self.estop = False  # its e-stop input is low
        # Each motor with its column: in every field of a frame, 2 × joint + slot.
        self._columns = [(2 * ((i - 1) % 3) + (i - 1) // 3, motor) for i, motor in motors.items()]
        self.overruns = 0  # transfers that began while it was busy with the last
        self._last_transfer = -math.inf  # [s]
        self._enabled = False
        self._faulty = False
        # As each motor last said:
        self._positions = [0.0] * 6
        self._velocities = [0.0] * 6
        self._prepared = bytes(TRANSFER_SIZE)

    def advance(self, now: float, faults: Container[str]) -> None:
        """Let the motors' clocks reach `now` [s]."""
        super().advance(now, faults)
        self._faulty = "motor_fault" in faults
        for _, motor in self._columns:
            motor.advance(now)

    def transfer(self, sent: bytes, at: float | None = None) -> bytes:
        """Return the reply that was ready beforehand, and then `take` what was sent."""
        reply = self.reply(len(sent))
        self.take(sent, at)
        return reply

    def reply(self, size: int) -> bytes:
        """Return what the next transfer of `size` bytes reads."""
        reply = bytearray(self._prepared)
        if self.corrupt:
            reply[(self.received + 1) % 56] ^= 0x40
        return bytes(size) if self.silent else bytes(reply[:size])

    def take(self, sent: bytes, at: float | None = None) -> None:
        """Act on a frame, whatever its checksum.

        With the time `at` [s], it misses the first word of a transfer that comes too soon.
        """
        self.received += 1
        if at is not None:
            if 0 <= at - self._last_transfer < _BUSY:
                self.overruns += 1
                sent = sent[2:] + bytes(2)
            self._last_transfer = at
        if len(sent) == TRANSFER_SIZE:
            self._act(_COMMAND.unpack_from(_swapped(sent)))

    def xfer2(self, data: bytes, /) -> bytes:
        """Transfer in lock step."""
        return self.transfer(data)

    def _act(self, fields: tuple[float, ...]) -> None:
        enable = bool(int(fields[30]) & 1)  # slot 0's flag switches both legs
        stopped = self.estop or self._faulty
        flags = [_ESTOP_FLAGS * stopped] * 2
        frames = []
        for column, _ in self._columns:
            p, v, kp, kd, t = LIMP if stopped else fields[column:30:6]
            position = self._positions[column]
            stop = _SOFT_STOPS[column // 2]
            if abs(position) >= stop and not stopped:
                v = 0.0
                kp = 0.0
                kd = _SOFT_KD
                t += _SOFT_KP * (math.copysign(stop, position) - position)
                flags[column % 2] |= 1 << column // 2
            frames.append(command_frame((p, v, kp, kd, t)))
        self._prepared = reply_frame([*self._positions, *self._velocities, *flags])
        for (column, motor), frame in zip(self._columns, frames, strict=True):
            if motor.plugged:  # otherwise its last position is repeated, with no indication
                if enable != self._enabled:
                    motor.receive(ENTER if enable else EXIT)
                word = int.from_bytes(motor.receive(frame)[1:6])
                self._positions[column] = (word >> 24) * 2 * _P / 0xFFFF - _P
                self._velocities[column] = (word >> 12 & 0xFFF) * 2 * _V / 0xFFF - _V
        self._enabled = enable


def command_frame(law: Law) -> bytes:
    """Return the CAN frame that the board makes, with no guard against the special frames."""
    p, v, kp, kd, t = law
    return (
        _code(p + _P, 2 * _P, 0xFFFF) << 48
        | _code(v + _V, 2 * _V, 0xFFF) << 36
        | _code(kp, KP_RANGE, 0xFFF) << 24
        | _code(kd, KD_RANGE, 0xFFF) << 12
        | _code(t + _T, 2 * _T, 0xFFF)
    ).to_bytes(8)


def _code(above_lowest: float, span: float, top: int) -> int:
    """NaN becomes the bottom of the range, as it does through C's fmaxf."""
    if above_lowest >= span:
        return top
    return int(above_lowest * top / span) if above_lowest > 0 else 0


def reply_frame(fields: Iterable[float]) -> bytes:
    """Return a reply as it is on the wire, from its positions, velocities and flags."""
    body = _REPLY.pack(*fields)
    checksum: int = functools.reduce(operator.xor, _WORDS.unpack(body))
    return _swapped(body + checksum.to_bytes(4, "little")).ljust(TRANSFER_SIZE, b"\0")


def _swapped(data: bytes) -> bytes:
    words = array.array("H", data)
    words.byteswap()
    return words.tobytes()
