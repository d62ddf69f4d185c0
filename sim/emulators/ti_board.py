"""Cheetah 3's leg boards, as their process data shows them."""

import array
import math
import struct
from collections.abc import Container, Iterable, Sequence

from sim.emulators.bus import LIMP, Bus, Shaft

_OUTPUTS = struct.Struct("<12f2I22f")
OUTPUT_SIZE = _OUTPUTS.size  # [bytes]
INPUT_SIZE = 96  # [bytes]
# [m] the links, which are built into the firmware:
_A = 0.045
_B = 0.342
_C = 0.345

_Triple = Sequence[float]


class TiBoard:
    """One leg. Nobody has confirmed that it has a watchdog, so here it keeps its last command."""

    def __init__(self, side: int) -> None:
        """`side` is −1 for a right leg, and 1 for a left one."""
        self.shafts = (Shaft(), Shaft(), Shaft())
        self._side = side
        self.tripped = False  # a fault of its own keeps it out of OP
        self._outputs = _OUTPUTS.unpack(bytes(OUTPUT_SIZE))
        self._q = [0.0] * 3
        self._qd = [0.0] * 3
        self._loops = 0
        self._frames = 0
        self._microseconds = 0
        self._pose = _kinematics(side, self._q)
        self._iterate()

    def advance(self, now: float) -> None:
        """Read the encoders, and run the control loop once."""
        for j, shaft in enumerate(self.shafts):
            if shaft.plugged:
                self._q[j] = shaft.angle - shaft.zero
                self._qd[j] = shaft.speed
        self._loops = self._loops + 1
        self._microseconds = round(now * 1e6)
        self._pose = _kinematics(self._side, self._q)
        if self.tripped:
            self.drop_outputs()
        self._iterate()

    def write(self, outputs: bytes) -> None:
        """Take a command."""
        self._outputs = _OUTPUTS.unpack(outputs)
        self._frames = self._frames + 1
        if self._outputs[13] == 1:
            for shaft in self.shafts:
                shaft.zero = shaft.angle
        self._iterate()

    def drop_outputs(self) -> None:
        """Forget the command, as on leaving OP."""
        self._outputs = _OUTPUTS.unpack(bytes(OUTPUT_SIZE))
        self._iterate()

    def read(self) -> bytes:
        """Return the inputs."""
        counters = self._loops % 2**32, self._frames % 2**32, self._microseconds % 2**32
        return array.array("f", self._inputs).tobytes() + struct.pack("<3I", *counters)

    def _iterate(self) -> None:
        out = self._outputs
        q = self._q
        qd = self._qd
        foot, J = self._pose
        velocity = [row[0] * qd[0] + row[1] * qd[1] + row[2] * qd[2] for row in J]
        force = [0.0] * 3
        torque = [0.0] * 3
        limit = out[35]
        active = out[12] == 1 and limit > 1e-9
        for i in range(3 * active):
            spring = out[6 + i] * (out[i] - foot[i])
            damper = out[9 + i] * (out[3 + i] - velocity[i])
            force[i] = spring + damper + out[14 + i]
        for j, shaft in enumerate(self.shafts):
            shaft.enabled = active
            shaft.command = LIMP
            if active:
                q_des, qd_des, kp, kd = out[23 + j : 35 : 3]
                push = J[0][j] * force[0] + J[1][j] * force[1] + J[2][j] * force[2] + out[17 + j]
                wanted = kp * (q_des - q[j]) + kd * (qd_des - qd[j]) + push
                # Scaling the law clamps its torque, and leaves the physics its damping.
                share = limit / abs(wanted) if abs(wanted) > limit else 1.0
                shaft.command = q_des, qd_des, share * kp, share * kd, share * push
                torque[j] = share * wanted
        self._inputs = [*foot, *velocity, *force, *q, *qd, 0.0, 0.0, 0.0, *torque]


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


def _kinematics(side: int, q: _Triple) -> tuple[_Triple, tuple[_Triple, _Triple, _Triple]]:
    """Return the foot's position [m] in the hip frame, and its Jacobian."""
    sin = math.sin(q[0])
    cos = math.cos(q[0])
    shin_x = _C * math.sin(q[1] + q[2])
    shin_r = _C * math.cos(q[1] + q[2])
    x = _B * math.sin(q[1]) + shin_x
    r = _B * math.cos(q[1]) + shin_r
    y = side * _A * cos + r * sin
    z = side * _A * sin - r * cos
    return (x, y, z), ((0.0, r, shin_r), (-z, -x * sin, -shin_x * sin), (y, x * cos, shin_x * cos))
