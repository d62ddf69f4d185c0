"""Whether the sensors can be believed."""

from cheetah.jit import stage
from cheetah.math.linalg import all_finite
from cheetah.records import Sensors, StopCause

_MIN_SQUARE = 0.5  # of a valid quaternion's norm
_MAX_SQUARE = 2.0


@stage
def sensor_fault(sensors: Sensors, timeout: float) -> int:
    """Return the StopCause that the sensors give, or 0."""
    w, x, y, z = sensors.quat
    square = w * w + x * x + y * y + z * z
    unwritten = square == 0.0 and sensors.imu_time == 0.0  # its time only looks fresh
    if unwritten or not sensors.time - sensors.imu_time <= timeout:
        return StopCause.IMU_SILENT.value
    if not (
        _MIN_SQUARE < square < _MAX_SQUARE
        and all_finite(sensors.omega_body)
        and all_finite(sensors.accel_body)
    ):
        return StopCause.IMU_INVALID.value
    if not (all_finite(sensors.q) and all_finite(sensors.qd)):
        return StopCause.JOINTS_INVALID.value
    for leg in range(4):
        if not sensors.time - sensors.leg_time[leg] <= timeout:
            return StopCause.JOINTS_SILENT.value
    return StopCause.NONE.value
