"""KinWBC: joint angles and rates that carry out the tasks, by priority."""

from functools import partial

from cheetah.jit import Array, Record, shape, stage, vec, vec18
from cheetah.model.kinematics import LegFrames
from cheetah.wbc.stack import Hierarchy, TaskStack, add_level, begin

_CUTOFF = 1e-3  # singular values of J N below this are dropped


class JointTargets(Record):
    """KinWBC's result."""

    q_des: Array = shape(4, 3)  # [rad]
    qd_des: Array = shape(4, 3)  # [rad/s]


class KinWBC:
    """Δq_i = Δq_{i−1} + (J_i N_{i−1})⁺ (e_i − J_i Δq_{i−1}), and likewise for the rates.

    `solve` fills `result`, for what `frames` and `stack` then hold.
    """

    def __init__(self, frames: LegFrames, stack: TaskStack) -> None:
        self.result = JointTargets()
        self.solve = partial(_solve, frames, stack, Hierarchy(), self.result)


@stage
def _solve(frames: LegFrames, stack: TaskStack, h: Hierarchy, result: JointTargets) -> None:
    begin(h)
    row = 0
    while row < stack.count:
        size = stack.level_size[row]
        if stack.active[row]:
            for i in range(size):
                h.basis[h.rank + i] = vec18(stack.jacobian[row + i])
                h.targets[i, 0] = stack.error[row + i]
                h.targets[i, 1] = stack.velocity[row + i]
            add_level(h, size, _CUTOFF)
        row += size
    for leg in range(4):
        result.q_des[leg] = frames.q[leg] + vec(h.x[0, 6 + 3 * leg :])
        result.qd_des[leg] = vec(h.x[1, 6 + 3 * leg :])
