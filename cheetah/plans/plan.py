"""A Plan: a planar motion from a crouch, through the air, to the moment of landing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from cheetah.files.errors import InputError, match_name
from cheetah.jit import Array
from cheetah.model.robot import Robot

__all__ = ["Motion"]

Motion: TypeAlias = Literal["backflip", "jump"]
JOINT_NAMES = ("front hip", "front knee", "hind hip", "hind knee")
COLUMNS = (
    *("t", "x", "z", "pitch"),
    *(f"{kind}_{name.replace(' ', '_')}" for kind in ("q", "qd", "tau") for name in JOINT_NAMES),
    *("load_front", "load_hind"),
)
T = 0
PITCH = 3
Q = slice(4, 8)
QD = slice(8, 12)
TAU = slice(12, 16)
LOAD = slice(16, 18)
MAX_ROWS = 10_000
MAX_DURATION = 10.0  # [s]

_LEFT_LEGS = ([1, 1, 3, 3], [1, 2, 1, 2])
_SAME_MASS = 0.3  # a plan for a robot that is this much heavier or lighter is another robot's
_ROUNDING = 1e-4  # of a range


def planar(values: Array) -> Array:
    """Return the entries of a (4, 3) array for front hip, front knee, hind hip and hind knee."""
    return values[_LEFT_LEGS]


def spatial(values: Array) -> Array:
    """Return the (4, 3) array for four planar values, with zero for ab/ad."""
    legs = np.zeros((4, 3))
    legs[:2, 1:] = values[:2]
    legs[2:, 1:] = values[2:]
    return legs


@dataclass(frozen=True, eq=False)
class Plan:
    """Rows of COLUMNS, in SI units. A torque or a load, the ground's upward force, is one leg's."""

    motion: Motion
    robot: str | None  # its name, if the file gives one
    mass: float  # [kg] of that robot
    rows: Array

    @cached_property
    def times(self) -> Array:
        """The time of each row [s]."""
        return self.rows[:, T].copy()

    @property
    def duration(self) -> float:
        """The time of the last row [s]."""
        return float(self.times[-1])

    @cached_property
    def takeoff(self) -> float:
        """The time [s] of the last row in which a foot carries load."""
        return float(self.times[self.rows[:, LOAD].max(axis=1) > 0].max(initial=0.0))

    def at(self, time: float) -> Array:
        """Return the row at a time [s], by linear interpolation. The ends are held."""
        times = self.times
        k = min(max(int(times.searchsorted(time)), 1), len(times) - 1)
        share = min(max((time - times[k - 1]) / (times[k] - times[k - 1]), 0.0), 1.0)
        return self.rows[k - 1] + share * (self.rows[k] - self.rows[k - 1])

    def check(self, motion: Motion, robot: Robot) -> None:
        """Raise InputError unless this is a plan of `motion` that `robot` can follow."""
        if self.motion != motion:
            raise InputError(f"is a plan for a {self.motion}, not for a {motion}")
        if self.robot and not match_name(self.robot, [robot.name]):
            raise InputError(f"is a plan for {self.robot}, not for {robot.name}")
        steps = np.diff(self.times)
        if self.times[0] != 0 or steps.min() <= 0 or self.duration > MAX_DURATION:
            raise InputError(
                f"t must start at 0 and rise in every row, to {MAX_DURATION:g} at most"
            )
        if not 0 < self.takeoff < self.duration:
            raise InputError("must begin with load on the feet, and end in the air with none")
        if abs(self.mass - robot.mass) > _SAME_MASS * robot.mass:
            raise InputError(
                f"is a plan for a robot of {self.mass:.3g} kg, "
                f"and {robot.name} has {robot.mass:.3g} kg"
            )
        b = robot.bodies
        q = self.rows[:, Q]
        speed = planar(b.no_load_speed)
        torque = planar(np.minimum(b.torque_limit, b.peak_torque))
        _check_range("angle", q, planar(b.q_min), planar(b.q_max), "rad")
        _check_range("rate", self.rows[:, QD], -speed, speed, "rad/s")
        _check_range(
            "step to the next row", np.diff(q, axis=0) / steps[:, None], -speed, speed, "rad/s"
        )
        _check_range("torque", self.rows[:, TAU], -torque, torque, "N·m")


def _check_range(kind: str, values: Array, low: Array, high: Array, unit: str) -> None:
    slack = _ROUNDING * (high - low)
    for row, joint in np.argwhere((values < low - slack) | (values > high + slack))[:1]:
        raise InputError(
            f"row {row + 1}: the {JOINT_NAMES[joint]}'s {kind} is {values[row, joint]:.4g} {unit}; "
            f"expected {low[joint]:.4g} to {high[joint]:.4g}"
        )
