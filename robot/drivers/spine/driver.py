"""The driver of one SPIne board: two legs of a Mini Cheetah, on SPI."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from pydantic import Field

from robot.drivers.base import Array, MotorDriver, MotorReadings
from robot.drivers.joint_map import JointMap, Ranges, check_ids
from robot.drivers.spine import codec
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


class SpineDriver(MotorDriver):
    """IDs 1 to 3 are the ab/ad, hip and knee of slot 0, and 4 to 6 those of slot 1."""

    class Options(MotorDriver.Options):
        speed: int = Field(6_000_000, ge=100_000, le=50_000_000)  # [Hz] of the clock
        timeout: float = Field(0.005, gt=0, le=1)  # [s] for an emulated board's reply

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        check_ids(joints, 6, "a SPIne board has two legs of three")
        self._map = JointMap(joints, [_RANGES] * len(joints), np.float32)
        self._places = np.array([codec.wire_index(joint.id) for joint in joints.values()])
        self._wire = np.zeros((5, 6), np.float32)
        self._stops = np.array([_SOFT_STOPS[(joint.id - 1) % 3] for joint in joints.values()])
        self._belts = np.array([joint.belt for joint in joints.values()])
        self._at_stop = ""  # a fault, while a soft stop would pass `ceiling`
        self._enable = False
        self._sequence: Iterator[int] = iter(())
        # The last command, in joint coordinates:
        self.sent = self._map.neutral
        self.sent_flag = 0
        self.flags: tuple[int, ...] = (0, 0)  # of the last reply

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
        targets, fault = self._map.checked(targets) if self.is_enabled else (self._map.neutral, "")
        frame = self._transfer(targets, int(enable) if flag is None else flag)
        times, q, qd, temperature, _ = self.readings
        if reply := codec.decode_reply(frame):
            self.good = self.good + 1
            self.flags = reply.flags
            position = reply.position[self._places]
            velocity = reply.velocity[self._places]
            last_q, (q, qd) = q, self._map.to_joint(position, velocity)
            # The board repeats a silent motor's last words. No motor can say exactly 0, which is
            # what the board starts with, nor turn fast and stay where it was.
            is_new = (q != last_q) | (np.abs(velocity) < _MOVING)
            times = np.where(is_new & np.logical_or(position, velocity), now, times)
            if self.ceiling is not None:
                self._at_stop = self._soft_stop(position, velocity, self.ceiling)
        elif not codec.is_silence(frame):
            self.bad += 1
        if self.flags == codec.ESTOP:
            fault = f"{self._map.names[0]}: the e-stop of its SPIne board is pressed"
        self.readings = MotorReadings(times, q, qd, temperature, fault or self._at_stop)

    def close(self) -> None:
        if self.port is not None:
            self._send_neutral(_DISABLING if self.sent_flag else (0, 0))
            self.port.close()
            self.port = None
            self.is_enabled = False

    def _soft_stop(self, position: Array, velocity: Array, ceiling: Array) -> str:
        """Name a joint that the board is about to push back with more than `ceiling`, if any."""
        ahead = position + velocity * _FORESIGHT * self.period
        beyond = np.maximum(np.abs(position), np.abs(ahead)) - self._stops
        if beyond.max() < 0:
            return ""
        push = (_SOFT_KP * beyond + _SOFT_KD * np.abs(velocity)) / self._belts
        too_hard = (beyond >= 0) & (push + np.abs(self.sent[4]) > ceiling)
        if not too_hard.any():
            return ""
        name = self._map.names[too_hard.argmax()]
        return f"{name}: its SPIne board's soft stop would pass the torque limit. Move it back"

    def _send_neutral(self, flags: tuple[int, ...]) -> None:
        for flag in flags:
            self._transfer(self._map.neutral, flag)
            time.sleep(self.period)

    def _transfer(self, targets: Array, flag: int) -> bytes:
        self.sent = targets
        self.sent_flag = flag
        self._wire[:, self._places] = self._map.to_motor(targets)
        try:
            return bytes(self.port.xfer2(list(codec.encode_command(self._wire, (flag, flag)))))
        except OSError:
            return b""
