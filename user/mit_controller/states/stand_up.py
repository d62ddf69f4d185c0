"""StandUp: from lying to a stance, which it then holds."""

import numpy as np

from cheetah import Robot
from cheetah.control.jpos_initializer import JPosInitializer
from cheetah.estimation.posture import is_lying, is_on_its_feet
from cheetah.jit import Array
from cheetah.kinematics import LINK
from cheetah.parameters import Parameters, parameter
from robot import RobotController
from user.mit_controller.cubic_move import CubicMove
from user.mit_controller.fsm import LOCOMOTION, PASSIVE, STAND_UP, FSMState
from user.mit_controller.safety import Check

_SLACK = 0.03  # of the leg's length: keeps the joints' targets near, even for a straight leg
_THERE = 0.03  # of the height: no rise is needed for less
_LOADING_TIME = 2.0  # × the robot's time_scale, in which legs that carry nothing take the weight
_STEEPEST = 0.8  # the cosine of the largest slope that it leans into


def stance_stiffness(robot: Robot) -> float:
    """Return a leg's stiffness [N/m] that resists a roll three times as much as gravity aids it."""
    half_width = np.abs(robot.bodies.offset[:, :, LINK, 1].sum(axis=1)).mean()
    return float(f"{3 * robot.weight * robot.stand_height / (4 * half_width**2):.2g}")


def joint_steps(controller: RobotController, moves: Array) -> Array:
    """Return the joints' steps [rad] for small moves of the feet [m]. Both are (4, 3, n)."""
    J = controller.legs.data.jacobian
    slack = _SLACK * controller.robot.leg_length
    Jt = J.swapaxes(1, 2)
    return np.asarray(np.linalg.solve(Jt @ J + slack**2 * np.eye(3), Jt @ moves), float)


class StandUpParameters(Parameters):
    """StandUp's settings."""

    stand_up_time: float = parameter(
        lambda robot: round(6 * robot.time_scale, 1),
        "Time to rise by the full height",
        "s",
        ge=0.1,
        le=20,
        times=(0.6, 10),
    )
    stand_up_kp: float = parameter(
        stance_stiffness,
        "Stiffness of each leg in StandUp",
        "N/m",
        ge=0,
        le=1e6,
        times=(0.25, 2),
    )
    stand_up_kd: float = parameter(
        lambda robot: float(f"{0.25 * robot.mass / robot.time_scale:.2g}"),
        "Damping of each leg in StandUp",
        "N·s/m",
        ge=0,
        le=1e5,
        times=(0.4, 3),
    )


class Rise:
    """Leads the feet to `body_height` below the trunk, and then holds them there.

    The trunk moves against gravity, so that on a slope it stays over its feet. With `regroup`,
    they also move to their places in the stance.
    """

    def __init__(self, controller: RobotController, regroup: bool = False) -> None:
        self._controller = controller
        self._feet = controller.legs.data.p.copy()
        robot = controller.robot
        self._levers_squared = np.sum(robot.leg_jacobians(robot.stand_pose) ** 2, axis=1)
        controller.estimator.contact.plant_all()
        controller.report.planned_contact[:] = 1.0
        self._load = 0.0 if controller.estimator.support.state.unloaded else 1.0  # of the weight
        self._end = self._feet.copy()
        if regroup:
            self._end[:, :2] = (robot.stance_feet - robot.hip_positions)[:, :2]
            self._end[:, 2] = robot.bodies.foot_radius - robot.hip_positions[:, 2]
        self._begin()

    def _begin(self) -> None:
        c = self._controller
        self._height = c.parameters.body_height
        down = c.robot.bodies.foot_radius - self._height - c.robot.hip_positions[:, 2]
        up = c.estimate.rotation[2]
        self._end[:, :2] += (down - self._end[:, 2]).mean() * up[:2] / max(up[2], _STEEPEST)
        self._end[:, 2] = down
        self._share = np.abs(self._end - self._feet).max() / self._height
        duration = c.parameters.stand_up_time * np.sqrt(self._share)
        self.motion = CubicMove(self._feet, self._end, c.time, duration)

    @property
    def arrived(self) -> bool:
        """Whether the move is over, or too small to wait for."""
        return bool(self._share < _THERE or self._controller.time >= self.motion.ends_at)

    def run(self) -> None:
        """Command the legs."""
        c = self._controller
        command = self._controller.legs.command
        if c.parameters.body_height != self._height:
            self._begin()
        self._feet, velocity = self.motion.at(c.time)
        # The springs act in the joint boards, where no delay can make an unloaded leg shake.
        data = c.legs.data
        step = joint_steps(c, np.stack([self._feet - data.p, velocity], axis=2))
        command.q_des = data.q + step[..., 0]
        command.qd_des = step[..., 1]
        command.kp_joint = c.parameters.stand_up_kp * self._levers_squared
        command.kd_joint = c.parameters.stand_up_kd * self._levers_squared
        self._load = min(self._load + c.dt / (_LOADING_TIME * c.robot.time_scale), 1.0)
        command.force_ff = -self._load * c.robot.weight / 4 * c.estimate.rotation[2]
        command.tau_ff = c.model.dynamics.gravity[6:].reshape(4, 3)
        c.report.planned_force[:] = 0.0, 0.0, c.robot.weight / 4
        c.report.foothold[:] = c.report.foot_target[:] = c.model.dynamics.foot_position


class StandUp(FSMState):
    """Tucks the feet in, unless it is on them, and pushes them straight down to `body_height`."""

    mode = STAND_UP
    name = "StandUp"
    entered_from = (PASSIVE,)
    is_waypoint = True
    checks = Check.ALL & ~Check.HEIGHT

    def enter(self) -> None:
        c = self.controller
        self._began = c.time
        planted = c.report.planned_contact.all() and not is_lying(c.model)  # by the state before
        self._tuck = (
            None if planted or is_on_its_feet(c.model) else JPosInitializer(c.robot, c.legs.data.q)
        )
        self._rise = Rise(c)
        self._passing_through = not self._tuck and self.fsm.goal == LOCOMOTION

    def run(self, leaving: bool) -> None:
        c = self.controller
        if self._tuck:
            if self._tuck.run(c.legs, c.time - self._began):
                return
            self._tuck = None
            self._rise = Rise(c)
        self._rise.run()

    def can_leave(self) -> bool:
        # Locomotion finds its own height, once the robot is on its feet.
        return not self._tuck and (self._passing_through or self._rise.arrived)
