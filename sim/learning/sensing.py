"""BatchSensors: the errors of a condition, on the readings that a policy sees."""

import numpy as np

from cheetah.jit import Array
from sim.physics.true_robot import TrueRobot
from sim.world.sensors.imu import GYRO_VIBRATION, draw_imu


class BatchSensors:
    """Has each robot's own errors, as SensorModel has those of one."""

    def __init__(self, count: int) -> None:
        self._mounting = np.zeros((count, 3, 3))  # IMU to trunk
        self._gyro_drift = np.zeros((count, 3))  # [rad/s]
        self._gyro_noise = np.zeros((count, 1))  # [rad/s] σ
        self._zero_error = np.zeros((count, 4, 3))  # [rad]
        self._rate_noise = np.zeros((count, 1, 1))  # [rad/s] σ

    def draw(self, i: int, true: TrueRobot, random: np.random.Generator) -> None:
        """Give a robot new errors."""
        imu = draw_imu(true.errors, random)
        self._mounting[i] = imu.mounting
        self._gyro_drift[i] = imu.gyro_drift
        self._gyro_noise[i] = GYRO_VIBRATION * imu.vibration
        self._zero_error[i] = true.motors.zero_error
        self._rate_noise[i] = true.errors["rate_noise"]

    def read(
        self, rotation: Array, omega_body: Array, q: Array, qd: Array, random: np.random.Generator
    ) -> dict[str, Array]:
        """Return these true values as they are measured, by their names."""
        shaking = self._gyro_noise * random.standard_normal(omega_body.shape)
        return {
            "rotation": rotation @ self._mounting,
            "omega_body": np.vecmat(omega_body, self._mounting) + self._gyro_drift + shaking,
            "q": q + self._zero_error,
            "qd": qd + self._rate_noise * random.standard_normal(qd.shape),
        }
