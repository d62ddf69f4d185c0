"""The arithmetic of a JointMap, as kernels. A shipped driver's stages call them directly."""

import numpy as np

from cheetah.jit import Array, Record, kernel, shape, stage

Q_DES, QD_DES, KP, KD, TAU_FF = range(5)  # the rows of targets
TIME, POSITION, VELOCITY, TEMPERATURE, TORQUE = range(5)  # and of readings
DAMPING = 1.0  # [N·m·s/rad] sent in place of a command that is refused
_ABSURD = 1e6  # no target, gain or torque of a working controller comes near this


class JointTable(Record):
    """One bus. Each array has a column for each of its `count` joints, and the rest is unused."""

    count: int
    single: bool  # every step of the arithmetic is rounded to float32
    scale: Array = shape(12)  # sign × belt
    offset: Array = shape(12)  # [rad] at the motor
    gain: Array = shape(12)  # of kp and kd on the wire
    low: Array = shape(5, 12)  # the range of the targets, in joint coordinates
    high: Array = shape(5, 12)
    targets: Array = shape(5, 12)  # in joint coordinates
    motor_targets: Array = shape(5, 12)
    motor_readings: Array = shape(5, 12)
    readings: Array = shape(5, 12)  # in joint coordinates


@stage
def fit_targets(table: JointTable) -> int:
    """Cut `targets` to their ranges, and fill `motor_targets`.

    Return −1, or the first joint whose command is refused. The targets are then only damping.
    """
    refused = -1
    for j in range(table.count):
        if refused < 0 and not _fit_joint(table, j):
            refused = j
    if refused >= 0:
        for j in range(table.count):
            for row in range(5):
                table.targets[row, j] = min(DAMPING, table.high[KD, j]) if row == KD else 0.0
    convert_targets(table)
    return refused


@stage
def convert_targets(table: JointTable) -> None:
    """Fill `motor_targets` from `targets`."""
    motor = table.motor_targets
    for j in range(table.count):
        for row in range(5):
            value = _rounded(table, table.targets[row, j])
            if row <= QD_DES:
                value /= table.scale[j]
            else:
                value *= table.scale[j] if row == TAU_FF else table.gain[j]
            motor[row, j] = _rounded(table, value)
        motor[Q_DES, j] = _rounded(table, motor[Q_DES, j] + table.offset[j])


@stage
def convert_readings(table: JointTable) -> None:
    """Fill `readings` from `motor_readings`."""
    motor = table.motor_readings
    joint = table.readings
    for j in range(table.count):
        turned = _rounded(table, motor[POSITION, j] - table.offset[j])
        joint[TIME, j] = motor[TIME, j]
        joint[POSITION, j] = _rounded(table, turned * table.scale[j])
        joint[VELOCITY, j] = _rounded(table, motor[VELOCITY, j] * table.scale[j])
        joint[TEMPERATURE, j] = motor[TEMPERATURE, j]
        joint[TORQUE, j] = _rounded(table, motor[TORQUE, j] / table.scale[j])


@kernel
def _fit_joint(table: JointTable, j: int) -> bool:
    """What is cut from a velocity goes into the torque. Return whether the command can be sent."""
    targets = table.targets
    for row in range(5):
        if not abs(targets[row, j]) < _ABSURD:
            return False
    if targets[KP, j] < 0 or targets[KD, j] < 0:
        return False
    if targets[KP, j] > 0 and _in_range(table, Q_DES, j) != targets[Q_DES, j]:
        return False  # it would pull toward another angle
    beyond = targets[QD_DES, j] - _in_range(table, QD_DES, j)
    if beyond:
        targets[TAU_FF, j] += _in_range(table, KD, j) * beyond
    for row in range(5):
        targets[row, j] = _in_range(table, row, j)
    return True


@kernel
def _in_range(table: JointTable, row: int, j: int) -> float:
    return min(max(table.targets[row, j], table.low[row, j]), table.high[row, j])


@kernel
def _rounded(table: JointTable, value: float) -> float:
    return np.float64(np.float32(value)) if table.single else value
