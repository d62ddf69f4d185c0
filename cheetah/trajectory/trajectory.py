"""A curve for a robot's joints, checked against what they can do."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.joints import FeedForward, JointLimits, Motion
from cheetah.files.errors import InputError, located
from cheetah.files.shipped import find_file
from cheetah.jit import Array
from cheetah.model.joint_names import joint_indices
from cheetah.model.robot import Robot
from cheetah.trajectory.curve import Curve
from cheetah.waypoints.base import Waypoints
from cheetah.waypoints.moveit import read_joint_trajectory
from cheetah.waypoints.table import read_table

_SAMPLES = 50_000  # of the curve in a check, but at least two between waypoints
_TORQUE_SAMPLES = 2000  # the fastest, the most accelerated, and others spread evenly
_ROUNDING = 1e-3  # [rad] that a file may pass a limit by
_SAMPLES_IN_STEP = 400  # each kind of step takes about half a millisecond
_TORQUES_IN_STEP = 6


class _Sample(NamedTuple):
    """One joint at one instant, beside its range."""

    excess: float  # beyond the range; negative within it
    time: float  # [s]
    joint: int  # among those that the waypoints name
    value: float
    low: float
    high: float


class Trajectory:
    """A robot's motion through waypoints, whose angles have the signs of its URDF.

    Attributes:
        joints: The index, 3 × leg + joint, of each joint that the waypoints name.
        curve: The Curve through the waypoints. It is made here, unless it is given.

    Raises:
        InputError: The waypoints name no joint, or one that the robot lacks.
    """

    def __init__(self, waypoints: Waypoints, robot: Robot, curve: Curve | None = None) -> None:
        if not waypoints.names:
            raise InputError(f"names no joint. {robot.name} has {', '.join(robot.joint_names)}")
        self.robot = robot
        self.joints = joint_indices(robot, waypoints.names)
        self.curve = curve or Curve(waypoints)
        self._signs = robot.joint_signs[self.joints]

    def at(self, time: float, others: ArrayLike, speed: float = 1.0) -> Motion:
        """Return the joints' angles, rates and accelerations, each (4, 3), with our signs.

        Args:
            time: On the curve [s].
            others: The angles of the joints that it does not name [rad], (4, 3).
            speed: The playback speed. 1 is the curve's own.
        """
        q, qd, qdd = self.curve.at(time)
        motion = np.zeros((3, 12))
        motion[0] = np.ravel(others)
        motion[:, self.joints] = self._signs * np.array([q, speed * qd, speed**2 * qdd])
        return Motion(*motion.reshape(3, 4, 3))

    def check(self, speed: float = 1.0) -> None:
        """Raise InputError if, with the legs in the air, it passes a limit of the robot's."""
        for _ in self.check_in_steps(speed):
            pass

    def check_in_steps(self, speed: float = 1.0) -> Iterator[None]:
        """Do the work of `check` a little at a time, so that a controller can go on meanwhile."""
        knots = self.curve.times
        limits = JointLimits.of(self.robot)
        steps = max(2, min(50, _SAMPLES // len(knots)))
        times = np.interp(np.arange((len(knots) - 1) * steps + 1) / steps, range(len(knots)), knots)
        ends = self._signs * self._named([limits.q_min, limits.q_max])
        fastest = self._named(limits.speed)
        peaks = np.empty((2, len(times)))  # of any joint's rate, and of its acceleration
        angles = []
        rates = []
        for first in range(0, len(times), _SAMPLES_IN_STEP):
            yield
            part = slice(first, first + _SAMPLES_IN_STEP)
            q, qd, qdd = self.curve.at(times[part])
            angles.append(_worst(times[part], q, ends.min(axis=0), ends.max(axis=0)))
            rates.append(_worst(times[part], speed * qd, -fastest, fastest))
            peaks[:, part] = np.abs([qd, qdd]).max(axis=2)
        self._require("be at", "rad", max(angles), _ROUNDING)
        self._require("turn at", "rad/s", max(rates))

        count = min(_TORQUE_SAMPLES // 4, len(times))
        picked = [np.arange(0, len(times), math.ceil(len(times) / (_TORQUE_SAMPLES // 2)))]
        for each in peaks:
            yield
            picked.append(np.argpartition(each, -count)[-count:])
        yield from self._check_torque(times[np.unique(np.concatenate(picked))], speed, limits)

    def _check_torque(self, times: Array, speed: float, limits: JointLimits) -> Iterator[None]:
        robot = self.robot
        model = FeedForward(self.robot)
        needed = np.empty((len(times), 4, 3))
        rates = np.empty((len(times), 4, 3))
        for i, time in enumerate(times):
            if i % _TORQUES_IN_STEP == 0:
                yield
            motion = self.at(time, robot.stand_pose, speed)
            needed[i] = model.inverse_dynamics(*motion) + model.friction(motion.qd)
            rates[i] = motion.qd
        yield
        tau, rate = (self._signs * self._named(each) for each in (needed, rates))
        most = self._named(limits.torque)
        stall = self._named(robot.bodies.stall_torque)
        back_emf = rate / self._named(robot.bodies.no_load_speed)
        low, high = (np.clip(stall * (side - back_emf), -most, most) for side in (-1, 1))
        self._require("need", "N·m", _worst(times, tau, low, high))

    def _named(self, values: ArrayLike) -> Array:
        """Return the named joints' entries of arrays whose last axes are (4, 3)."""
        array = np.asarray(values, float)
        return array.reshape(*array.shape[:-2], 12)[..., self.joints]

    def _require(self, verb: str, unit: str, worst: _Sample, slack: float = 0.0) -> None:
        if worst.excess > slack:
            advice = "Angles are in radians" if unit == "rad" else "Play it more slowly"
            joint = self.robot.joint_names[self.joints[worst.joint]]
            raise InputError(
                f"{joint} would {verb} {worst.value:.4g} {unit} after {worst.time:.4g} s; "
                f"its range is {worst.low:.4g} to {worst.high:.4g}. {advice}"
            )


def _worst(times: Array, values: Array, low: Array, high: Array) -> _Sample:
    low = np.broadcast_to(low, values.shape)
    high = np.broadcast_to(high, values.shape)
    excess = np.maximum(low - values, values - high)
    at = np.unravel_index(excess.argmax(), excess.shape)
    beyond = math.inf if math.isnan(excess[at]) else excess[at]
    return _Sample(beyond, times[at[0]], int(at[1]), values[at], low[at], high[at])


def load_trajectory(name: str | Path, robot: Robot, speed: float = 1.0) -> Trajectory:
    """Return the trajectory in a file, checked against the robot's limits.

    Args:
        name: A CSV or YAML file.
        robot: The robot that is to follow it.
        speed: The playback speed at which to check it. 1 is the file's own.

    Raises:
        InputError: The file is not valid, or a joint would pass its range, speed or torque.
    """
    path = find_file("trajectory", name)
    is_yaml = path.suffix.lower() in (".yaml", ".yml", ".json")
    waypoints = read_joint_trajectory(path) if is_yaml else read_table(path, robot.joint_names)
    with located(path):
        trajectory = Trajectory(waypoints, robot)
        trajectory.check(speed)
    return trajectory
