"""By how much a Go2's motors overstate their rates.

Each motor's reported rate ÷ the slope of its angle is found by least squares over short windows.
It is learnt, because robots differ, and a simulator of one does not overstate at all.
"""

import math

from cheetah.jit import Array, Record, kernel, shape, stage
from robot.drivers.unitree.codec import ANGLE, MOTORS, RATE, Wire

_USUAL = 1.14  # the mean on a real Go2, whose joints had 1.12 to 1.16
_LEAST = 0.8  # of one window's ratio
_MOST = 1.5
_WINDOW = 0.1  # [s]
_LONGEST_GAP = 0.015  # [s] between states, over which a rate can be integrated
_LEAST_TRAVEL = 0.02  # [rad] in a window
_PRIOR = 0.01  # [rad²] the weight of _USUAL
_MEMORY = 10.0  # [rad²]


class RateScale(Record):
    """Arrays have an entry for each motor."""

    scale: Array = shape(MOTORS)  # reported rate ÷ true rate
    weight: Array = shape(MOTORS)  # [rad²] of the evidence; 0 until the robot has shown a clock
    began: float  # [s] of the window
    time: float  # [s] of the last state
    start: Array = shape(MOTORS)  # [rad] at the window's beginning
    integral: Array = shape(MOTORS)  # [rad] of the reported rate since then
    rate: Array = shape(MOTORS)  # [rad/s] the last that was reported


def make_rate_scale() -> RateScale:
    """Return one that trusts the rates, as those of a simulator without a clock can be."""
    rates = RateScale()
    rates.scale[:] = 1.0
    rates.time = -math.inf
    return rates


@stage
def learn_rates(wire: Wire, time: float, rates: RateScale) -> None:
    """Take `wire.motors`, which were read at `time` [s] on the robot's own clock."""
    dt = time - rates.time
    is_joined = 0.0 < dt <= _LONGEST_GAP
    is_over = not is_joined or time - rates.began >= _WINDOW
    for i in range(MOTORS):
        if rates.weight[i] == 0.0:
            rates.weight[i] = _PRIOR
            rates.scale[i] = _USUAL
        rates.integral[i] += (rates.rate[i] + wire.motors[RATE, i]) / 2 * dt
        rates.rate[i] = wire.motors[RATE, i]
        if is_over:
            if is_joined:
                _learn(rates, i, wire.motors[ANGLE, i] - rates.start[i])
            rates.start[i] = wire.motors[ANGLE, i]
            rates.integral[i] = 0.0
    rates.time = time
    if is_over:
        rates.began = time


@kernel
def _learn(rates: RateScale, i: int, travel: float) -> None:
    if abs(travel) > _LEAST_TRAVEL and math.isfinite(travel + rates.integral[i]):
        ratio = min(max(rates.integral[i] / travel, _LEAST), _MOST)
        weight = min(travel * travel, 1.0)
        rates.weight[i] = min(rates.weight[i] + weight, _MEMORY)
        rates.scale[i] += weight / rates.weight[i] * (ratio - rates.scale[i])
