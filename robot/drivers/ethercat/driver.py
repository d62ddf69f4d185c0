"""The driver of a chain of Cheetah 3's TI boards, one for each leg, on EtherCAT."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from robot.drivers.base import Array, MotorDriver, MotorReadings
from robot.drivers.ethercat.codec import COMMAND, DATA, TARGETS, word_index
from robot.drivers.ethercat.port import Chain
from robot.drivers.joint_map import JointMap, Ranges, check_ids
from robot.rig.format import Device, JointWiring

_RANGES = (12.5, 200.0, 1e4, 1e3)  # the boards state none, so these are only beyond all use
_STATES = "q", "dq", "tau"
_FROZEN = 0.01  # [s] of cycles in which a board's loop has not run
_LAST_CYCLES = 3  # that disable, in case one is lost


class EthercatDriver(MotorDriver):
    """A joint's ID is 3 × slave + joint + 1. The boards' Cartesian loop is left at zero gain."""

    class Options(MotorDriver.Options):
        timeout: float = Field(0.002, ge=1e-4, le=1)  # [s] for a frame to come back
        max_torque: float = Field(208.5, gt=0, le=1e4)  # [N·m] at which the boards cut the sum

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        check_ids(joints, 12, "3 × slave + joint + 1, each counted from 0")
        self._map = JointMap(joints, [Ranges(*_RANGES, self.options.max_torque)] * len(joints))
        places = [divmod(joint.id - 1, 3) for joint in joints.values()]
        self._slave_of = [slave for slave, _ in places]
        self._count = max(places)[0] + 1
        self._targets = np.array([[word_index(COMMAND, f, *at) for at in places] for f in TARGETS])
        self._states = np.array([[word_index(DATA, f, *at) for at in places] for f in _STATES])
        self._counters = np.array([word_index(DATA, "loop_count_ti", s) for s in self._slave_of])
        command = np.zeros(self._count, COMMAND)
        command["max_torque"] = self.options.max_torque
        self._words = command.view("<f4")
        self._enable = command["enable"]
        self._loops = np.zeros(len(joints), "<u4")
        self._stalls = np.zeros(len(joints))
        self._chain: Chain | None = None
        self._is_whole = True  # the last cycle reached every slave
        self.outputs = command.tobytes()  # the last images sent, and the last that came back
        self.inputs = bytes(self._count * DATA.itemsize)

    def open(self) -> None:
        if self.port is None:
            sizes = (COMMAND.itemsize, DATA.itemsize)
            timeout = self.options.timeout
            self.port = self._chain = Chain(self.device.port, self._count, sizes, timeout)

    def step(self, now: float) -> None:
        targets, enable = self.commands
        # A slave may be on its way back to OP, and must not find a live command when it arrives.
        self.is_enabled = enable and (self.is_enabled or self._is_whole)
        targets, fault = self._map.checked(targets) if self.is_enabled else (self._map.neutral, "")
        images = self._exchange(targets)
        self._is_whole = images is not None
        times, q, qd, temperature, _ = self.readings
        if images is not None:
            times, q, qd = self._read(b"".join(images), now)
        self.readings = MotorReadings(times, q, qd, temperature, self._board_fault() or fault)

    def close(self) -> None:
        if self.port is not None:
            self.is_enabled = False
            for _ in range(_LAST_CYCLES):
                self._exchange(self._map.neutral)
                time.sleep(self.period)
            self.port.close()
            self.port = None
            self._chain = None

    def _exchange(self, targets: Array) -> list[bytes] | None:
        self._words[self._targets] = self._map.to_motor(targets)
        self._enable[:] = self.is_enabled
        self.outputs = outputs = self._words.tobytes()
        if self._chain:
            self._chain.may_recover = not self.is_enabled
        size = COMMAND.itemsize
        try:
            return self.port.exchange([outputs[i : i + size] for i in range(0, len(outputs), size)])
        except OSError:
            return None

    def _read(self, inputs: bytes, now: float) -> tuple[Array, Array, Array]:
        old = self.readings
        state = (
            np.frombuffer(inputs, "<f4")[self._states] if len(inputs) == len(self.inputs) else None
        )
        if state is None or np.count_nonzero(np.isfinite(state)) < state.size:
            self.bad += 1
            return old.time, old.q, old.qd
        self.good = self.good + 1
        self.inputs = inputs
        self.torque = self._map.to_joint_torque(state[2])
        loops = np.frombuffer(inputs, "<u4")[self._counters]
        has_run = loops != self._loops
        self._loops = loops
        self._stalls = np.where(has_run, 0.0, self._stalls + self.period)
        return np.where(has_run, now, old.time), *self._map.to_joint(state[0], state[1])

    def _board_fault(self) -> str:
        if self._chain and self._chain.trouble:
            slave, state = self._chain.trouble
            joint = self._map.names[self._slave_of.index(slave) if slave in self._slave_of else 0]
            return f"{joint}: EtherCAT slave {slave} has left OP, and is {state}"
        if self._stalls[worst := self._stalls.argmax()] > _FROZEN:
            return f"{self._map.names[worst]}: the loop counter of its board has stopped"
        return ""
