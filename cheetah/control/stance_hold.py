"""StanceHold: what legs that balance or walk do while they carry nothing."""

from cheetah.control.joints import Approach, Motion
from cheetah.control.leg_controller import LegCommand, servo_gains
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.posture import is_lying
from cheetah.records import Report

__all__ = ["StanceHold"]

_SPEED = 0.25  # [rad] per the robot's time_scale
_LANDING = 2.0  # × that: the longest wait for the other feet
_FULL_DAMPING = 0.4  # Support.evidence at which the damping is full


class StanceHold:
    """Leads the joints slowly to a stance, and holds them ready to land.

    Feedback from the trunk does nothing in the air but wind the legs up, so it must pause there.
    """

    def __init__(self, estimator: StateEstimatorContainer, report: Report) -> None:
        self._estimator = estimator
        self._support = estimator.support.state
        self._report = report
        self._robot = robot = estimator.model.robot
        self._kp, self._kd = servo_gains(robot)
        self._height = robot.stand_height
        self._pose = Motion.still(robot.stand_pose)
        self._approach: Approach | None = None
        self._unloaded_at = 0.0  # [s]

    @property
    def holding(self) -> bool:
        """Whether the last `run` commanded the legs."""
        return self._approach is not None

    def reset(self) -> None:
        """Forget the move, after a pause."""
        self._approach = None

    def run(self, command: LegCommand, time: float, height: float) -> bool:
        """Command a stance, unless the robot is on its feet. Return whether it did.

        Args:
            command: Written in place.
            time: The controller's time [s].
            height: The trunk's height in that stance [m].
        """
        model = self._estimator.model
        approach = self._approach
        if self._support.unloaded:
            self._unloaded_at = time
        elif not approach or self._has_landed(approach, time):
            self._approach = None
            return False
        if not approach or height != self._height:
            approach = self._approach = self._begin(time, height)
        command.q_des, command.qd_des, _ = approach.toward(self._pose, time)
        command.kp_joint = self._kp
        command.kd_joint = self._kd
        command.tau_ff = model.dynamics.gravity[6:].reshape(4, 3)
        return True

    def damp(self, command: LegCommand) -> None:
        """Add damping to another's command, as far as the robot seems to be leaving the ground."""
        if evidence := self._support.evidence:
            command.kd_joint += min(evidence / _FULL_DAMPING, 1.0) * self._kd

    def _has_landed(self, approach: Approach, time: float) -> bool:
        """The ground is known by four feet. One that has risen from its belly must be up."""
        contact = self._estimator.contact.state
        if time < approach.ends_at and is_lying(self._estimator.model):
            return False
        waited = time - self._unloaded_at > _LANDING * self._robot.time_scale
        return waited or bool(contact.force[:, 2].min() > contact.threshold)

    def _begin(self, time: float, height: float) -> Approach:
        robot = self._robot
        model = self._estimator.model
        report = self._report
        if height != self._height:
            feet = robot.stance_feet.copy()
            feet[:, 2] += robot.stand_height - height
            self._height = height
            self._pose = Motion.still(robot.nearest_pose(feet)[0])
        self._estimator.contact.plant_all()  # so that the estimate stays where it is
        report.planned_contact[:] = 1.0
        report.planned_force[:] = 0.0
        return Approach(model.frames.q, self._pose.q, time, _SPEED / robot.time_scale)
