"""Whether the sensors can be believed."""

from cheetah.jit import stage
from cheetah.math.linalg import all_finite
from cheetah.records import Sensors, StopCause


@stage
def sensor_fault(sensors: Sensors, timeout: float) -> int:
    """Return the StopCause that the sensors give, or 0."""
    w, x, y, z = sensors.quat
    unit = 0.5 < w * w + x * x + y * y + z * z < 2.0
    if not (unit and all_finite(sensors.omega_body) and all_finite(sensors.accel_body)):
        return StopCause.IMU_INVALID.value
    if not (all_finite(sensors.q) and all_finite(sensors.qd)):
        return StopCause.JOINTS_INVALID.value
    if not sensors.time - sensors.imu_time <= timeout:
        return StopCause.IMU_SILENT.value
    for leg in range(4):
        if not sensors.time - sensors.leg_time[leg] <= timeout:
            return StopCause.JOINTS_SILENT.value
    return StopCause.NONE.value
