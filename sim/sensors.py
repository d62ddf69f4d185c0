"""The simulated IMU and joint encoders."""

from collections.abc import Container

import numpy as np

from cheetah.jit import Array, Record, kernel, mat, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.linalg import copy
from cheetah.math.rotations import rotation_exp, rotation_from_quat, store_quat
from cheetah.records import Sensors
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth

_BLOCK = 256  # samples of noise drawn at a time
_MEMORY = 512  # ticks: the longest imu_delay at the shortest controller_dt
_ROUNDING = 1e-9  # [s]


class _Imu(Record):
    period: float  # [s]
    delay: float  # [s]
    accelerometer_noise: float  # [m/s²]
    gyro_noise: float  # [rad/s]
    quat_noise: float  # [rad]
    accelerometer_bias: Array = shape(3)  # [m/s²]
    gyro_bias: Array = shape(3)  # [rad/s]
    orientation_bias: Array = shape(3)  # [rad]
    noise: Array = shape(_BLOCK, 3, 3)  # uniform in ±1
    due: float  # [s] when the next sample arrives
    # The moment that the last sample describes.
    last_time: float  # [s]
    last_velocity: Array = shape(3)  # [m/s] world
    acceleration: Array = shape(3)  # [m/s²] world, the mean up to then


class _Past(Record):
    """The trunk's true motion on the latest ticks, in a ring."""

    count: int
    time: Array = shape(_MEMORY)  # [s]
    rotation: Array = shape(_MEMORY, 3, 3)
    omega_body: Array = shape(_MEMORY, 3)  # [rad/s]
    v_world: Array = shape(_MEMORY, 3)  # [m/s]


class SensorModel:
    """An IMU at the trunk's origin with seeded noise, and exact encoders."""

    def __init__(self, truth: Truth, seed: int) -> None:
        self._truth, self._imu, self._past, self._samples = truth, _Imu(), _Past(), 0
        self._random = np.random.default_rng(seed)
        self.restart(0.0)

    def restart(self, time: float) -> None:
        """Forget the motion before `time`, as after the robot is put somewhere else."""
        self._past.count, self._imu.due = 0, time

    def configure(self, parameters: SimulatorParameters) -> None:
        """Take new parameters."""
        imu, p = self._imu, parameters
        imu.period, imu.delay = 1 / p.imu_rate if p.imu_rate else 0.0, p.imu_delay
        imu.accelerometer_noise = p.vectornav_imu_accelerometer_noise
        imu.gyro_noise, imu.quat_noise = p.vectornav_imu_gyro_noise, p.vectornav_imu_quat_noise
        imu.accelerometer_bias[:], imu.gyro_bias[:] = p.imu_accelerometer_bias, p.imu_gyro_bias
        imu.orientation_bias[:] = p.imu_orientation_bias
        imu.due = min(imu.due, imu.last_time + imu.delay + imu.period)

    def sample(self, time: float, faults: Container[str], sensors: Sensors) -> None:
        """Fill `sensors`. A source that is silent, or fails its checksum, keeps its last sample."""
        row = self._samples % _BLOCK
        if row == 0:
            self._imu.noise = self._random.uniform(-1.0, 1.0, self._imu.noise.shape)
        self._samples += 1
        imu_works = "imu_silent" not in faults
        bus_works = "bus_silent" not in faults and "bus_corrupt" not in faults
        _sample(self._truth, self._imu, self._past, row, time, imu_works, bus_works, sensors)
        if "imu_nan" in faults:
            sensors.quat[:] = sensors.omega_body[:] = sensors.accel_body[:] = np.nan


@stage
def _sample(
    truth: Truth,
    imu: _Imu,
    past: _Past,
    row: int,
    time: float,
    imu_works: bool,
    bus_works: bool,
    out: Sensors,
) -> None:
    out.time = time
    _copy_truth(truth, out)
    now = past.count % _MEMORY
    past.time[now], past.rotation[now] = time, rotation_from_quat(truth.quat)
    past.omega_body[now], past.v_world[now] = vec(truth.omega_body), vec(truth.v_world)
    if past.count == 0:
        imu.last_time, imu.acceleration[:] = time, vec3(0.0, 0.0, 0.0)
        imu.last_velocity[:] = vec(truth.v_world)
    past.count += 1
    if time > imu.due - _ROUNDING:
        imu.due = max(imu.due + imu.period, time)
        _sample_imu(imu, past, row, imu_works, out)
    for leg in range(4 * bus_works):
        out.q[leg], out.qd[leg], out.leg_time[leg] = vec(truth.q[leg]), vec(truth.qd[leg]), time


@kernel
def _copy_truth(truth: Truth, out: Sensors) -> None:
    out.has_truth, out.true_trunk_touched = True, truth.trunk_touched
    out.true_position[:], out.true_v_world[:] = vec(truth.position), vec(truth.v_world)
    out.true_omega_body[:] = vec(truth.omega_body)
    copy(truth.quat, out.true_quat)
    for leg in range(4):
        out.true_q[leg], out.true_qd[leg] = vec(truth.q[leg]), vec(truth.qd[leg])
        out.true_tau[leg], out.true_foot_force[leg] = (
            vec(truth.tau[leg]),
            vec(truth.foot_force[leg]),
        )
        out.true_foot_touched[leg] = truth.foot_touched[leg]


@kernel
def _sample_imu(imu: _Imu, past: _Past, row: int, arrives: bool, out: Sensors) -> None:
    """The accelerometer gives the mean since its last sample, so that it feels every impact."""
    tick, oldest = past.count - 1, max(past.count - _MEMORY, 0)
    while tick > oldest and past.time[tick % _MEMORY] > out.time - imu.delay + _ROUNDING:
        tick -= 1
    then = tick % _MEMORY
    time, v = past.time[then], vec(past.v_world[then])
    if time > imu.last_time:
        imu.acceleration[:] = (v - imu.last_velocity) / (time - imu.last_time)
        imu.last_time, imu.last_velocity[:] = time, v
    if arrives:
        R, noise = mat(past.rotation[then]), mat(imu.noise[row])
        specific_force = R.T @ (imu.acceleration + vec3(0.0, 0.0, GRAVITY))
        out.accel_body[:] = (
            specific_force + imu.accelerometer_noise * noise[0] + imu.accelerometer_bias
        )
        out.omega_body[:] = past.omega_body[then] + imu.gyro_noise * noise[1] + imu.gyro_bias
        tilted = R @ rotation_exp(vec(imu.orientation_bias))
        store_quat(rotation_exp(imu.quat_noise * noise[2]) @ tilted, out.quat)
        out.imu_time = out.time
