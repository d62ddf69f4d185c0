"""Cheetah 3's leg boards, as their process data shows them."""

import math
import struct
from collections.abc import Container, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Mat3, Record, Vec3, from_rows, kernel, shape, stage, vec, vec3
from sim.emulators.bus import Bus, Shaft

OUTPUT_SIZE = 144  # [bytes]
INPUT_SIZE = 96  # [bytes]
# Where each triple begins among the outputs' words, and the single words:
_P_DES, _V_DES, _KP_FOOT, _KD_FOOT = range(0, 12, 3)
_ENABLE = 12
_ZERO_JOINTS = 13
_FORCE_FF = 14
_TAU_FF = 17
_Q_DES, _QD_DES, _KP, _KD, _MAX_TORQUE = range(23, 36, 3)
_FOOT, _VELOCITY, _FORCE, _Q, _QD, _TAU, _TAU_DES = range(7)  # the inputs' triples
_COUNTERS = struct.Struct("<3I")
_LAWS = struct.Struct("5d")
# [m] the links, which are built into the firmware:
_A = 0.045
_B = 0.342
_C = 0.345


class _Firmware(Record):
    outputs: NDArray[np.uint32] = shape(OUTPUT_SIZE // 4)  # as they are on the wire
    inputs: NDArray[np.float32] = shape(7, 3)  # likewise, up to the counters
    side: int
    q: Array = shape(3)  # [rad]
    qd: Array = shape(3)  # [rad/s]
    laws: Array = shape(3, 5)  # of each shaft


class TiBoard:
    """One leg. Nobody has confirmed that it has a watchdog, so here it keeps its last command."""

    def __init__(self, side: int) -> None:
        """`side` is −1 for a right leg, and 1 for a left one."""
        self.shafts = (Shaft(), Shaft(), Shaft())
        self.tripped = False  # a fault of its own keeps it out of OP
        self._firmware = firmware = _Firmware()
        firmware.side = side
        self._words = firmware.outputs.data
        self._outputs = self._words.cast("B")
        self._q = firmware.q
        self._qd = firmware.qd
        self._laws = firmware.laws.data
        self._loops = 0
        self._frames = 0
        self._microseconds = 0
        self._iterate()

    def advance(self, now: float) -> None:
        """Read the encoders, and run the control loop once."""
        for j, shaft in enumerate(self.shafts):
            if shaft.plugged:
                self._q[j] = shaft.angle - shaft.zero
                self._qd[j] = shaft.speed
        self._loops = self._loops + 1
        self._microseconds = round(now * 1e6)
        if self.tripped:
            self.drop_outputs()
        self._iterate()

    def write(self, outputs: bytes) -> None:
        """Take a command."""
        self._outputs[:] = outputs
        self._frames = self._frames + 1
        if self._words[_ZERO_JOINTS] == 1:
            for shaft in self.shafts:
                shaft.zero = shaft.angle
        self._iterate()

    def drop_outputs(self) -> None:
        """Forget the command, as on leaving OP."""
        self._outputs[:] = bytes(OUTPUT_SIZE)
        self._iterate()

    def read(self) -> bytes:
        """Return the inputs."""
        counters = self._loops % 2**32, self._frames % 2**32, self._microseconds % 2**32
        return self._firmware.inputs.tobytes() + _COUNTERS.pack(*counters)

    def _iterate(self) -> None:
        abad, hip, knee = self.shafts
        abad.enabled = hip.enabled = knee.enabled = _control_loop(self._firmware)
        abad.command, hip.command, knee.command = _LAWS.iter_unpack(self._laws)


class TiChain(Bus):
    """It is also an EthercatPort. A motor's ID is 3 × slave + joint + 1."""

    def __init__(self, ids: Iterable[int] = range(1, 13)) -> None:
        ids = list(ids)
        self.boards = [TiBoard(1 if slave % 2 else -1) for slave in range((max(ids) + 2) // 3)]
        super().__init__({i: self.boards[(i - 1) // 3].shafts[(i - 1) % 3] for i in ids})
        self.struck_by = {"motor_fault": [i for i in ids if i <= 3]}

    def advance(self, now: float, faults: Container[str]) -> None:
        """Run every board's loop once."""
        super().advance(now, faults)
        self.boards[0].tripped = "motor_fault" in faults
        for board in self.boards:
            board.advance(now)

    def exchange(self, outputs: Sequence[bytes], /) -> list[bytes] | None:
        """Run one cycle. Return each slave's inputs, or None if the working counter was low."""
        self.received += 1
        inputs = [board.read() for board in self.boards]
        for board, command in zip(self.boards, outputs, strict=False):
            if not board.tripped:
                board.write(command)
        whole = len(outputs) <= len(inputs) and not self.boards[0].tripped
        return inputs if whole and not (self.silent or self.corrupt) else None


@stage
def _control_loop(board: _Firmware) -> bool:
    """Fill `laws` and `inputs`, and return whether the motors are on."""
    foot, J = _kinematics(board.side, vec(board.q))
    velocity = J @ board.qd
    limit = _number(board, _MAX_TORQUE)
    active = board.outputs[_ENABLE] == 1 and limit > 1e-9
    spring = _triple(board, _KP_FOOT) * (_triple(board, _P_DES) - foot)
    damper = _triple(board, _KD_FOOT) * (_triple(board, _V_DES) - velocity)
    force = spring + damper + _triple(board, _FORCE_FF)
    push = force @ J + _triple(board, _TAU_FF)
    for j in range(3):
        q_des = _number(board, _Q_DES + j)
        qd_des = _number(board, _QD_DES + j)
        kp = _number(board, _KP + j)
        kd = _number(board, _KD + j)
        wanted = kp * (q_des - board.q[j]) + kd * (qd_des - board.qd[j]) + push[j]
        # Scaling the law clamps its torque, and leaves the physics its damping.
        share = limit / abs(wanted) if abs(wanted) > limit else 1.0
        for part, value in enumerate((q_des, qd_des, share * kp, share * kd, share * push[j])):
            board.laws[j, part] = value if active else 0.0
        board.inputs[_FOOT, j] = foot[j]
        board.inputs[_VELOCITY, j] = velocity[j]
        board.inputs[_FORCE, j] = force[j] if active else 0.0
        board.inputs[_Q, j] = board.q[j]
        board.inputs[_QD, j] = board.qd[j]
        board.inputs[_TAU_DES, j] = share * wanted if active else 0.0
    return bool(active)


@kernel
def _number(board: _Firmware, word: int) -> float:
    return np.float64(np.uint32(board.outputs[word]).view(np.float32))


@kernel
def _triple(board: _Firmware, word: int) -> Vec3:
    return vec3(_number(board, word), _number(board, word + 1), _number(board, word + 2))


@kernel
def _kinematics(side: int, q: Vec3) -> tuple[Vec3, Mat3]:
    """Return the foot's position [m] in the hip frame, and its Jacobian."""
    sin = math.sin(q[0])
    cos = math.cos(q[0])
    shin_x = _C * math.sin(q[1] + q[2])
    shin_r = _C * math.cos(q[1] + q[2])
    x = _B * math.sin(q[1]) + shin_x
    r = _B * math.cos(q[1]) + shin_r
    y = side * _A * cos + r * sin
    z = side * _A * sin - r * cos
    return vec3(x, y, z), from_rows(
        vec3(0.0, r, shin_r), vec3(-z, -x * sin, -shin_x * sin), vec3(y, x * cos, shin_x * cos)
    )
