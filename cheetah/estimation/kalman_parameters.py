"""The Kalman filter's noises, as parameters and as the record that its kernel reads."""

from cheetah.jit import Record
from cheetah.model.similarity import similar
from cheetah.parameters import Parameters, parameter


class KalmanParameters(Parameters):
    """The filter's noises, scaled as in Cheetah-Software so that its files carry over."""

    imu_process_noise_position: float = parameter(
        0.02, "Growth of the position's variance, × 20", "m²/s", gt=0, le=1e3, times=(0, 100)
    )
    imu_process_noise_velocity: float = parameter(
        0.02,
        "Growth of the velocity's variance, × 20 / 9.8",
        "m²/s³",
        gt=0,
        le=1e3,
        times=(0.01, 100),
    )
    foot_process_noise_position: float = parameter(
        0.002, "Growth of a planted foot's variance", "m²/s", gt=0, le=1e3, times=(0.01, 100)
    )
    foot_sensor_noise_position: float = parameter(
        0.001, "Variance of a foot's position by kinematics", "m²", gt=0, le=1e3, times=(0.01, 100)
    )
    foot_sensor_noise_velocity: float = parameter(
        0.1,
        "Variance of the velocity that a planted foot implies",
        "m²/s²",
        gt=0,
        le=1e3,
        times=(0.01, 100),
    )
    foot_height_sensor_noise: float = parameter(
        0.001,
        "Variance of the ground's height under a planted foot",
        "m²",
        gt=0,
        le=1e6,
        times=(0.01, 1e6),
    )
    swing_noise_factor: float = parameter(
        1e4,
        "How many times noisier a foot is with no trust; Cheetah-Software has 100",
        ge=0,
        le=1e9,
        within=(100, 1e6),
    )
    slip_speed: float = parameter(
        similar(0.3, m=1, s=-1),
        "Apparent speed of a planted foot at which its noise doubles",
        "m/s",
        gt=0,
        le=1e12,
        within=(0.1, 1e12),
    )
    bias_learning_rate: float = parameter(
        0.5,
        "How fast the filter's corrections are put down to the accelerometer's bias",
        "1/s",
        ge=0,
        le=10,
        within=(0, 2),
    )


class KalmanNoise(Record):
    """KalmanParameters, for the kernel."""

    imu_process_noise_position: float
    imu_process_noise_velocity: float
    foot_process_noise_position: float
    foot_sensor_noise_position: float
    foot_sensor_noise_velocity: float
    foot_height_sensor_noise: float
    swing_noise_factor: float
    slip_speed: float
    bias_learning_rate: float
