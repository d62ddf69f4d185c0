"""The trace: one row per tick, handed on in blocks so that memory stays flat."""

from collections.abc import Callable

import numpy as np

from cheetah.jit import Array, Record, shape, stage, vec
from cheetah.math.rotations import rotation_from_quat, rpy_from_rotation
from cheetah.records import Report
from robot.process.interrupts import uninterrupted
from sim.physics.base import Truth

_TRUNK = ["x", "y", "z", "roll", "pitch", "yaw", "vx", "vy", "vz", "wx", "wy", "wz"]
COLUMNS = [
    "t",
    *_TRUNK,
    *(f"est_{name}" for name in _TRUNK),
    "control_mode",
    "estop",
    *(f"{name}{joint}" for name in ("q", "qd", "tau") for joint in range(12)),
    *(f"contact{leg}" for leg in range(4)),
    "trunk_contact",
    "self_contact",
    "motor_temperature",
]
ROW = np.dtype([(name, float) for name in COLUMNS])
_X, _EST_X, _MODE, _Q, _QD, _TAU, _CONTACT = map(
    COLUMNS.index, ["x", "est_x", "control_mode", "q0", "qd0", "tau0", "contact0"]
)
_BLOCK = 500

Rows = np.ndarray[tuple[int], np.dtype[np.void]]  # of dtype ROW: rows["vx"] is a column


class _Block(Record):
    count: int
    rows: Array = shape(_BLOCK, len(COLUMNS))


class TraceRecorder:
    """Gathers rows, and passes each full block to every one of `sinks`."""

    def __init__(self) -> None:
        self.sinks: list[Callable[[Rows], object]] = []
        self._block = _Block()

    def begin_row(self, time: float, truth: Truth, report: Report) -> None:
        """Note the state at a tick, and clear the contacts for the steps that follow it."""
        _begin_row(time, truth, report, self._block)

    def end_row(self, truth: Truth, stopped: bool) -> None:
        """Note what happened until the next tick."""
        if _end_row(truth, stopped, self._block):
            self.flush()

    def flush(self) -> None:
        """Pass on the rows so far."""
        with uninterrupted():
            rows = self._block.rows[: self._block.count].view(ROW)[:, 0]
            self._block.count = 0
            for sink in self.sinks if len(rows) else ():
                sink(rows)


@stage
def _begin_row(time: float, truth: Truth, report: Report, block: _Block) -> None:
    row = block.rows[block.count]
    R = rotation_from_quat(truth.quat)
    row[0] = time
    row[_MODE] = report.control_mode
    row[_X:] = vec(truth.position)
    row[_X + 3 :] = rpy_from_rotation(R)
    row[_X + 6 :] = vec(truth.v_world)
    row[_X + 9 :] = R @ truth.omega_body
    row[_EST_X:] = vec(report.position)
    row[_EST_X + 3 :] = vec(report.rpy)
    row[_EST_X + 6 :] = vec(report.v_world)
    row[_EST_X + 9 :] = vec(report.omega_world)
    truth.trunk_touched = False
    truth.self_touched = False
    for leg in range(4):
        row[_Q + 3 * leg :] = vec(truth.q[leg])
        row[_QD + 3 * leg :] = vec(truth.qd[leg])
        truth.foot_touched[leg] = 0


@stage
def _end_row(truth: Truth, stopped: bool, block: _Block) -> bool:
    row = block.rows[block.count]
    row[_MODE + 1] = stopped
    row[_CONTACT + 4] = truth.trunk_touched
    row[_CONTACT + 5] = truth.self_touched
    hottest = -np.inf
    for leg in range(4):
        row[_TAU + 3 * leg :] = vec(truth.tau[leg])
        row[_CONTACT + leg] = truth.foot_touched[leg]
        for j in range(3):
            hottest = max(hottest, truth.motor_temperature[leg, j])
    row[_CONTACT + 6] = hottest
    block.count += 1
    return block.count == _BLOCK
