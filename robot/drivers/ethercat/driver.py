"""The driver of a chain of Cheetah 3's TI boards, one for each leg, on EtherCAT."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from cheetah.jit import Array, Integers, Record, kernel, shape, stage
from robot.drivers.base import MotorDriver
from robot.drivers.ethercat.codec import COMMAND, DATA, TARGETS, word_index
from robot.drivers.ethercat.port import Chain
from robot.drivers.joint_map import BusJoints, Ranges, TableDriver, check_ids
from robot.drivers.joint_table import POSITION, TIME, TORQUE, VELOCITY, JointTable
from robot.rig.format import Device, JointWiring

_RANGES = (12.5, 200.0, 1e4, 1e3)  # the boards state none, so these are only beyond all use
_READ = "q", "dq", "tau", "loop_count_ti"
_Q, _DQ, _TAU, _LOOPS = range(4)
_FROZEN = 0.01  # [s] of cycles in which a board's loop has not run
_LAST_CYCLES = 3  # that disable, in case one is lost


class _Inputs(Record):
    """Arrays but `words` have a column for each joint."""

    words: NDArray[np.uint32] = shape(DATA.itemsize)  # the images of four slaves
    places: Integers = shape(4, 12)  # of _READ, among the words
    loops: Integers = shape(12)  # the last count of its board's loop
    stalls: Array = shape(12)  # [s] of cycles in which that has not moved
    longest_stall: float  # [s]


class EthercatDriver(TableDriver):
    """A joint's ID is 3 × slave + joint + 1. The boards' Cartesian loop is left at zero gain."""

    class Options(MotorDriver.Options):
        timeout: float = Field(0.002, ge=1e-4, le=1)  # [s] for a frame to come back
        max_torque: float = Field(208.5, gt=0, le=1e4)  # [N·m] at which the boards cut the sum

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        check_ids(joints, 12, "3 × slave + joint + 1, each counted from 0")
        self._map = BusJoints(joints, [Ranges(*_RANGES, self.options.max_torque)] * len(joints))
        places = [divmod(joint.id - 1, 3) for joint in joints.values()]
        self._slave_of = [slave for slave, _ in places]
        self._count = max(places)[0] + 1
        self._targets = np.array([[word_index(COMMAND, f, *at) for at in places] for f in TARGETS])
        self._heard = _Inputs()
        for column, (slave, joint) in enumerate(places):
            entries = zip(_READ, (joint, joint, joint, 0), strict=True)
            self._heard.places[:, column] = [word_index(DATA, f, slave, i) for f, i in entries]
        command = np.zeros(self._count, COMMAND)
        command["max_torque"] = self.options.max_torque
        self._words = command.view("<f4")
        self._enable = command["enable"]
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
        fault = self._map.fit(targets if self.is_enabled else self._map.neutral)
        images = self._exchange()
        self._is_whole = images is not None
        if images is not None:
            self._read(b"".join(images), now)
        self.readings, self.torque = self._map.read(self._board_fault() or fault)

    def close(self) -> None:
        if self.port is not None:
            self.is_enabled = False
            self._map.fit(self._map.neutral)
            for _ in range(_LAST_CYCLES):
                self._exchange()
                time.sleep(self.period)
            self.port.close()
            self.port = None
            self._chain = None

    def _exchange(self) -> list[bytes] | None:
        self._words[self._targets] = self._map.motor_targets
        self._enable[:] = self.is_enabled
        self.outputs = outputs = self._words.tobytes()
        if self._chain:
            self._chain.may_recover = not self.is_enabled
        size = COMMAND.itemsize
        try:
            return self.port.exchange([outputs[i : i + size] for i in range(0, len(outputs), size)])
        except OSError:
            return None

    def _read(self, inputs: bytes, now: float) -> None:
        if len(inputs) == len(self.inputs):
            self._heard.raw[: len(inputs)] = inputs
            if _read_inputs(self._heard, now, self.period, self._map.table):
                self.good += 1
                self.inputs = inputs
                return
        self.bad += 1

    def _board_fault(self) -> str:
        if self._chain and self._chain.trouble:
            slave, state = self._chain.trouble
            joint = self._map.names[self._slave_of.index(slave) if slave in self._slave_of else 0]
            return f"{joint}: EtherCAT slave {slave} has left OP, and is {state}"
        if self._heard.longest_stall > _FROZEN:
            joint = self._map.names[self._heard.stalls.argmax()]
            return f"{joint}: the loop counter of its board has stopped"
        return ""


@stage
def _read_inputs(inputs: _Inputs, now: float, period: float, table: JointTable) -> bool:
    """Return whether every number is finite. If not, none is taken."""
    for j in range(table.count):
        for field in (_Q, _DQ, _TAU):
            if not math.isfinite(_number(inputs, field, j)):
                return False
    heard = table.motor_readings
    inputs.longest_stall = 0.0
    for j in range(table.count):
        heard[POSITION, j] = _number(inputs, _Q, j)
        heard[VELOCITY, j] = _number(inputs, _DQ, j)
        heard[TORQUE, j] = _number(inputs, _TAU, j)
        loops = np.int64(inputs.words[inputs.places[_LOOPS, j]])
        if loops == inputs.loops[j]:
            inputs.stalls[j] += period
        else:
            heard[TIME, j] = now
            inputs.loops[j] = loops
            inputs.stalls[j] = 0.0
        inputs.longest_stall = max(inputs.longest_stall, inputs.stalls[j])
    return True


@kernel
def _number(inputs: _Inputs, field: int, j: int) -> float:
    return np.float64(np.uint32(inputs.words[inputs.places[field, j]]).view(np.float32))
