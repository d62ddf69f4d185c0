"""The motors as they truly are, with their heat and their battery."""

import math

from cheetah.dynamics.heat import AMBIENT_TEMPERATURE, heat_windings
from cheetah.jit import Array, Record, kernel, shape
from cheetah.math.rotations import clip
from cheetah.model.multibody import Multibody

_COPPER = 0.0039  # [1/K] the rise of its resistance
_DERATING = 20.0  # [K] beyond its limit, where a board has cut a winding's current to nothing
_EMPTY = 0.8  # of `battery_voltage`: from 4.0 V a cell to 3.2 V
_DEEPEST_SAG = 0.5  # of the open-circuit voltage, where a battery gives the most power it can
_HIGHEST_VOLTAGE = 1.1  # of `battery_voltage`, when the motors brake
_SUPPLY_TIME = 0.005  # [s] for which the boards' capacitors smooth the battery's current


class Motors(Record):
    """Their errors, and their state."""

    strength: Array = shape(4, 3)  # true torque ÷ the torque that the current stands for
    zero_error: Array = shape(4, 3)  # [rad] the angle that a board reads, less the true one
    lag: float  # [s] of the current
    load_friction: float  # dry friction ÷ torque, on top of the joint's own
    derates: bool  # the windings heat up, and the battery sags
    current: Array = shape(4, 3)  # [N·m] as the torque that it stands for
    temperature: Array = shape(4, 3)  # [°C]
    voltage: float  # [V] at the battery's terminals
    drawn: float  # [A] from the battery
    spent: float  # [W·h]


@kernel
def current_limit(bodies: Multibody, motors: Motors, leg: int, j: int) -> float:
    """Return the most that a board gives [N·m]. It derates a winding that is too hot."""
    excess = motors.temperature[leg, j] - bodies.max_temperature[leg, j]
    peak = min(bodies.torque_limit[leg, j], bodies.peak_torque[leg, j])
    return peak * clip(1.0 - excess / _DERATING, 0.0, 1.0)


@kernel
def voltage_line(bodies: Multibody, motors: Motors, leg: int, j: int) -> tuple[float, float]:
    """Return `stall` and `slope`: the supply can drive no more than ±stall − slope q̇ [N·m]."""
    if bodies.no_load_speed[leg, j] == math.inf:
        return math.inf, 0.0
    stall = bodies.stall_torque[leg, j] / _resistance(motors, leg, j)
    return stall * motors.voltage / bodies.battery_voltage, stall / bodies.no_load_speed[leg, j]


@kernel
def update_heat_and_battery(bodies: Multibody, qd: Array, dt: float, motors: Motors) -> None:
    """Heat the windings and drain the battery for dt seconds. An empty one goes on at its least."""
    if not motors.derates:
        return
    heat_windings(bodies, motors.current, dt, motors.temperature)
    power = 0.0
    for leg in range(4):
        for j in range(3):
            tau = motors.current[leg, j]
            loss = bodies.copper_loss[leg, j]
            power += tau * qd[leg, j] + loss * _resistance(motors, leg, j) * tau**2
    motors.drawn += (power / motors.voltage - motors.drawn) * dt / (dt + _SUPPLY_TIME)
    used = min(motors.spent / bodies.battery_capacity, 1.0)
    open_circuit = bodies.battery_voltage * (1.0 - (1.0 - _EMPTY) * used)
    motors.spent = max(motors.spent + open_circuit * motors.drawn * dt / 3600, 0.0)
    motors.voltage = clip(
        open_circuit - bodies.battery_resistance * motors.drawn,
        _DEEPEST_SAG * open_circuit,
        _HIGHEST_VOLTAGE * bodies.battery_voltage,
    )


@kernel
def _resistance(motors: Motors, leg: int, j: int) -> float:
    """Return a winding's resistance ÷ that when it is cold."""
    return 1.0 + _COPPER * (motors.temperature[leg, j] - AMBIENT_TEMPERATURE)
