"""The simulator's parameters. Those that Cheetah-Software also has keep their names."""

from cheetah.parameters import Parameters, parameter


class SimulatorParameters(Parameters):
    """The parameters that the physics process owns."""

    dynamics_dt: float = parameter(
        0.001,
        "Longest physics step; a tick is split into equal steps",
        "s",
        ge=1e-5,
        le=0.002,
        at_start=True,
    )
    simulation_speed: float = parameter(
        1.0, "Simulated seconds per real second, when running in real time", ge=0.001, le=1000
    )
    command_timeout: float = parameter(
        0.01, "Time without a new command after which the boards damp", "s", gt=0, le=1
    )
    vectornav_imu_accelerometer_noise: float = parameter(
        0.005, "Half-width of the accelerometer's uniform noise", "m/s²", ge=0, le=100
    )
    vectornav_imu_gyro_noise: float = parameter(
        0.005, "Half-width of the gyro's uniform noise", "rad/s", ge=0, le=10
    )
    vectornav_imu_quat_noise: float = parameter(
        0.003, "Half-width of the orientation's uniform noise", "rad", ge=0, le=1
    )
