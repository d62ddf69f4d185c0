"""The simulated IMU."""

import numpy as np

from cheetah.jit import Array, Record, kernel, mat, shape, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import rotation_exp, rotation_from_quat, rotation_z, store_quat
from cheetah.model.multibody import rpy_matrix
from cheetah.records import Sensors
from sim.parameters import SimulatorParameters
from sim.world.sensors.history import (
    OMEGA,
    QUAT,
    ROUNDING,
    TIME,
    VELOCITY,
    SensorHistory,
    recall,
    tick_before,
    time_of,
)

BLOCK = 256  # samples of noise drawn at a time
GYRO_VIBRATION = 0.03  # [rad/s] for each m/s² of the accelerometer's
_ACCELEROMETER_DRIFT = 0.1  # [m/s²] on each axis of an IMU that drifts


class Imu(Record):
    """Its parameters, the errors of its condition, and its state."""

    period: float  # [s]
    delay: float  # [s]
    accelerometer_noise: float  # [m/s²]
    gyro_noise: float  # [rad/s]
    quat_noise: float  # [rad]
    accelerometer_bias: Array = shape(3)  # [m/s²]
    gyro_bias: Array = shape(3)  # [rad/s]
    orientation_bias: Array = shape(3)  # [rad]
    mounting: Array = shape(3, 3)  # IMU to trunk
    gyro_drift: Array = shape(3)  # [rad/s]; the yaw drifts by the last
    accelerometer_drift: Array = shape(3)  # [m/s²]
    vibration: float  # [m/s²] σ
    noise: Array = shape(BLOCK, 3, 3)  # uniform in ±1
    shaking: Array = shape(BLOCK, 2, 3)  # standard normal
    due: float  # [s] when the next sample arrives
    # The moment that the last sample describes.
    last_time: float  # [s]
    last_velocity: Array = shape(3)  # [m/s] world
    acceleration: Array = shape(3)  # [m/s²] world, the mean up to then


def draw_imu(errors: dict[str, float], random: np.random.Generator) -> Imu:
    """Return an IMU whose errors have a condition's sizes, and random signs."""
    imu, (tilt, gyro, accelerometer) = Imu(), random.choice([-1.0, 1.0], (3, 3))
    roll, pitch = errors["imu_tilt"] * tilt[:2]
    imu.mounting = rpy_matrix((roll, pitch, 0.0))
    imu.vibration = errors["vibration"]
    imu.gyro_drift = errors["imu_drift"] * gyro
    imu.accelerometer_drift = _ACCELEROMETER_DRIFT * bool(errors["imu_drift"]) * accelerometer
    return imu


def configure_imu(imu: Imu, p: SimulatorParameters) -> None:
    """Take new parameters."""
    imu.period = 1 / p.imu_rate if p.imu_rate else 0.0
    imu.delay = p.imu_delay
    imu.accelerometer_noise = p.vectornav_imu_accelerometer_noise
    imu.gyro_noise = p.vectornav_imu_gyro_noise
    imu.quat_noise = p.vectornav_imu_quat_noise
    imu.accelerometer_bias[:] = p.imu_accelerometer_bias
    imu.gyro_bias[:] = p.imu_gyro_bias
    imu.orientation_bias[:] = p.imu_orientation_bias
    imu.due = min(imu.due, imu.last_time + imu.delay + imu.period)


@kernel
def sample_imu(
    imu: Imu, past: SensorHistory, row: int, age: float, arrives: bool, out: Sensors
) -> None:
    """Give a sample if one is due. It is `age` seconds old, on top of the IMU's own delay.

    The accelerometer gives the mean since its last sample, so that it feels every impact.
    """
    if out.time <= imu.due - ROUNDING:
        return
    imu.due = max(imu.due + imu.period, out.time)
    recall(past, time_of(past, tick_before(past, out.time - imu.delay)) - age)
    time = past.then[TIME]
    v = vec(past.then[VELOCITY:])
    if past.count == 1:
        imu.last_time = time
        imu.last_velocity[:] = v
        imu.acceleration[:] = vec3(0.0, 0.0, 0.0)
    if time > imu.last_time + ROUNDING:
        imu.acceleration[:] = (v - imu.last_velocity) / (time - imu.last_time)
        imu.last_time = time
        imu.last_velocity[:] = v
    if not arrives:
        return
    R = rotation_from_quat(past.then[QUAT:OMEGA]) @ mat(imu.mounting)
    noise = mat(imu.noise[row])
    specific_force = R.T @ (imu.acceleration + vec3(0.0, 0.0, GRAVITY))
    error = imu.vibration * vec(imu.shaking[row, 0]) + imu.accelerometer_drift
    out.accel_body[:] = (
        specific_force + imu.accelerometer_noise * noise[0] + imu.accelerometer_bias + error
    )
    omega = vec(past.then[OMEGA:]) @ imu.mounting
    error = GYRO_VIBRATION * imu.vibration * vec(imu.shaking[row, 1]) + imu.gyro_drift
    out.omega_body[:] = omega + imu.gyro_noise * noise[1] + imu.gyro_bias + error
    believed = rotation_z(imu.gyro_drift[2] * time) @ R @ rotation_exp(vec(imu.orientation_bias))
    store_quat(rotation_exp(imu.quat_noise * noise[2]) @ believed, out.quat)
    out.imu_time = out.time
