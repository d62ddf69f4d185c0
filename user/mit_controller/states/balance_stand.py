"""BalanceStand: four feet planted, and the trunk's pose in the operator's hands."""

from typing import Literal

from cheetah.control.leg_controller import servo_gains
from cheetah.control.stance_hold import StanceHold
from cheetah.estimation.ground import GroundEstimator
from cheetah.math.rotations import frame_from_normal
from cheetah.parameters import Parameters, parameter
from cheetah.wbc.balance import BalanceController
from cheetah.wbc.balance_pose import PoseReference
from cheetah.wbc.controller import whole_body_controller_of
from robot import RobotController
from user.mit_controller.fsm import BALANCE_STAND, LOCOMOTION, RECOVERY_STAND, STAND_UP, FSMState

_STICK_ANGLE = 0.5  # [rad] at full travel
_STICK_HEIGHT = 0.4  # × the standing height
_SQUARE = 0.02  # [rad] near enough to neutral for the next state
_TRUNK_FIRST = 1e4  # × wbc_trunk_weight: no MPC has planned these forces


class BalanceParameters(Parameters):
    """BalanceStand's settings. The sticks add to the three angles, and to `body_height`."""

    balance_controller: Literal["wbc", "qp"] = parameter(
        "wbc", "What BalanceStand uses: whole-body control, or the rigid body's force QP"
    )
    body_roll: float = parameter(0.0, "Roll in BalanceStand, left side up", "rad", ge=-0.7, le=0.7)
    body_pitch: float = parameter(0.0, "Pitch in BalanceStand, nose down", "rad", ge=-0.7, le=0.7)
    body_yaw: float = parameter(
        0.0, "Yaw in BalanceStand, left of the heading at entry", "rad", ge=-0.7, le=0.7
    )
    balance_pace: float = parameter(
        lambda robot: round(1.4 / robot.time_scale, 1),
        "How quickly BalanceStand follows a change of pose",
        "1/s",
        ge=0.5,
        le=30,
        times=(0.1, 1.5),
    )
    balance_bandwidth: float = parameter(
        lambda robot: round(2.0 / robot.time_scale, 1),
        "Natural frequency of BalanceStand's position; the orientation has twice that",
        "rad/s",
        ge=1,
        le=50,
        times=(0.4, 1.5),
    )


class BalanceStand(FSMState):
    """Holds a roll, pitch, yaw and height. It squares up again before it hands over."""

    mode = BALANCE_STAND
    name = "BalanceStand"
    entered_from = (STAND_UP, LOCOMOTION, RECOVERY_STAND)
    leads_to = (STAND_UP, LOCOMOTION)

    def __init__(self, controller: RobotController) -> None:
        super().__init__(controller)
        model = controller.model
        dt = controller.dt
        self.wbc = wbc = whole_body_controller_of(controller, model)
        self._contacts = wbc.contacts.target
        self._terrain = GroundEstimator(model, dt)
        self._targets = targets = wbc.orientation.target, wbc.position.target
        self.qp = BalanceController(model, self._contacts, *targets)
        self.reference = PoseReference(model, dt, self._terrain.ground, *targets)
        self._contacts.standing[:] = 1
        self._contacts.force[:, 2] = controller.robot.weight / 4
        self._hold = StanceHold(controller.estimator, controller.report)
        self._damping = servo_gains(controller.robot)[1]
        self._configure()

    def _configure(self) -> None:
        self._parameters = p = self.controller.parameters
        self.wbc.set_parameters(
            p.model_copy(update={"wbc_trunk_weight": _TRUNK_FIRST * p.wbc_trunk_weight})
        )
        for target, factor in zip(self._targets, (2, 1), strict=True):
            frequency = factor * p.balance_bandwidth
            target.kp = frequency**2
            target.kd = 1.6 * frequency
        self._terrain.configure(p)
        self.reference.pose.pace = p.balance_pace

    def enter(self) -> None:
        self._hold.reset()
        self._take_ground()

    def _take_ground(self) -> None:
        c = self.controller
        c.estimator.contact.plant_all()
        c.report.planned_contact[:] = 1.0
        self._terrain.reset(c.estimate)
        self.reference.reset()
        self._contacts.surface = frame_from_normal(self._terrain.ground.normal, c.estimate.rpy[2])
        self._is_square = True

    def run(self, leaving: bool) -> None:
        c = self.controller
        p = self.controller.parameters
        pose = self.reference.pose
        if p is not self._parameters:
            self._configure()
        was_held = self._hold.holding
        if self._hold.run(c.legs.command, c.time, p.body_height):
            self._is_square = True
            return
        if was_held:
            self._take_ground()
        self._ask(leaving)
        self._terrain.update(c.estimate)
        self.reference.update()
        self._is_square = pose.turn_left < _SQUARE and not pose.rpy.any()
        if p.balance_controller == "wbc":
            self.wbc.run(c.legs.command)
            c.wbc_in_use = self.wbc
            c.report.planned_force = self.wbc.result.force
        else:
            self.qp.run(c.legs.command)
            c.report.planned_force = self.qp.force
        # In the boards, where it keeps a leg that loses the ground slow, whatever the delay.
        c.legs.command.kd_joint = self._damping
        self._hold.damp(c.legs.command)
        c.report.foothold[:] = c.report.foot_target[:] = c.model.dynamics.foot_position

    def can_leave(self) -> bool:
        return self._is_square

    def _ask(self, neutral: bool) -> None:
        c = self.controller
        p = self.controller.parameters
        pose = self.reference.pose
        if neutral:
            pose.rpy[:] = 0.0
            pose.height = p.body_height
            return
        (roll, pitch), (clockwise, rise) = c.operator.left_stick, c.operator.right_stick
        pose.rpy[:] = (
            p.body_roll + _STICK_ANGLE * roll,
            p.body_pitch + _STICK_ANGLE * pitch,
            p.body_yaw - _STICK_ANGLE * clockwise,
        )
        low, high = c.robot.height_range
        height = p.body_height + _STICK_HEIGHT * c.robot.stand_height * rise
        pose.height = min(max(height, low), high)
