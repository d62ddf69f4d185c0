"""The state estimate, and the base class of what fills it."""

from cheetah.component import Component
from cheetah.control.leg_controller import LegData
from cheetah.jit import Array, Mat3, Record, kernel, shape, vec
from cheetah.math.rotations import rpy_from_rotation, store_quat
from cheetah.records import Sensors

__all__ = ["Estimator", "StateEstimate", "set_attitude"]


class StateEstimate(Record):
    """The trunk's state, in a world frame that starts beneath it with zero yaw."""

    position: Array = shape(3)  # [m]
    quat: Array = shape(4)  # (w, x, y, z)
    rotation: Array = shape(3, 3)  # trunk to world
    rpy: Array = shape(3)  # [rad]
    v_world: Array = shape(3)  # [m/s]
    v_body: Array = shape(3)  # [m/s]
    omega_world: Array = shape(3)  # [rad/s]
    omega_body: Array = shape(3)  # [rad/s]
    accel_world: Array = shape(3)  # [m/s²] specific force: +9.81 on z at rest
    accel_body: Array = shape(3)  # [m/s²]
    contact: Array = shape(4)  # trust that each foot is planted, from 0 to 1


class Estimator(Component):
    """Fills part of the estimate, once per tick, after the estimators before it. Override `run`.

    A controller names the subclass in `contact_estimator`, `orientation_estimator` or
    `position_estimator`. It is made without arguments.
    """

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        """Update `estimate` in place.

        Args:
            sensors: This tick's readings.
            legs: The joints' angles and rates, and the feet's kinematics.
            estimate: The last tick's estimate, as the estimators before this one have changed it.
        """
        raise NotImplementedError(f"{type(self).__name__} must define run()")

    def settle(self) -> None:
        """Called when the robot is known to be at rest on the ground, as after a fall."""


@kernel
def set_attitude(estimate: StateEstimate, R: Mat3, omega_body: Array, accel_body: Array) -> None:
    """Fill every field of the orientation, the angular velocity and the acceleration.

    Args:
        estimate: Changed in place.
        R: The rotation from the trunk to the world, (3, 3).
        omega_body: The angular velocity in the trunk's axes [rad/s], (3,).
        accel_body: The specific force in those axes [m/s²], (3,).
    """
    estimate.rotation[:] = R
    estimate.rpy[:] = rpy_from_rotation(R)
    store_quat(R, estimate.quat)
    estimate.omega_body[:] = vec(omega_body)
    estimate.omega_world[:] = R @ omega_body
    estimate.accel_body[:] = vec(accel_body)
    estimate.accel_world[:] = R @ accel_body
