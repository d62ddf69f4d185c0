"""The simulated IMU and joint encoders."""

from collections.abc import Container

import numpy as np

from cheetah.jit import Array, Record, kernel, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.linalg import copy
from cheetah.math.rotations import rotation_exp, rotation_from_quat, store_quat
from cheetah.records import Sensors
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth

_BLOCK = 256  # samples of noise drawn at a time


class _Imu(Record):
    accelerometer_noise: float  # [m/s²]
    gyro_noise: float  # [rad/s]
    quat_noise: float  # [rad]
    noise: Array = shape(_BLOCK, 3, 3)  # uniform in ±1
    last_time: float  # [s]
    last_velocity: Array = shape(3)  # [m/s] world


class SensorModel:
    """An IMU at the trunk's origin with seeded noise, and exact encoders."""

    def __init__(self, truth: Truth, seed: int) -> None:
        self._truth, self._imu, self._samples = truth, _Imu(), 0
        self._random = np.random.default_rng(seed)
        self.restart(0.0)

    def restart(self, time: float) -> None:
        """Forget the motion before `time`, as after the robot is put somewhere else."""
        self._imu.last_time, self._imu.last_velocity = time - 1.0, self._truth.v_world

    def configure(self, parameters: SimulatorParameters) -> None:
        """Take new parameters."""
        self._imu.accelerometer_noise = parameters.vectornav_imu_accelerometer_noise
        self._imu.gyro_noise = parameters.vectornav_imu_gyro_noise
        self._imu.quat_noise = parameters.vectornav_imu_quat_noise

    def sample(self, time: float, faults: Container[str], sensors: Sensors) -> None:
        """Fill `sensors`. A source that is silent, or fails its checksum, keeps its last sample."""
        row = self._samples % _BLOCK
        if row == 0:
            self._imu.noise = self._random.uniform(-1.0, 1.0, self._imu.noise.shape)
        self._samples += 1
        imu_works = "imu_silent" not in faults
        bus_works = "bus_silent" not in faults and "bus_corrupt" not in faults
        _sample(self._truth, self._imu, row, time, imu_works, bus_works, sensors)
        if "imu_nan" in faults:
            sensors.quat[:] = sensors.omega_body[:] = sensors.accel_body[:] = np.nan


@stage
def _sample(
    truth: Truth, imu: _Imu, row: int, time: float, imu_works: bool, bus_works: bool, out: Sensors
) -> None:
    out.time, out.has_truth = time, True
    out.true_position[:], out.true_v_world[:] = vec(truth.position), vec(truth.v_world)
    out.true_omega_body[:] = vec(truth.omega_body)
    copy(truth.quat, out.true_quat)
    if imu_works:
        _sample_imu(truth, imu, row, out)
    imu.last_time, imu.last_velocity[:] = time, vec(truth.v_world)
    for leg in range(4 * bus_works):
        out.q[leg], out.qd[leg], out.leg_time[leg] = vec(truth.q[leg]), vec(truth.qd[leg]), time


@kernel
def _sample_imu(truth: Truth, imu: _Imu, row: int, out: Sensors) -> None:
    """The accelerometer gives the mean since its last sample, so that it feels every impact."""
    R, noise = rotation_from_quat(truth.quat), imu.noise[row]
    acceleration = (vec(truth.v_world) - imu.last_velocity) / (out.time - imu.last_time)
    specific_force = R.T @ (acceleration + vec3(0.0, 0.0, GRAVITY))
    out.accel_body[:] = specific_force + imu.accelerometer_noise * vec(noise[0])
    out.omega_body[:] = truth.omega_body + imu.gyro_noise * vec(noise[1])
    store_quat(rotation_exp(imu.quat_noise * vec(noise[2])) @ R, out.quat)
    out.imu_time = out.time
