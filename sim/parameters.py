"""The simulator's parameters. Those that Cheetah-Software also has keep their names."""

from typing import Annotated

from pydantic import Field

from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, parameter

MAX_IMU_DELAY = 0.1  # [s]

_Bias = Annotated[float, Field(ge=-10, le=10)]
_Place = Annotated[float, Field(ge=-1e4, le=1e4)]
_ZERO = (0.0, 0.0, 0.0)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _stand_stiffness(robot: Robot) -> float:
    """The robot's weight stretches the stand by an eighth of its height."""
    return _rounded(8.3 * robot.weight / robot.stand_height)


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
    imu_rate: float = parameter(
        0.0, "How often an IMU sample arrives; 0 is on every tick", "Hz", ge=0, le=1e5
    )
    imu_delay: float = parameter(
        0.0, "Age of an IMU sample when it arrives", "s", ge=0, le=MAX_IMU_DELAY
    )
    imu_gyro_bias: tuple[_Bias, _Bias, _Bias] = parameter(
        _ZERO, "Constant error of the gyro, in trunk axes", "rad/s"
    )
    imu_accelerometer_bias: tuple[_Bias, _Bias, _Bias] = parameter(
        _ZERO, "Constant error of the accelerometer, in trunk axes", "m/s²"
    )
    imu_orientation_bias: tuple[_Bias, _Bias, _Bias] = parameter(
        _ZERO, "Constant error of the orientation: a tilt about the trunk's x, y and z", "rad"
    )
    map_rate: float = parameter(
        10.0, "How often a controller that wants maps gets one; 0 is never", "Hz", ge=0, le=100
    )
    map_noise: float = parameter(
        0.005, "Standard deviation of each height in a map", "m", ge=0, le=1
    )
    map_delay: float = parameter(0.1, "Age of a map when it arrives", "s", ge=0, le=5)
    use_spring_damper: bool = parameter(
        False, "Make the terrain soft, by floor_kp and floor_kd (native physics only)"
    )
    floor_kp: float = parameter(
        5e5, "Stiffness of soft terrain: it pushes with kp × depth^1.5", "N/m^1.5", ge=1, le=1e12
    )
    floor_kd: float = parameter(
        5000.0, "Damping of soft terrain: it adds kd × √depth × speed", "N·s/m^1.5", ge=0, le=1e10
    )
    go_home: bool = parameter(False, "Hold the trunk in a test stand, at home_pos and home_rpy")
    home_pos: tuple[_Place, _Place, _Place] = parameter(
        lambda robot: (0.0, 0.0, _rounded(1.72 * robot.stand_height)),
        "Where the test stand holds the trunk",
        "m",
    )
    home_rpy: tuple[_Place, _Place, _Place] = parameter(
        _ZERO, "Roll, pitch and yaw at which the test stand holds the trunk", "rad"
    )
    home_kp_lin: float = parameter(
        _stand_stiffness, "Stiffness of the test stand", "N/m", ge=0, le=1e9
    )
    home_kd_lin: float = parameter(
        lambda robot: _rounded(2 * (robot.mass * _stand_stiffness(robot)) ** 0.5),
        "Damping of the test stand",
        "N·s/m",
        ge=0,
        le=1e9,
    )
    home_kp_ang: float = parameter(
        lambda robot: _rounded(10 * robot.weight * robot.stand_height),
        "Stiffness of the test stand against turning",
        "N·m/rad",
        ge=0,
        le=1e9,
    )
    home_kd_ang: float = parameter(
        lambda robot: _rounded(13.8 * robot.weight * robot.stand_height * robot.time_scale),
        "Damping of the test stand against turning",
        "N·m·s/rad",
        ge=0,
        le=1e9,
    )
