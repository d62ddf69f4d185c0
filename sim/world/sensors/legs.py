"""What the legs report: angles, rates, currents, and on some robots foot pads and temperatures."""

import numpy as np

from cheetah.jit import Array, Record, kernel, shape
from cheetah.records import Sensors
from sim.physics.motors import Motors
from sim.physics.true_robot import TrueRobot
from sim.world.sensors.history import CURRENT, FOOT_FORCE, QD, Q, SensorHistory, recall
from sim.world.sensors.imu import BLOCK

_TORQUE_NOISE = 0.005  # σ, of the peak torque
_PAD_GAIN = (0.7, 1.5)  # [counts/N] a guess
_PAD_OFFSET = (0.03, 0.2)  # of the robot's weight
_PAD_NOISE = 0.01  # of the robot's weight
_TEMPERATURE_STEP = 1.0  # [K]


class LegSensors(Record):
    """Their errors. A step of 0 is no rounding."""

    angle_step: Array = shape(4, 3)  # [rad]
    rate_step: Array = shape(4, 3)  # [rad/s]
    rate_noise: float  # [rad/s] σ
    torque_noise: Array = shape(4, 3)  # [N·m] σ
    has_pads: bool
    pad_gain: Array = shape(4)
    pad_offset: Array = shape(4)
    pad_noise: float  # σ
    has_thermometers: bool
    noise: Array = shape(BLOCK, 4, 7)  # standard normal: for each leg's rates, torques and pad


def draw_leg_sensors(true: TrueRobot, random: np.random.Generator) -> LegSensors:
    """Return a robot's sensors, with the errors of its condition."""
    s = LegSensors()
    robot = true.robot
    s.has_pads = robot.description.sensors.foot_force
    s.has_thermometers = robot.description.sensors.motor_temperature
    s.rate_noise = true.errors["rate_noise"]
    s.pad_gain[:] = 1.0
    if s.rate_noise or not true.ideal:
        actuators = [[joint.actuator for joint in leg.joints] for leg in robot.legs]
        s.angle_step[:] = [[each.angle_step for each in leg] for leg in actuators]
        s.rate_step[:] = [[each.rate_step for each in leg] for leg in actuators]
    if not true.ideal:
        s.torque_noise = _TORQUE_NOISE * true.rated_torque
        s.pad_noise = _PAD_NOISE * robot.weight
        s.pad_gain = random.uniform(*_PAD_GAIN, 4)
        s.pad_offset = robot.weight * random.uniform(*_PAD_OFFSET, 4)
    return s


@kernel
def sample_legs(
    s: LegSensors, motors: Motors, past: SensorHistory, row: int, age: float, out: Sensors
) -> None:
    """Give the readings of `age` seconds ago, stamped with the time of their arrival."""
    recall(past, out.time - age)
    for leg in range(4):
        noise = s.noise[row, leg]
        out.leg_time[leg] = out.time
        for j in range(3):
            i = 3 * leg + j
            q = past.then[Q + i] + motors.zero_error[leg, j]
            qd = past.then[QD + i] + s.rate_noise * noise[j]
            out.q[leg, j] = _rounded(q, s.angle_step[leg, j])
            out.qd[leg, j] = _rounded(qd, s.rate_step[leg, j])
            out.tau[leg, j] = past.then[CURRENT + i] + s.torque_noise[leg, j] * noise[3 + j]
            if s.has_thermometers:
                temperature = _rounded(motors.temperature[leg, j], _TEMPERATURE_STEP)
                out.motor_temperature[leg, j] = temperature
        if s.has_pads:
            pressed = s.pad_gain[leg] * past.then[FOOT_FORCE + leg]
            out.foot_force[leg] = pressed + s.pad_offset[leg] + s.pad_noise * noise[6]
    out.battery_voltage = motors.voltage


@kernel
def _rounded(value: float, step: float) -> float:
    return step * np.rint(value / step) if step > 0.0 else value
