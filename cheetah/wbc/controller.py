"""WholeBodyController: tasks and planned forces in, a command for the legs out."""

from functools import partial
from typing import Any

from cheetah.component import Component
from cheetah.control.force_limits import ForceLimits
from cheetah.control.leg_controller import LegCommand
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.jit import Array, Record, shape, stage, vec
from cheetah.model.kinematics import LegFrames
from cheetah.model.robot import Robot
from cheetah.model.similarity import similar
from cheetah.parameters import Gains, parameter
from cheetah.wbc.contacts import Contacts, ContactSpec, contact_rows
from cheetah.wbc.kin_wbc import JointTargets, KinWBC
from cheetah.wbc.stack import MAX_LEVEL, MAX_ROWS, TaskStack
from cheetah.wbc.tasks import (
    BodyOrientationTask,
    BodyPositionTask,
    FeetTarget,
    OrientationTarget,
    PositionTarget,
    SwingFeetTask,
    Task,
    feet_rows,
    orientation_rows,
    position_rows,
)
from cheetah.wbc.wbic import WBIC, WbicResult

__all__ = ["WholeBodyController", "whole_body_controller_of"]

# Where the standard tasks begin in the stack, after the contacts:
_ORIENTATION_ROW = ContactSpec.size
_POSITION_ROW = _ORIENTATION_ROW + BodyOrientationTask.size
_FEET_ROW = _POSITION_ROW + BodyPositionTask.size
_GUARD_ONSET = 0.3  # of its full torque, where the knee's guard begins


def _scaled(robot: Robot, gains: tuple[float, ...], time_power: float = 0) -> tuple[float, ...]:
    """Return joint gains given per unit of weight × height, and of time_scale to a power."""
    scale = robot.weight * robot.stand_height * robot.time_scale**time_power
    return tuple(float(f"{gain * scale:.2g}") for gain in gains)


class WbcParameters(ForceLimits):
    """Gains act along the heading, to the left, and up; or on ab/ad, hip and knee."""

    kp_body: Gains = parameter(
        similar((100, 100, 100), s=-2), "Stiffness of the trunk's position", "1/s²", within=(0, 400)
    )
    kd_body: Gains = parameter(
        similar((10, 10, 10), s=-1), "Damping of the trunk's position", "1/s", within=(2, 40)
    )
    kp_ori: Gains = parameter(
        similar((100, 100, 100), s=-2),
        "Stiffness of the trunk's orientation",
        "1/s²",
        within=(0, 400),
    )
    kd_ori: Gains = parameter(
        similar((10, 10, 10), s=-1), "Damping of the trunk's orientation", "1/s", within=(2, 40)
    )
    kp_foot: Gains = parameter(
        similar((1500, 1500, 1500), s=-2),
        "Stiffness of a swinging foot",
        "1/s²",
        within=(100, 3000),
    )
    kd_foot: Gains = parameter(
        similar((50, 50, 50), s=-1), "Damping of a swinging foot", "1/s", within=(10, 100)
    )
    kp_joint: Gains = parameter(
        lambda robot: _scaled(robot, (0.12, 0.12, 0.12)),
        "Stiffness of the joints",
        "N·m/rad",
        times=(0, 5),
    )
    kd_joint: Gains = parameter(
        lambda robot: _scaled(robot, (0.092, 0.046, 0.046), 1),
        "Damping of the joints",
        "N·m·s/rad",
        times=(0, 3),
    )
    wbc_trunk_weight: float = parameter(
        lambda robot: float(f"{0.015 * (robot.mass * robot.stand_height) ** 2:.2g}"),
        "Cost of missing the trunk's acceleration, against that of changing the planned forces",
        "N²·s⁴",
        gt=0,
        le=1e6,
        times=(0.1, 1e4),
    )
    knee_guard: float = parameter(
        0.3,
        "How near to straight a knee may come before it is pushed back",
        "rad",
        ge=0,
        le=1.5,
        within=(0, 0.6),
    )


class _Joints(Record):
    kp: Array = shape(3)
    kd: Array = shape(3)
    knee_guard: float  # [rad]
    straight_knee: Array = shape(4)  # [rad]
    knee_direction: Array = shape(4)
    guard_torque: Array = shape(4)  # [N·m] on a straight knee


class WholeBodyController(Component):
    """Turns the planned forces and motions into joint commands, by KinWBC and WBIC.

    Write the `target` of `contacts`, `orientation`, `position` and `feet`, then call `run`. Those
    four use up all 18 degrees of freedom, so a further task must go before one of them. To replace
    the method, override `run`, and name the subclass in a controller's `whole_body_controller`.

    Args:
        model: The model, which must be at the present state when `run` is called.
        parameters: LocomotionParameters, or a subclass.

    Attributes:
        contacts: `target.standing` (4,) and the planned `target.force` [N], (4, 3), world frame.
        orientation: `target.rotation` (3, 3), `omega` [rad/s] and `alpha` [rad/s²] of the trunk.
        position: `target.position` [m], `velocity` [m/s] and `acceleration` [m/s²] of the trunk.
        feet: The same three for the feet, each (4, 3), and `target.swinging` (4,).
        tasks: All the tasks, in order of priority.
        result: What the command is expected to give: `tau` [N·m] and `force` [N], each (4, 3), and
            the acceleration `nu_dot` (18,). The window shows the forces, and the state is predicted
            across the delay by the acceleration.
    """

    def __init__(self, model: FloatingBaseModel, parameters: WbcParameters) -> None:
        self.model = model
        self.stack = TaskStack()
        robot = model.robot
        self.contacts = ContactSpec(parameters.friction, parameters.max_force)
        self.orientation = BodyOrientationTask()
        self.position = BodyPositionTask()
        self.feet = SwingFeetTask()
        self.kin_wbc = KinWBC(model.frames, self.stack)
        self.wbic = WBIC(robot.bodies, model.dynamics, self.contacts.target, self.stack)
        self.result = self.wbic.result
        self._joints = _Joints()
        self._joints.straight_knee = robot.straight_knee
        self._joints.knee_direction = robot.knee_direction
        self._joints.guard_torque = robot.working_torques[:, 2]
        standard = self.contacts, self.orientation, self.position, self.feet
        self._standard: tuple[Task, ...] = standard
        targets: list[Any] = [task.target for task in standard]
        self._standard_rows = partial(_standard_rows, model.dynamics, self.stack, *targets)
        self._command_joints = partial(
            _command_joints, self._joints, model.frames, self.kin_wbc.result, self.wbic.result
        )
        self.set_tasks(list(standard))
        WholeBodyController.configure(self, parameters)

    def configure(self, parameters: WbcParameters) -> None:
        """Take the tasks' gains from new parameters."""
        p = parameters
        self.orientation.target.kp[:] = p.kp_ori
        self.orientation.target.kd[:] = p.kd_ori
        self.position.target.kp[:] = p.kp_body
        self.position.target.kd[:] = p.kd_body
        self.feet.target.kp[:] = p.kp_foot
        self.feet.target.kd[:] = p.kd_foot
        self._joints.kp[:] = p.kp_joint
        self._joints.kd[:] = p.kd_joint
        self._joints.knee_guard = p.knee_guard
        self.wbic.problem.trunk_weight = p.wbc_trunk_weight
        self.contacts.target.friction = p.friction
        self.contacts.target.max_force = p.max_force

    def add_task(self, task: Task, before: Task) -> None:
        """Insert `task` with a priority just above that of `before`."""
        at = self.tasks.index(before)
        self.set_tasks([*self.tasks[:at], task, *self.tasks[at:]])

    def set_tasks(self, tasks: list[Task]) -> None:
        """Replace the tasks."""
        if sum(task.size for task in tasks) > MAX_ROWS:
            raise ValueError(f"the tasks have more than {MAX_ROWS} rows in all")
        if not all(t.size % t.levels == 0 and 0 < t.size // t.levels <= MAX_LEVEL for t in tasks):
            raise ValueError(f"a task must split into equal levels of 1 to {MAX_LEVEL} rows")
        self.tasks = tuple(tasks)
        self.stack.clear()
        for task in tasks:
            task.attach(self.stack, self.stack.count)
            self.stack.count += task.size

    def run(self, command: LegCommand) -> None:
        """Write joint targets, gains and torques for the model's state into `command`."""
        if self.tasks == self._standard:  # one call does for the four
            self._standard_rows()
        else:
            for task in self.tasks:
                task.update(self.model)
        self.kin_wbc.solve()
        self.wbic.solve()
        self._command_joints(command)


def whole_body_controller_of(controller: Any, model: FloatingBaseModel) -> WholeBodyController:
    """Return a new one for `model`, of the class that a RobotController names, or the standard."""
    kind = getattr(controller, "whole_body_controller", WholeBodyController)
    wbc: WholeBodyController = kind(model, controller.parameters)
    wbc.attach(controller)
    return wbc


@stage
def _standard_rows(
    d: Dynamics,
    stack: TaskStack,
    contacts: Contacts,
    orientation: OrientationTarget,
    position: PositionTarget,
    feet: FeetTarget,
) -> None:
    contact_rows(d, contacts, stack, 0)
    orientation_rows(d, orientation, stack, _ORIENTATION_ROW)
    position_rows(d, position, stack, _POSITION_ROW)
    feet_rows(d, feet, stack, _FEET_ROW)


@stage
def _command_joints(
    joints: _Joints, frames: LegFrames, targets: JointTargets, wbic: WbicResult, out: LegCommand
) -> None:
    for leg in range(4):
        out.q_des[leg] = vec(targets.q_des[leg])
        out.qd_des[leg] = vec(targets.qd_des[leg])
        out.kp_joint[leg] = vec(joints.kp)
        out.kd_joint[leg] = vec(joints.kd)
        out.tau_ff[leg] = vec(wbic.tau[leg])
        # A straight knee is singular, and one that passes through it bends the wrong way.
        straight = joints.straight_knee[leg]
        sense = joints.knee_direction[leg]
        wanted_bend = max(sense * (out.q_des[leg, 2] - straight), joints.knee_guard)
        out.q_des[leg, 2] = straight + sense * wanted_bend
        shortfall = joints.knee_guard - sense * (frames.q[leg, 2] - straight)
        if shortfall > 0.0:
            depth = min(shortfall / joints.knee_guard, 1.0)
            out.tau_ff[leg, 2] = (
                sense * joints.guard_torque[leg] * (_GUARD_ONSET + (1.0 - _GUARD_ONSET) * depth)
            )
