"""JointPD and Impedance: springs and dampers to targets that are parameters."""

from typing import Annotated, Self

import numpy as np
import pydantic

from cheetah import InputError, Robot
from cheetah.control.jpos_initializer import Pose
from cheetah.jit import Array
from cheetah.parameters import Gains, Parameters, parameter
from user.mit_controller.cubic_move import CubicMove
from user.mit_controller.fsm import IMPEDANCE, JOINT_PD, PASSIVE, STAND_UP, FSMState
from user.mit_controller.safety import Check
from user.mit_controller.states.stand_up import joint_steps, stance_stiffness

_LEAST_LAG = 0.1  # × the robot's time_scale: Impedance's damping over its stiffness

_Length = Annotated[float, pydantic.Field(ge=-10, le=10)]
_Feet = Annotated[tuple[_Length, ...], pydantic.Field(min_length=12, max_length=12)]


def _rounded(values: Array) -> list[float]:
    return [float(f"{value:.2g}") for value in values]


def _crouch(robot: Robot) -> list[float]:
    return [angle for leg in robot.legs for angle in (leg.stand[0], *leg.rest[1:])]


def _workspace(robot: Robot) -> tuple[Array, Array]:
    """Return two corners of a box about each foot's stance, in its hip's frame [m]."""
    stance = robot.stance_feet - robot.hip_positions
    low, high = (stance + side * robot.leg_length * np.array([0.3, 0.2, 0]) for side in (-1, 1))
    lowest, tallest = robot.height_range
    low[:, 2] += robot.stand_height - tallest
    high[:, 2] += robot.stand_height - lowest
    return low.ravel(), high.ravel()


class ServoParameters(Parameters):
    """The settings of JointPD and Impedance. A target's entries are at 3 × leg + joint, or axis."""

    joint_pd_target: Pose = parameter(_crouch, "The angles that JointPD holds", "rad")
    joint_pd_kp: Gains = parameter(
        lambda robot: _rounded(3 * robot.working_torques.min(axis=0)),
        "Stiffness of ab/ad, hip and knee in JointPD",
        "N·m/rad",
        times=(0.1, 2),
    )
    joint_pd_kd: Gains = parameter(
        lambda robot: _rounded(0.06 * robot.working_torques.min(axis=0)),
        "Damping of ab/ad, hip and knee in JointPD",
        "N·m·s/rad",
        times=(0.4, 2),
    )
    impedance_target: _Feet | None = parameter(
        None,
        "Where Impedance holds the feet, in the hip frames; null for the stance",
        "m",
        within=_workspace,
    )
    impedance_kp: Gains = parameter(
        lambda robot: [stance_stiffness(robot)] * 3,
        "Stiffness of a foot along x, y and z in Impedance",
        "N/m",
        times=(0.2, 2),
    )
    impedance_kd: Gains = parameter(
        lambda robot: _rounded(np.full(3, 0.25 * robot.mass / robot.time_scale)),
        "Damping of a foot along x, y and z in Impedance",
        "N·s/m",
        times=(0.3, 3),
    )
    impedance_support: float = parameter(
        1.0,
        "Share of the robot's weight that Impedance feeds forward; 0 on a stand",
        ge=0,
        le=3,
        within=(0, 1.5),
    )
    servo_move_time: float = parameter(
        1.5,
        "Time in which JointPD and Impedance reach a new target",
        "s",
        ge=0.05,
        le=60,
        within=(1, 60),
    )

    @pydantic.model_validator(mode="after")
    def _check_angles(self, info: pydantic.ValidationInfo) -> Self:
        if robot := info.context:
            limits = zip(robot.bodies.q_min.flat, robot.bodies.q_max.flat, strict=True)
            for i, (low, high) in enumerate(limits):
                if not low <= self.joint_pd_target[i] <= high:
                    raise InputError(
                        f"joint_pd_target[{i}]: got {self.joint_pd_target[i]}; expected a number "
                        f"from {low:g} to {high:g} (rad), the range of {robot.joint_names[i]}"
                    )
        return self


class _Servo(FSMState):
    """Moves from where the legs are to the target, while the torque of the state before fades."""

    entered_from = (PASSIVE, STAND_UP)
    checks = Check.ALL & ~Check.ATTITUDE & ~Check.HEIGHT  # the robot may be on a bench

    def _start(self, measured: Array) -> None:
        c = self.controller
        c.estimator.contact.plant_all()
        c.report.planned_contact[:] = 0.0
        c.report.planned_force[:] = 0.0
        self._asked: object = ()
        self._reference = measured.copy()
        self._entry_torque = c.legs.data.tau.copy()
        self._blend = CubicMove(np.zeros(1), np.ones(1), c.time, c.parameters.servo_move_time)

    def _follow(self, target: tuple[float, ...]) -> tuple[Array, Array, Array]:
        """Return the reference, its rate, and how far the entry has come, from 0 to 1."""
        c = self.controller
        if target != self._asked:
            end = np.reshape(target, (4, 3))
            duration = c.parameters.servo_move_time
            self._asked = target
            self._motion = CubicMove(self._reference, end, c.time, duration)
        self._reference, rate = self._motion.at(c.time)
        entered, _ = self._blend.at(c.time)
        c.legs.command.tau_ff = (1 - entered) * self._entry_torque
        return self._reference, rate, entered


class JointPD(_Servo):
    """Holds the joints at `joint_pd_target`."""

    mode = JOINT_PD
    name = "JointPD"
    leads_to = (STAND_UP, IMPEDANCE)

    def enter(self) -> None:
        self._start(self.controller.legs.data.q)

    def run(self, leaving: bool) -> None:
        command = self.controller.legs.command
        p = self.controller.parameters
        command.q_des, command.qd_des, _ = self._follow(p.joint_pd_target)
        command.kp_joint = p.joint_pd_kp
        command.kd_joint = p.joint_pd_kd


class Impedance(_Servo):
    """Holds the feet at `impedance_target`, as if by springs from the trunk."""

    mode = IMPEDANCE
    name = "Impedance"
    leads_to = (STAND_UP, JOINT_PD)

    def enter(self) -> None:
        robot = self.controller.robot
        self._stance = tuple((robot.stance_feet - robot.hip_positions).flat)
        self._start(self.controller.legs.data.p)

    def run(self, leaving: bool) -> None:
        c = self.controller
        command = self.controller.legs.command
        p = self.controller.parameters
        command.p_des, command.v_des, entered = self._follow(p.impedance_target or self._stance)
        command.kp_cartesian = p.impedance_kp
        self._steady_in_boards()
        command.tau_ff += entered * c.model.dynamics.gravity[6:].reshape(4, 3)
        up = c.estimate.rotation[2]
        share = p.impedance_support * max(up[2], 0.0)  # overturned, the legs carry nothing
        command.force_ff = -entered * share * c.robot.weight / 4 * up

    def _steady_in_boards(self) -> None:
        """A spring that acts late shakes a leg in the air, so the boards take what they can.

        That is the damping, and each joint's own share of the spring since the last reading.
        """
        c = self.controller
        command = self.controller.legs.command
        data = self.controller.legs.data
        levers_squared = data.jacobian**2
        command.q_des = data.q
        command.kp_joint = c.parameters.impedance_kp @ levers_squared
        least = _LEAST_LAG * c.robot.time_scale * command.kp_joint
        command.kd_joint = np.maximum(c.parameters.impedance_kd @ levers_squared, least)
        if command.v_des.any():
            command.qd_des = joint_steps(c, command.v_des[..., None])[..., 0]
