"""StateEstimatorContainer: the estimators in order, and the model at their result."""

from functools import partial
from typing import Any

from cheetah.control.leg_controller import LegData
from cheetah.dynamics.equations import Dynamics, update_equation_of_motion, update_feet
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.changeover import Changeover
from cheetah.estimation.cheater import CheaterOrientationEstimator, CheaterPositionVelocityEstimator
from cheetah.estimation.contact import ContactEstimator, ContactParameters, ContactState
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.estimation.kalman import LinearKFPositionVelocityEstimator
from cheetah.estimation.kalman_parameters import KalmanParameters
from cheetah.estimation.motors import MotorEstimator, MotorState, follow_motors
from cheetah.estimation.orientation import OrientationEstimator
from cheetah.estimation.support import Support, SupportEstimator, update_support
from cheetah.jit import kernel, mat, stage, vec
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody
from cheetah.model.robot import Robot
from cheetah.parameters import parameter
from cheetah.records import Sensors

__all__ = ["StateEstimatorContainer"]


class EstimatorParameters(KalmanParameters, ContactParameters):
    """The parameters of the standard estimators."""

    cheater_mode: bool = parameter(False, "Use the simulator's true state as the estimate")


class StateEstimatorContainer:
    """Runs the estimators in order on each tick, and moves the model to their result.

    Attributes:
        estimators: Those for contact, orientation and position. You may add to the list.
        estimate: Their StateEstimate.
        model: A FloatingBaseModel at that state.
        contact: `contact.state.force` has the ground's force on each foot [N], (4, 3), world frame.
        support: `support.state.unloaded` is true while the feet do not carry the robot.
    """

    def __init__(self, robot: Robot, dt: float, parameters: EstimatorParameters) -> None:
        self.estimate = StateEstimate()
        self.model = FloatingBaseModel(robot)
        self.contact = ContactEstimator(self.model, dt)
        self.orientation = OrientationEstimator(robot, self.contact.state)
        self.position_velocity = LinearKFPositionVelocityEstimator(robot, dt, parameters)
        self.estimators: list[Estimator] = [self.contact, self.orientation, self.position_velocity]
        self.support = SupportEstimator(self.model)
        self.motors = MotorEstimator(robot, self.contact.state)
        self._cheaters = [CheaterOrientationEstimator(), CheaterPositionVelocityEstimator()]
        known = robot.bodies, self.contact.state, self.estimate
        model = self.model.frames, self.model.dynamics
        followers = self.motors.state, self.support.state
        self._follow_estimate = partial(_follow_estimate, *known, *model, *followers)
        self._dt = dt
        self._before = StateEstimate()
        self._controller: Any = None
        self._replacements: list[Estimator] = []
        self._parameters: Any = None  # that the replacements have
        self.forget_frame()
        self.configure(parameters)

    def configure(self, parameters: EstimatorParameters) -> None:
        """Take new parameters."""
        self.position_velocity.noise.take(parameters)
        self.contact.configure(parameters)
        self._cheater_mode = parameters.cheater_mode

    def use_estimators_of(self, controller: Any) -> None:
        """Put in the estimators that a RobotController's class attributes name."""
        kinds = (
            controller.contact_estimator,
            controller.orientation_estimator,
            controller.position_estimator,
        )
        own = [kind() if kind else None for kind in kinds]
        self._controller = controller
        self._replacements = [each for each in own if each]
        contact, orientation, position = own
        # The feet's forces are needed whoever judges contact.
        self.estimators = [self.contact, contact] if contact else [self.contact]
        self.estimators += [orientation or self.orientation, position or self.position_velocity]

    def settle(self) -> None:
        """Tell the estimators that the robot is at rest on the ground, as after a fall."""
        for estimator in self.estimators:
            estimator.settle()

    def forget_frame(self) -> None:
        """Let the estimate jump to its source's own world frame. Nothing may be planned in ours."""
        self._changeover: Changeover | None = None
        self._cheating: bool | None = None  # on the last tick

    def run(self, sensors: Sensors, legs: LegData) -> None:
        """Update the estimate, and move the model to it."""
        estimate = self.estimate
        if self._replacements and self._parameters is not self._controller.parameters:
            self._configure_replacements()
        for estimator in self.estimators:
            estimator.run(sensors, legs, estimate)
        if self._cheater_mode or self._cheating is not False or self._changeover:
            cheating = self._cheater_mode and sensors.has_truth
            self._choose_source(sensors, legs, cheating)
            self._cheating = cheating
        self._follow_estimate(sensors, legs)

    def _configure_replacements(self) -> None:
        """This runs inside a tick, where an exception in the user's code ends in damping."""
        for estimator in self._replacements:
            if self._parameters is None:
                estimator.attach(self._controller)
            estimator.set_parameters(self._controller.parameters)
        self._parameters = self._controller.parameters

    def _choose_source(self, sensors: Sensors, legs: LegData, cheating: bool) -> None:
        """Take the truth or the estimators' result, and carry on from the one that was in use."""
        estimate = self.estimate
        before = self._before
        switched = self._cheating == (not cheating)
        if switched:
            before.assign(estimate)
            for estimator in () if cheating else self._cheaters:
                estimator.run(sensors, legs, before)
            if self._changeover:
                self._changeover.apply(before)
            self._changeover = Changeover(self._dt, self.model.robot.time_scale)
        for estimator in self._cheaters if cheating else ():
            estimator.run(sensors, legs, estimate)
        if self._changeover:
            if switched:
                self._changeover.match(before, estimate)
            self._changeover.apply(estimate)


@stage
def _follow_estimate(
    bodies: Multibody,
    contact: ContactState,
    estimate: StateEstimate,
    frames: LegFrames,
    d: Dynamics,
    motors: MotorState,
    support: Support,
    sensors: Sensors,
    legs: LegData,
) -> None:
    follow_motors(bodies, sensors, contact, motors)
    _set_state(estimate, legs, frames, d)
    update_equation_of_motion(bodies, frames, d)
    update_feet(frames, d)
    update_support(contact, estimate, d, support)


@kernel
def _set_state(estimate: StateEstimate, legs: LegData, frames: LegFrames, d: Dynamics) -> None:
    d.position[:] = vec(estimate.position)
    d.rotation[:] = mat(estimate.rotation)
    d.nu[:3] = vec(estimate.omega_body)
    d.nu[3:] = vec(estimate.v_body)
    for leg in range(4):
        frames.q[leg] = vec(legs.q[leg])
        d.nu[6 + 3 * leg :] = vec(legs.qd[leg])
