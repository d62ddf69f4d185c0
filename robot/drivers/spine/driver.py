"""The driver of one SPIne board: two legs of a Mini Cheetah, on SPI."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from cheetah.jit import Integers, Record, shape, stage
from robot.drivers.base import Array, MotorDriver
from robot.drivers.joint_map import BusJoints, Ranges, TableDriver, check_ids
from robot.drivers.joint_table import POSITION, TAU_FF, TIME, VELOCITY, JointTable
from robot.drivers.spine.codec import (
    CORRUPT,
    ESTOP,
    FRAME_SIZE,
    VALID,
    Transfer,
    decode_reply,
    encode_command,
    wire_index,
)
from robot.drivers.spine.port import open_spi
from robot.rig.format import Device, JointWiring

# Fixed in the board's firmware, where positions reach 12.5. It would make a special CAN frame of a
# command with every field at its top, so they stop short of that.
_RANGES = Ranges(12.499, 65.0, 500.0, 5.0, 18.0)
# The enable flag on successive steps, with a neutral command. The board acts on its edges, and each
# level lasts two steps in case one is lost. It rises three times, as on the original robot.
_ENABLING = (1, 1, 0, 0, 1, 1, 0, 0, 1)
_DISABLING = (1, 1, 0, 0)  # neutral first, or a motor keeps its gains until it is enabled again
_REPLY_AGE = 2  # transfers
_MOVING = 1.0  # [rad/s] at which a motor's position changes by several counts in every step
# Past a soft stop the board replaces a motor's gains with its own, whatever it is sent.
_SOFT_STOPS = (1.5, 5.0, np.inf)  # ± [rad] at the ab/ad, hip and knee motors
_SOFT_KP = 100.0  # [N·m/rad]
_SOFT_KD = 0.4  # [N·m·s/rad]
_FORESIGHT = 6  # periods from a motor's reading until the board can have switched it off


class _Columns(Record):
    of_joint: Integers = shape(6)  # where each joint's motor stands in a frame


class SpineDriver(TableDriver):
    """IDs 1 to 3 are the ab/ad, hip and knee of slot 0, and 4 to 6 those of slot 1."""

    class Options(MotorDriver.Options):
        speed: int = Field(6_000_000, ge=100_000, le=50_000_000)  # [Hz] of the clock
        timeout: float = Field(0.005, gt=0, le=1)  # [s] for an emulated board's reply

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        check_ids(joints, 6, "a SPIne board has two legs of three")
        self._map = BusJoints(joints, [_RANGES] * len(joints), np.float32)
        columns = _Columns()
        columns.of_joint[: len(joints)] = [wire_index(joint.id) for joint in joints.values()]
        self.frames = Transfer()
        self._write_command = partial(_write_command, self.table, columns, self.frames)
        self._read_reply = partial(_read_reply, self.frames, columns, self.table)
        self._command = self.frames.command.data.cast("B")
        self._reply = self.frames.reply.data.cast("B")
        self._stops = np.array([_SOFT_STOPS[(joint.id - 1) % 3] for joint in joints.values()])
        self._belts = np.array([joint.belt for joint in joints.values()])
        self._at_stop = ""  # a fault, while a soft stop would pass `ceiling`
        self._is_estopped = False
        self._enable = False
        self._sequence: Iterator[int] = iter(())
        self.flags = self.frames.flags  # of the last reply
        self._flags = self.flags.data  # which is quicker to read

    def open(self) -> None:
        if self.port is None:
            self.port = open_spi(self.device.port, self.options.speed, self.options.timeout)
        self._send_neutral((0,) * _REPLY_AGE)  # the replies to these date from an earlier run

    def step(self, now: float) -> None:
        targets, enable = self.commands
        if enable and self._at_stop:  # only switching off ends a soft stop, and it cannot wait
            enable = False
            self._enable = False
            self._sequence = iter(())
        if enable != self._enable:
            self._enable = enable
            self._sequence = iter(_ENABLING if enable else _DISABLING)
        flag = next(self._sequence, None)
        self.is_enabled = enable and flag is None
        fault = self._map.fit(targets if self.is_enabled else self._map.neutral)
        frame = self._transfer(int(enable) if flag is None else flag)
        if len(frame) == FRAME_SIZE:
            self._reply[:] = frame
            self._take_reply(now)
        else:
            self.bad += any(frame)
        if self._is_estopped:
            fault = f"{self._map.names[0]}: the e-stop of its SPIne board is pressed"
        self.readings = self._map.read(fault or self._at_stop)[0]

    def close(self) -> None:
        if self.port is not None:
            self._send_neutral(_DISABLING if self.frames.sent_flag else (0, 0))
            self.port.close()
            self.port = None
            self.is_enabled = False

    def _take_reply(self, now: float) -> None:
        outcome = self._read_reply(now)
        if outcome == VALID:
            self.good += 1
            self._is_estopped = self._flags[0] == ESTOP == self._flags[1]
            if self.ceiling is not None:
                self._at_stop = self._soft_stop(self.ceiling)
        elif outcome == CORRUPT:
            self.bad += 1

    def _soft_stop(self, ceiling: Array) -> str:
        """Name a joint that the board is about to push back with more than `ceiling`, if any."""
        position = self._map.motor_readings[POSITION]
        velocity = self._map.motor_readings[VELOCITY]
        ahead = position + velocity * _FORESIGHT * self.period
        beyond = np.maximum(np.abs(position), np.abs(ahead)) - self._stops
        if beyond.max() < 0:
            return ""
        push = (_SOFT_KP * beyond + _SOFT_KD * np.abs(velocity)) / self._belts
        too_hard = (beyond >= 0) & (push + np.abs(self._map.targets[TAU_FF]) > ceiling)
        if not too_hard.any():
            return ""
        name = self._map.names[too_hard.argmax()]
        return f"{name}: its SPIne board's soft stop would pass the torque limit. Move it back"

    def _send_neutral(self, flags: tuple[int, ...]) -> None:
        self._map.fit(self._map.neutral)
        for flag in flags:
            self._transfer(flag)
            time.sleep(self.period)

    def _transfer(self, flag: int) -> bytes:
        self._write_command(flag)
        try:
            return bytes(self.port.xfer2(self._command.tobytes()))
        except OSError:
            return b""


@stage
def _write_command(table: JointTable, columns: _Columns, frames: Transfer, flag: int) -> None:
    for j in range(table.count):
        for row in range(5):
            frames.targets[row, columns.of_joint[j]] = table.motor_targets[row, j]
    encode_command(frames, flag, flag)


@stage
def _read_reply(frames: Transfer, columns: _Columns, table: JointTable, now: float) -> int:
    outcome = decode_reply(frames)
    if outcome != VALID:
        return outcome
    heard = table.motor_readings
    for j in range(table.count):
        position = frames.position[columns.of_joint[j]]
        velocity = frames.velocity[columns.of_joint[j]]
        # The board repeats a silent motor's last words. No motor can say exactly 0, which is what
        # the board starts with, nor turn fast and stay where it was.
        is_new = position != heard[POSITION, j] or abs(velocity) < _MOVING
        if is_new and (position != 0 or velocity != 0):
            heard[TIME, j] = now
        heard[POSITION, j] = position
        heard[VELOCITY, j] = velocity
    return outcome
