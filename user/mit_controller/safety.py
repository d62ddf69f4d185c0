"""SafetyChecker: the checks that depend on what the robot is trying to do.

Whatever the controller, the runner checks the sensors, and LegController the joints' commands.
"""

import enum
import math
from functools import partial

import numpy as np

from cheetah import Robot
from cheetah.control.leg_controller import LegCommand
from cheetah.dynamics.equations import Dynamics
from cheetah.jit import Array, Record, dot, kernel, shape, stage, vec
from cheetah.kinematics import LINK, LegFrames, Multibody
from cheetah.math.rotations import norm
from cheetah.records import StopCause
from robot import RobotController

_FALLEN_COSINE = math.cos(math.radians(60))  # a hard kick tilts a trot by 45°, and it carries on
_LONGEST_DOWN = 3.0  # × the robot's time scale
_LARGEST_FORCE = 4.0  # × its weight
_JOINT_MARGIN = 0.35  # [rad] beyond a limit: more than a stop gives way on impact


class Check(enum.IntFlag):
    """What the SafetyChecker watches."""

    NONE = 0
    ATTITUDE = 1  # a tilt past 60° is a fall, and the state is not entered unless upright
    FOOT_TARGETS = 2  # p_des is kept within the leg's reach
    FORCES = 4  # force_ff is kept within four times the robot's weight
    JOINT_LIMITS = 8  # a joint far beyond its range is an e-stop
    HEIGHT = 16  # a trunk that stays down at the level of the feet is a fall
    ALL = 31


FALLEN = int(Check.ATTITUDE | Check.HEIGHT)
_CLIPPED = {
    Check.FOOT_TARGETS: "a foot's target was out of reach",
    Check.FORCES: "a foot's force was too large",
}


class _Limits(Record):
    dt: float  # [s]
    reach: Array = shape(4)  # [m] from the ab/ad pivot
    force: float  # [N]
    belly: float  # [m] below the trunk's origin
    clearance: float  # [m] of the trunk over the lowest sole, below which it is down
    longest_down: float  # [s]
    down_for: float  # [s]


class SafetyChecker:
    """Clips the command, calls an e-stop for a joint out of range, and tells of a fall."""

    def __init__(self, controller: RobotController) -> None:
        self._controller = controller
        robot = controller.robot
        model = controller.model
        self._limits = limits = _Limits()
        limits.dt = controller.dt
        limits.force = _LARGEST_FORCE * robot.weight
        limits.reach = _reach(robot)
        limits.belly = -robot.bodies.trunk_corners[:, 2].min()
        limits.clearance = least_clearance(robot) / 2
        limits.longest_down = _LONGEST_DOWN * robot.time_scale
        self._check = partial(
            _check, robot.bodies, model.frames, model.dynamics, limits, controller.legs.command
        )
        self.reset()

    def reset(self) -> None:
        """Begin to watch another state."""
        self._limits.down_for = 0.0
        self._said = Check.NONE

    def run(self, checks: Check) -> int:
        """Check this tick's state and command. Return the checks that failed."""
        if failed := self._check(checks):
            if failed & Check.JOINT_LIMITS:
                self._controller.request_estop(StopCause.JOINT_LIMIT)
                return Check.JOINT_LIMITS
            for check, text in _CLIPPED.items():
                if failed & check & ~self._said:
                    self._said |= check
                    self._controller.notify(f"Warning: {text}, and was clipped.")
        return failed


def least_clearance(robot: Robot) -> float:
    """Return the gap [m] under the trunk in the lowest stance that can be asked for."""
    return float(robot.height_range[0] + robot.bodies.trunk_corners[:, 2].min())


def _reach(robot: Robot) -> Array:
    """Return the farthest [m] that each foot gets from its ab/ad pivot, (4,)."""
    bodies = robot.bodies
    to_hip = bodies.offset[:, 1, LINK]
    axis = bodies.axis[:, 1, LINK]
    sideways = np.sum((to_hip + bodies.offset[:, 2, LINK] + bodies.foot_offset) * axis, axis=1)
    links = (to_hip, bodies.offset[:, 2, LINK], bodies.foot_offset)
    return np.hypot(sideways, sum(np.linalg.norm(np.cross(axis, v), axis=1) for v in links))


@stage
def _check(
    bodies: Multibody, frames: LegFrames, d: Dynamics, limits: _Limits, c: LegCommand, checks: int
) -> int:
    failed = 0
    if d.rotation[2, 2] < _FALLEN_COSINE:
        failed |= Check.ATTITUDE.value
    down = checks & Check.HEIGHT.value and _clearance(bodies, frames, d, limits) < limits.clearance
    limits.down_for = max(limits.down_for + (limits.dt if down else -limits.dt), 0.0)
    if limits.down_for > limits.longest_down:
        failed |= Check.HEIGHT.value
    for leg in range(4):
        pulled = checks & Check.FOOT_TARGETS.value and norm(vec(c.kp_cartesian[leg])) > 0.0
        if pulled and _shorten(c.p_des[leg], limits.reach[leg]):
            failed |= Check.FOOT_TARGETS.value
        if checks & Check.FORCES.value and _shorten(c.force_ff[leg], limits.force):
            failed |= Check.FORCES.value
        for j in range(3):
            q = frames.q[leg, j]
            if max(bodies.q_min[leg, j] - q, q - bodies.q_max[leg, j]) > _JOINT_MARGIN:
                failed |= Check.JOINT_LIMITS.value
    return failed & checks


@kernel
def _clearance(bodies: Multibody, frames: LegFrames, d: Dynamics, limits: _Limits) -> float:
    """Return the trunk's gap over the lowest sole [m]: upright, or along its own z if less.

    The first finds a nose on the ground, and the second a belly on a slope.
    """
    up = vec(d.rotation[2])
    trunk = math.inf
    sole = math.inf
    own_sole = math.inf
    for corner in range(8):
        trunk = min(trunk, dot(up, bodies.trunk_corners[corner]))
    for leg in range(4):
        sole = min(sole, dot(up, frames.foot[leg]) - bodies.foot_radius[leg])
        own_sole = min(own_sole, frames.foot[leg, 2] - bodies.foot_radius[leg])
    return min(trunk - sole, -limits.belly - own_sole)


@kernel
def _shorten(v: Array, longest: float) -> bool:
    """Shorten `v` in place, if need be. What is not finite stays so, for LegController to find."""
    length = norm(vec(v))
    if length > longest:
        v[:] = longest / length * vec(v)
    return length > longest
