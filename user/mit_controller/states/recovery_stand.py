"""RecoveryStand: from any attitude to a stance."""

import enum

import numpy as np

from cheetah.estimation.posture import foot_depths, is_on_its_feet, is_upright
from cheetah.jit import Array
from cheetah.parameters import Parameters, parameter
from cheetah.records import StopCause
from cheetah.recovery import RecoveryPoses, plan_rollover
from robot import RobotController
from user.mit_controller.cubic_move import CubicMove
from user.mit_controller.fsm import LOCOMOTION, RECOVERY_STAND, STAND_UP, FSMState
from user.mit_controller.safety import Check
from user.mit_controller.states.stand_up import Rise

# Times are in units of the robot's time scale.
_CALM = 0.1  # [rad] the trunk's turn in that time, below which it has come to rest
_CALM_FOR = 0.3
_TIMEOUT = 10.0  # after a move, until the next begins however the trunk moves
_RISEN = 0.7  # of body_height
_ON_END = 0.8  # the sine of the pitch
_LEVEL = 0.9  # the cosine of the tilt from which the trunk drops onto its belly
_PAST_THE_SIDE = 0.25  # the cosine of the tilt from which more push would roll it too far
_TUCKED = 0.7  # of the roll's move, by which the low legs are under the belly
_FLAT_ON_BACK = 0.3  # the sine of the roll
_MORE_SLOWLY = 2.0  # on a further try, as the search takes the robot to have no momentum
_KP = 3.0  # [1/rad] × a joint's torque limit
_KD = 0.06  # [s/rad]
_FIRMER = 3.0  # × those gains, for poses that count on the legs not giving way


class RecoveryParameters(Parameters):
    """RecoveryStand's settings."""

    recovery_speed: float = parameter(
        lambda robot: round(0.9 / robot.time_scale, 1),
        "Mean speed of the joint that has farthest to go in RecoveryStand",
        "rad/s",
        ge=0.5,
        le=30,
        times=(0.25, 1.3),
    )
    recovery_search: bool = parameter(
        True,
        "Roll over by poses searched for in the robot's shape, even if one quick push would fit",
        at_start=True,
    )
    recovery_attempts: int = parameter(
        8, "Tries at rolling over or rising, before an e-stop", ge=1, le=1000
    )


class Phase(enum.Enum):
    """What RecoveryStand is doing."""

    FOLD = enum.auto()  # drawing the legs in, and waiting for the trunk to come to rest
    ROLL = enum.auto()  # turning the trunk onto its side
    FOLLOW = enum.auto()  # turning it onto its belly, through the poses that a search found
    TUCK = enum.auto()  # folding the legs after that, joint by joint
    PUSH = enum.auto()  # turning it off its side, or off one end
    RISE = enum.auto()  # standing up, and then standing


class RecoveryStand(FSMState):
    """Folds the legs, pushes the trunk over until it is upright, and rises.

    It goes by gravity, the gyroscope and the joints alone: no estimate of height survives a fall.
    """

    mode = RECOVERY_STAND
    name = "RecoveryStand"
    leads_to = (STAND_UP, LOCOMOTION)
    is_waypoint = True
    checks = Check.ALL & ~Check.ATTITUDE & ~Check.HEIGHT

    def __init__(self, controller: RobotController) -> None:
        super().__init__(controller)
        robot = controller.robot
        self._ways = RecoveryPoses(robot), RecoveryPoses(robot, second=True)
        search = controller.parameters.recovery_search or not self._ways[0].can_roll()
        self._plans = {side: plan_rollover(robot, side) if search else [] for side in (1.0, -1.0)}
        self._up = controller.estimate.rotation[2]  # in the trunk's axes

    def enter(self) -> None:
        c = self.controller
        self._attempts = 0
        self._low_side = 1.0
        self._moved_at = -np.inf
        if is_on_its_feet(c.model):
            self.phase = Phase.RISE
            self._rise = Rise(c)
        else:
            self._move(Phase.FOLD, self._poses.fold)

    def run(self, leaving: bool) -> None:
        c = self.controller
        command = self.controller.legs.command
        if np.abs(c.estimate.omega_body).max() * c.robot.time_scale > _CALM:
            self._moved_at = c.time
        self._decide()
        if self.phase is Phase.RISE:
            self._rise.run()
            return
        command.q_des, command.qd_des = self._motion.at(c.time)
        torques = c.robot.working_torques * (_FIRMER if self.phase is Phase.FOLLOW else 1.0)
        command.kp_joint = _KP * torques
        command.kd_joint = _KD * torques

    def can_leave(self) -> bool:
        standing = self.phase is Phase.RISE and self._rise.arrived and self._has_risen()
        return standing and self._is_at_rest(self._rise.motion)

    @property
    def _poses(self) -> RecoveryPoses:
        return self._ways[self._attempts % 2 == 0]

    def _decide(self) -> None:
        upright = is_upright(self.controller.model)
        if self.phase is Phase.FOLD:
            if self._is_at_rest(self._motion):
                self._try(upright)
        elif self.phase is Phase.ROLL:
            tucked = self._motion.progress(self.controller.time) > _TUCKED
            if self._up[2] > (0.0 if tucked else _PAST_THE_SIDE):
                self._move(Phase.PUSH, self._poses.lever(self._low_side))
            elif self._is_at_rest(self._motion):
                self._move(Phase.FOLD, self._poses.fold)
        elif self.phase is Phase.FOLLOW:
            self._follow()
        elif self.phase is Phase.TUCK:
            if self.controller.time >= self._motion.ends_at:
                self._tuck()
        elif self.phase is Phase.PUSH:
            if self._up[2] > _LEVEL or self._is_at_rest(self._motion):
                self._move(Phase.FOLD, self._poses.fold)
        elif not upright or (self._is_at_rest(self._rise.motion) and not self._has_risen()):
            self._move(Phase.FOLD, self._poses.fold)
        elif self._attempts and self.can_leave():
            self._attempts = 0

    def _try(self, upright: bool) -> None:
        """Begin the move that suits the way the folded robot lies."""
        c, (ahead, left, _) = self.controller, self._up
        self._attempts += 1
        if self._attempts > c.parameters.recovery_attempts:
            c.request_estop(StopCause.RECOVERY_FAILED)
        elif upright:
            c.estimator.settle()
            self.phase = Phase.RISE
            self._rise = Rise(c, regroup=True)
        elif abs(ahead) > _ON_END:
            self._move(Phase.PUSH, self._poses.topple(-np.sign(ahead)))
        else:
            if self._attempts == 1 or abs(left) > _FLAT_ON_BACK:
                self._low_side = -np.copysign(1.0, left)
            elif self._attempts % 2 == 0:  # either side will do, and one of them may be blocked
                self._low_side = -self._low_side
            self._waypoints = list(self._plans[self._low_side])
            if self._waypoints and self._attempts % 4 in (1, 2):
                self._move(Phase.FOLLOW, self._waypoints[0].pose)
            else:
                self._move(Phase.ROLL, self._poses.roll(self._low_side))

    def _follow(self) -> None:
        """Go on to the next pose when the trunk has rolled as far as this one should take it."""
        c = self.controller
        resting = self._is_at_rest(self._motion)
        tilt = np.arctan2(self._low_side * self._up[1], -self._up[2]) + np.pi
        rolled = c.time >= self._motion.ends_at and tilt < self._waypoints[0].tilt
        if self._up[2] > _LEVEL or (resting and len(self._waypoints) == 1):
            self._folds = self._poses.folds(c.legs.data.q, self._waypoints[0].folding)
            self._tuck()
        elif (rolled or resting) and len(self._waypoints) > 1:
            del self._waypoints[0]
            self._move(Phase.FOLLOW, self._waypoints[0].pose)

    def _tuck(self) -> None:
        pose = self._folds.pop(0)
        self._move(Phase.TUCK if self._folds else Phase.FOLD, pose)

    def _move(self, phase: Phase, pose: Array) -> None:
        c = self.controller
        q = self.controller.legs.data.q
        duration = np.abs(pose - q).max() / c.parameters.recovery_speed
        if phase is Phase.FOLLOW and self._attempts > 1:
            duration *= _MORE_SLOWLY
        self.phase = phase
        self._motion = CubicMove(q, pose, c.time, max(duration, c.robot.time_scale))
        c.estimator.contact.state.phase[:] = 0.0
        c.report.planned_contact[:] = 0.0
        c.report.planned_force[:] = 0.0

    def _is_at_rest(self, move: CubicMove) -> bool:
        """Return whether `move` is over and the trunk is calm, or has had its time to be."""
        now = self.controller.time
        scale = self.controller.robot.time_scale
        calm = now - self._moved_at > _CALM_FOR * scale
        return now >= move.ends_at + (0.0 if calm else _TIMEOUT * scale)

    def _has_risen(self) -> bool:
        c = self.controller
        return bool(foot_depths(c.model).mean() > _RISEN * c.parameters.body_height)
