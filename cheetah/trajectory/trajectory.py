"""A curve for a robot's joints, checked against what they can do."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.joints import FeedForward, JointLimits, Motion
from cheetah.files.errors import InputError, located
from cheetah.files.shipped import find_file
from cheetah.jit import Array
from cheetah.model.joint_names import joint_indices
from cheetah.model.robot import Robot
from cheetah.trajectory.curve import Curve, Waypoints
from cheetah.trajectory.moveit import read_joint_trajectory
from cheetah.trajectory.table import read_table

_SAMPLES = 50_000  # of the curve in a check, but at least two between waypoints
_TORQUE_SAMPLES = 2000  # the fastest, the most accelerated, and others spread evenly
_ROUNDING = 1e-3  # [rad] that a file may pass a limit by


class Trajectory:
    """A robot's motion through waypoints, whose angles have the signs of its URDF.

    Attributes:
        joints: The index, 3 × leg + joint, of each joint that the waypoints name.
        curve: The Curve through the waypoints.

    Raises:
        InputError: The waypoints name no joint, or one that the robot lacks.
    """

    def __init__(self, waypoints: Waypoints, robot: Robot) -> None:
        if not waypoints.names:
            raise InputError(f"names no joint. {robot.name} has {', '.join(robot.joint_names)}")
        self.robot = robot
        self.joints = joint_indices(robot, waypoints.names)
        self.curve = Curve(waypoints)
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
        knots = self.curve.times
        limits = JointLimits.of(self.robot)
        steps = max(2, min(50, _SAMPLES // len(knots)))
        times = np.interp(np.arange((len(knots) - 1) * steps + 1) / steps, range(len(knots)), knots)
        q, qd, qdd = self.curve.at(times)
        ends = self._signs * self._named([limits.q_min, limits.q_max])
        self._require("be at", "rad", times, q, ends.min(axis=0), ends.max(axis=0), _ROUNDING)
        fastest = self._named(limits.speed)
        self._require("turn at", "rad/s", times, speed * qd, -fastest, fastest)

        count = _TORQUE_SAMPLES // 4
        picked = [np.argsort(np.abs(each).max(axis=1))[-count:] for each in (qd, qdd)]
        picked.append(np.arange(0, len(times), math.ceil(len(times) / (2 * count))))
        self._check_torque(times[np.unique(np.concatenate(picked))], speed, limits)

    def _check_torque(self, times: Array, speed: float, limits: JointLimits) -> None:
        robot = self.robot
        model = FeedForward(self.robot)
        motions = [self.at(time, robot.stand_pose, speed) for time in times]
        needed = [model.inverse_dynamics(*each) + model.friction(each.qd) for each in motions]
        tau, rate = (self._signs * self._named(each) for each in (needed, [m.qd for m in motions]))
        most = self._named(limits.torque)
        stall = self._named(robot.bodies.stall_torque)
        back_emf = rate / self._named(robot.bodies.no_load_speed)
        low, high = (np.clip(stall * (side - back_emf), -most, most) for side in (-1, 1))
        self._require("need", "N·m", times, tau, low, high)

    def _named(self, values: ArrayLike) -> Array:
        """Return the named joints' entries of arrays whose last axes are (4, 3)."""
        array = np.asarray(values, float)
        return array.reshape(*array.shape[:-2], 12)[..., self.joints]

    def _require(
        self,
        verb: str,
        unit: str,
        times: Array,
        values: Array,
        low: Array,
        high: Array,
        slack: float = 0.0,
    ) -> None:
        low = np.broadcast_to(low, values.shape)
        high = np.broadcast_to(high, values.shape)
        excess = np.maximum(low - values, values - high)
        at = np.unravel_index(excess.argmax(), excess.shape)
        if not excess[at] <= slack:
            advice = "Angles are in radians" if unit == "rad" else "Play it more slowly"
            joint = self.robot.joint_names[self.joints[at[1]]]
            time = times[at[0]]
            raise InputError(
                f"{joint} would {verb} {values[at]:.4g} {unit} after {time:.4g} s; "
                f"its range is {low[at]:.4g} to {high[at]:.4g}. {advice}"
            )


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
