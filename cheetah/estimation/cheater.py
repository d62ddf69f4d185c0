"""Estimators that copy the simulator's truth, to tell a fault of control from one of estimation."""

from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import Estimator, StateEstimate, set_attitude
from cheetah.jit import mat, stage, vec
from cheetah.math.rotations import rotation_from_quat
from cheetah.records import Sensors


class CheaterOrientationEstimator(Estimator):
    """Copies the true orientation and angular velocity."""

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _copy_orientation(sensors, estimate)


class CheaterPositionVelocityEstimator(Estimator):
    """Copies the true position and velocity."""

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _copy_position(sensors, estimate)


@stage
def _copy_orientation(sensors: Sensors, estimate: StateEstimate) -> None:
    R = rotation_from_quat(sensors.true_quat)
    set_attitude(estimate, R, sensors.true_omega_body, sensors.accel_body)


@stage
def _copy_position(sensors: Sensors, estimate: StateEstimate) -> None:
    estimate.position[:] = vec(sensors.true_position)
    estimate.v_world[:] = vec(sensors.true_v_world)
    estimate.v_body[:] = mat(estimate.rotation).T @ sensors.true_v_world
