"""StateEstimatorContainer: the estimators in order, and the model at their result."""

from cheetah.control.leg_controller import LegData
from cheetah.dynamics.equations import Dynamics, update_equation_of_motion, update_feet
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.cheater import CheaterOrientationEstimator, CheaterPositionVelocityEstimator
from cheetah.estimation.contact import ContactEstimator, ContactParameters
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.estimation.kalman import KalmanParameters, LinearKFPositionVelocityEstimator
from cheetah.estimation.orientation import OrientationEstimator
from cheetah.jit import mat, stage, vec
from cheetah.model.kinematics import LegFrames
from cheetah.model.robot import Robot
from cheetah.parameters import parameter
from cheetah.records import Sensors

__all__ = ["StateEstimatorContainer"]


class EstimatorParameters(KalmanParameters, ContactParameters):
    """The parameters of the standard estimators."""

    cheater_mode: bool = parameter(False, "Use the simulator's true state as the estimate")


class StateEstimatorContainer:
    """Runs `estimators` in order on each tick. Add to that list, or replace its entries."""

    def __init__(self, robot: Robot, dt: float, parameters: EstimatorParameters) -> None:
        self.estimate, self.model = StateEstimate(), FloatingBaseModel(robot)
        self.contact = ContactEstimator(self.model, dt)
        self.orientation = OrientationEstimator()
        self.position_velocity = LinearKFPositionVelocityEstimator(robot, dt, parameters)
        self.estimators: list[Estimator] = [self.contact, self.orientation, self.position_velocity]
        self._cheaters = [CheaterOrientationEstimator(), CheaterPositionVelocityEstimator()]
        self._bodies = robot.bodies
        self.configure(parameters)

    def configure(self, parameters: EstimatorParameters) -> None:
        """Take new parameters."""
        self.position_velocity.noise.take(parameters)
        self.contact.configure(parameters)
        self._cheater_mode = parameters.cheater_mode

    def run(self, sensors: Sensors, legs: LegData) -> None:
        """Update the estimate, and move the model to it."""
        estimate, model = self.estimate, self.model
        for estimator in self.estimators:
            estimator.run(sensors, legs, estimate)
        if self._cheater_mode and sensors.has_truth:
            for estimator in self._cheaters:
                estimator.run(sensors, legs, estimate)
        _set_state(estimate, legs, model.frames, model.dynamics)
        update_equation_of_motion(self._bodies, model.frames, model.dynamics)
        update_feet(model.frames, model.dynamics)


@stage
def _set_state(estimate: StateEstimate, legs: LegData, frames: LegFrames, d: Dynamics) -> None:
    d.position[:], d.rotation[:] = vec(estimate.position), mat(estimate.rotation)
    d.nu[:3], d.nu[3:] = vec(estimate.omega_body), vec(estimate.v_body)
    for leg in range(4):
        frames.q[leg], d.nu[6 + 3 * leg :] = vec(legs.q[leg]), vec(legs.qd[leg])
