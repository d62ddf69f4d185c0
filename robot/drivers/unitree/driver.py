"""The driver of a Go2: its motors, IMU, foot pads, battery and remote."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from cheetah.files.schema import FileModel
from robot.drivers.base import Array, ImuDriver, RadioDriver
from robot.drivers.joint_map import BusJoints, Ranges, TableDriver, check_ids
from robot.drivers.joint_table import KD
from robot.drivers.unitree import codec
from robot.drivers.unitree.handover import Handover, RefusedError, Steps
from robot.drivers.unitree.health import Health
from robot.drivers.unitree.motors import Motors, read_motors, write_motors
from robot.drivers.unitree.port import COMMANDS, STATES, find_adapter, join_domain
from robot.drivers.unitree.rates import learn_rates, make_rate_scale
from robot.drivers.unitree.remote import RemoteKeys
from robot.rig.format import Device, JointWiring

_RANGES = Ranges(position=10.0, velocity=200.0, kp=5000.0, kd=100.0, torque=400.0)
_DAMPING = 3.0  # [N·m·s/rad] as in Unitree's examples, unless the watchdog gives its own
_LAST_COMMANDS = 10  # of damping, in case some are lost
_FOLDED = -2.3  # [rad] of a knee's motor: lying is about −2.65, and standing −1.3
_STILL = 0.5  # [rad/s]
_OVERTURNED = 0.5  # the cosine of the trunk's tilt


class UnitreeDriver(TableDriver, ImuDriver, RadioDriver):
    """It only listens until it is enabled. Its last command is always damping, which holds."""

    class Options(FileModel):
        domain: int = Field(0, ge=0, le=232)
        motion_switcher: bool = True  # false for a simulator that has no built-in controller

    mapping = RemoteKeys
    how_to_enable = "press L1 and R1 together on the remote"
    has_motors = False

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        check_ids(joints, codec.MOTORS, "the motor's place in a command")
        self.adapter = ""  # that it has opened
        self.state: codec.LowState | None = None  # the latest
        self._map = BusJoints(joints, [_RANGES] * len(joints))
        self._codec = codec.Codec()
        self._motors = Motors()
        self._motors.slot[: len(joints)] = [joint.id - 1 for joint in joints.values()]
        self._motors.lost[:] = math.inf
        self._rates = make_rate_scale()
        self._health = Health()
        self._holding: Steps[None] | None = None
        self._owed = 0  # commands of damping
        self._command_fault = ""

    @property
    def address(self) -> object:
        return self.device.port, self.options.domain

    def open(self) -> None:
        if self.port is None:
            self.adapter = find_adapter(self.device.port)
            self.port = join_domain(self.adapter, self.options.domain)
        self.handover = Handover(self.port, self._is_down, self.notices.append)

    def step(self, now: float) -> None:
        targets, enable = self.commands
        for payload in self.port.take(STATES):
            self._take(payload, now)
        self.handover.listen(now)
        self._follow(enable)
        self.is_enabled = self.has_motors = self.handover.has_motors
        self._command_fault = ""
        if self.has_motors:
            self._owed = _LAST_COMMANDS
            self._send(targets)
        elif self._owed:
            self._damp()

    def close(self) -> None:
        if self.port is not None:
            while self._owed:
                self._damp()
                time.sleep(self.period)
            self.port.close()
            self.port = None
            self.is_enabled = self.has_motors = False

    def damp_abandoned(self) -> None:
        self.open()
        self._owed = _LAST_COMMANDS
        self.close()

    def _follow(self, enable: bool) -> None:
        """Take the motors over or let them go. After a refusal, it must be disabled first."""
        if not enable:
            if self._holding:
                self._holding.close()
            self._holding = None
            self.refusal = ""
        elif not self.refusal:
            self._holding = self._holding or self.handover.hold(self.options.motion_switcher)
            try:
                next(self._holding)
            except RefusedError as error:
                self.refusal = str(error)

    def _damp(self) -> None:
        targets = self._map.neutral.copy()
        targets[KD] = _DAMPING if self.damping is None else self.damping
        self._owed -= 1
        self._send(targets)

    def _send(self, targets: Array) -> None:
        self._command_fault = self._map.fit(targets)
        write_motors(self._map.table, self._motors, self._rates, self._codec.wire)
        self.port.write(COMMANDS, self._codec.command())

    def _take(self, payload: bytes, now: float) -> None:
        if (state := self._codec.read_state(payload)) is None:
            self.bad += 1
            return
        if state.tick and self.state and state.tick == self.state.tick:
            return
        self.good += 1
        self.state = state
        health = self._health
        health.take(state, now, self.has_motors)
        self.sample = health.sample
        self.frame = health.frame
        self.foot_force = np.array(state.foot_force, float)
        self.battery_charge = state.charge or None
        self.battery_voltage = state.voltage if 0 < state.voltage < math.inf else 0.0
        wire = self._codec.wire
        if state.tick:
            learn_rates(wire, state.tick / 1000, self._rates)
        fault = health.fault or self._command_fault
        if (joint := read_motors(wire, self._rates, now, self._motors, self._map.table)) >= 0:
            flags = int(wire.motors[codec.ERRORS, self._motors.slot[joint]])
            fault = f"{self._map.names[joint]}: error flags {flags:#x}"
        self.readings, self.torque = self._map.read(fault)

    def _is_down(self) -> bool:
        """Return whether it is still, and on its belly, side or back: it has nowhere to drop."""
        if self.state is None:
            return False
        motors = self._codec.wire.motors
        _, x, y, _ = self.state.imu[:4]
        is_overturned = 1 - 2 * (x * x + y * y) < _OVERTURNED
        is_folded = motors[codec.ANGLE, 2::3].max() < _FOLDED
        return bool((is_folded or is_overturned) and np.abs(motors[codec.RATE]).max() < _STILL)
