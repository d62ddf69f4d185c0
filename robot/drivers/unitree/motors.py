"""Between a Go2's motors, by their places in its messages, and the joints of a JointTable."""

import math

from cheetah.jit import Array, Integers, Record, shape, stage
from robot.drivers import joint_table as rows
from robot.drivers.joint_table import JointTable
from robot.drivers.unitree.codec import ANGLE, ERRORS, LOST, RATE, TEMPERATURE, TORQUE, Wire
from robot.drivers.unitree.rates import RateScale


class Motors(Record):
    """Arrays have an entry for each joint of the bus."""

    slot: Integers = shape(12)  # its motor's place in a message
    lost: Array = shape(12)  # that motor's count of lost packets, in the last state


@stage
def read_motors(wire: Wire, rates: RateScale, now: float, motors: Motors, table: JointTable) -> int:
    """Fill `motor_readings`. Return the first joint whose motor has an error flag, or −1."""
    failed = -1
    out = table.motor_readings
    for j in range(table.count):
        i = motors.slot[j]
        if wire.motors[LOST, i] <= motors.lost[j]:  # or else these are its last values again
            out[rows.TIME, j] = now
        motors.lost[j] = wire.motors[LOST, i]
        is_finite = math.isfinite(wire.motors[TORQUE, i])
        out[rows.POSITION, j] = wire.motors[ANGLE, i] if is_finite else math.nan
        out[rows.VELOCITY, j] = wire.motors[RATE, i] / rates.scale[i]
        out[rows.TORQUE, j] = wire.motors[TORQUE, i]
        out[rows.TEMPERATURE, j] = wire.motors[TEMPERATURE, i]
        if failed < 0 and wire.motors[ERRORS, i] != 0.0:
            failed = j
    return failed


@stage
def write_motors(table: JointTable, motors: Motors, rates: RateScale, wire: Wire) -> None:
    """Fill `wire.targets`. A motor's damper acts on the rate that it reports."""
    for j in range(table.count):
        i = motors.slot[j]
        for row in range(5):
            wire.targets[row, i] = table.motor_targets[row, j]
        wire.targets[rows.QD_DES, i] *= rates.scale[i]
        wire.targets[rows.KD, i] /= rates.scale[i]
