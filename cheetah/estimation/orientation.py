"""The trunk's orientation, from an IMU that reports a quaternion."""

from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import Estimator, StateEstimate, set_attitude
from cheetah.jit import Array, Record, shape, stage
from cheetah.math.rotations import rotation_from_quat, rotation_z, rpy_from_rotation
from cheetah.records import Sensors


class _Heading(Record):
    known: bool
    world_from_imu: Array = shape(3, 3)


class OrientationEstimator(Estimator):
    """Takes the IMU's orientation, less the yaw of its first sample."""

    def __init__(self) -> None:
        self._heading = _Heading()

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _estimate_orientation(sensors, self._heading, estimate)


@stage
def _estimate_orientation(sensors: Sensors, heading: _Heading, estimate: StateEstimate) -> None:
    R = rotation_from_quat(sensors.quat)
    if not heading.known:
        heading.known, heading.world_from_imu[:] = True, rotation_z(-rpy_from_rotation(R)[2])
    set_attitude(estimate, heading.world_from_imu @ R, sensors.omega_body, sensors.accel_body)
