"""Tasks for the whole-body controller. Each only fills its own rows of the stack."""

from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.jit import Array, Integers, Record, Vec3, cross, kernel, mat, shape, stage, vec
from cheetah.math.linalg import copy
from cheetah.math.rotations import heading_frame, rotation_log
from cheetah.wbc.stack import TaskStack

__all__ = ["Task"]


class Task:
    """A task of the whole-body controller. A subclass sets `size`, and fills the rows in `update`.

    Attributes:
        jacobian: J, from ν to the task's velocity, (size, 18).
        drift: J̇ν, (size,). It is zero unless set.
        error: The desired position less the actual one, (size,).
        velocity: The desired velocity, (size,).
        acceleration: The commanded acceleration, feed-forward plus feedback, (size,).
    """

    size = 3  # rows
    levels = 1  # the rows split into this many equal levels of priority

    def attach(self, stack: TaskStack, first: int) -> None:
        """Take the rows of `stack` from `first` on."""
        self.stack = stack
        self.first = first
        rows = slice(first, first + self.size)
        self.jacobian = stack.jacobian[rows]
        self.drift = stack.drift[rows]
        self.error = stack.error[rows]
        self.velocity = stack.velocity[rows]
        self.acceleration = stack.acceleration[rows]
        self.active = stack.active[rows]  # write 0 into it to switch the task off
        self.active[:] = 1
        stack.level_size[rows] = self.size // self.levels

    def update(self, model: FloatingBaseModel) -> None:
        """Fill the rows for the model's state."""
        raise NotImplementedError


class OrientationTarget(Record):
    """In the world frame."""

    rotation: Array = shape(3, 3)
    omega: Array = shape(3)  # [rad/s]
    alpha: Array = shape(3)  # [rad/s²]
    kp: Array = shape(3)  # [1/s²]
    kd: Array = shape(3)  # [1/s]


class PositionTarget(Record):
    """In the world frame."""

    position: Array = shape(3)  # [m]
    velocity: Array = shape(3)  # [m/s]
    acceleration: Array = shape(3)  # [m/s²]
    kp: Array = shape(3)  # [1/s²]
    kd: Array = shape(3)  # [1/s]


class FeetTarget(Record):
    """In the world frame."""

    swinging: Integers = shape(4)
    position: Array = shape(4, 3)  # [m]
    velocity: Array = shape(4, 3)  # [m/s]
    acceleration: Array = shape(4, 3)  # [m/s²]
    kp: Array = shape(3)  # [1/s²]
    kd: Array = shape(3)  # [1/s]


class BodyOrientationTask(Task):
    """Turns the trunk to `target`."""

    def __init__(self) -> None:
        self.target = OrientationTarget()

    def update(self, model: FloatingBaseModel) -> None:
        orientation_rows(model.dynamics, self.target, self.stack, self.first)


class BodyPositionTask(Task):
    """Moves the trunk's origin to `target`."""

    def __init__(self) -> None:
        self.target = PositionTarget()

    def update(self, model: FloatingBaseModel) -> None:
        position_rows(model.dynamics, self.target, self.stack, self.first)


class SwingFeetTask(Task):
    """Moves each swinging foot to `target`, one level for each leg."""

    size = 12
    levels = 4

    def __init__(self) -> None:
        self.target = FeetTarget()

    def update(self, model: FloatingBaseModel) -> None:
        feet_rows(model.dynamics, self.target, self.stack, self.first)


@kernel
def _feedback(d: Dynamics, kp: Array, error: Vec3, kd: Array, rate_error: Vec3) -> Vec3:
    """Return Kp e + Kd ė, with the gains along the trunk's heading, to its left, and up."""
    heading = heading_frame(mat(d.rotation))
    return heading @ (kp * (heading.T @ error) + kd * (heading.T @ rate_error))


@stage
def orientation_rows(d: Dynamics, target: OrientationTarget, stack: TaskStack, row: int) -> None:
    """Fill the rows of a BodyOrientationTask."""
    R = mat(d.rotation)
    error = rotation_log(target.rotation @ R.T)
    rate_error = target.omega - R @ d.nu[:3]
    stack.jacobian[row:, :3] = R
    stack.error[row:] = error
    stack.velocity[row:] = vec(target.omega)
    stack.acceleration[row:] = target.alpha + _feedback(d, target.kp, error, target.kd, rate_error)


@stage
def position_rows(d: Dynamics, target: PositionTarget, stack: TaskStack, row: int) -> None:
    """Fill the rows of a BodyPositionTask."""
    R = mat(d.rotation)
    error = vec(target.position) - d.position
    rate_error = target.velocity - R @ d.nu[3:6]
    stack.jacobian[row:, 3:6] = R
    stack.drift[row:] = R @ cross(d.nu[:3], d.nu[3:6])
    stack.error[row:] = error
    stack.velocity[row:] = vec(target.velocity)
    feedback = _feedback(d, target.kp, error, target.kd, rate_error)
    stack.acceleration[row:] = target.acceleration + feedback


@kernel
def foot_rows(d: Dynamics, leg: int, stack: TaskStack, row: int) -> None:
    """Fill three rows with a foot's Jacobian and drift."""
    for axis in range(3):
        copy(d.foot_jacobian[leg, axis], stack.jacobian[row + axis])
    stack.drift[row:] = vec(d.foot_drift[leg])


@stage
def feet_rows(d: Dynamics, target: FeetTarget, stack: TaskStack, first: int) -> None:
    """Fill the rows of a SwingFeetTask."""
    for leg in range(4):
        row = first + 3 * leg
        stack.active[row] = target.swinging[leg]
        if target.swinging[leg]:
            foot_rows(d, leg, stack, row)
            error = vec(target.position[leg]) - d.foot_position[leg]
            rate_error = vec(target.velocity[leg]) - d.foot_velocity[leg]
            stack.error[row:] = error
            stack.velocity[row:] = vec(target.velocity[leg])
            feedback = _feedback(d, target.kp, error, target.kd, rate_error)
            stack.acceleration[row:] = target.acceleration[leg] + feedback
