"""What an observation and an action become when left and right change places."""

from typing import NamedTuple

import numpy as np

from cheetah.jit import Array, Integers
from cheetah.model.joint_names import joint_indices
from cheetah.model.robot import Robot
from cheetah.policy import PolicyDescription
from cheetah.policy.joints import PolicyJoints

_OTHER_SIDE = np.array([1, 0, 3, 2])  # of each leg
_VECTOR = np.array([1.0, -1.0, 1.0])
_SIGNS = {
    "linear_velocity": _VECTOR,
    "gravity": _VECTOR,
    "angular_velocity": -_VECTOR,
    "command": np.array([1.0, -1.0, -1.0]),
}
# Sides that differ by more are no mirror images.
_ALIKE = 0.1  # of a leg's length, and of a unit axis


class Mirror(NamedTuple):
    """The mirror image of x is `signs` × x[`order`]."""

    order: Integers
    signs: Array


def mirrors(d: PolicyDescription, robot: Robot) -> tuple[Mirror, Mirror]:
    """Return the mirrors of the observation and of the action.

    Both change nothing if the robot's sides differ, or if a term has no mirror image that we know.
    """
    nothing = _unchanged(d.size), _unchanged(12)
    if not (action := _of_joints(d, robot)) or any(term.history for term in d.observation):
        return nothing
    parts = []
    for term in d.observation:
        if term.term in _SIGNS:
            parts.append(Mirror(np.arange(3), _SIGNS[term.term]))
        elif term.term == "clock":  # the legs of a trot change places in half a turn
            parts.append(Mirror(np.arange(term.size), -np.ones(term.size)))
        elif term.term in ("joint_position", "joint_velocity", "last_action"):
            parts.append(action)
        else:
            return nothing
    if d.history_layout == "by_term":
        parts = [part for part in parts for _ in range(d.history)]
    else:
        parts *= d.history
    starts = np.cumsum([0, *(len(part.order) for part in parts)])
    order = np.concatenate([start + part.order for start, part in zip(starts, parts, strict=False)])
    return Mirror(order, np.concatenate([part.signs for part in parts])), action


def _of_joints(d: PolicyDescription, robot: Robot) -> Mirror | None:
    frames = robot.frames(PolicyJoints(d, robot).default_pose)
    signs = np.vecdot(-_VECTOR * frames.axis, frames.axis[_OTHER_SIDE]).ravel()
    apart = np.abs(_VECTOR * frames.foot - frames.foot[_OTHER_SIDE]).max() / robot.leg_length
    if apart > _ALIKE or np.abs(signs).min() < 1 - _ALIKE:
        return None
    joints = joint_indices(robot, d.joints)
    others = 3 * _OTHER_SIDE[joints // 3] + joints % 3
    signs = np.sign(signs[joints]) * robot.joint_signs[joints] * robot.joint_signs[others]
    return Mirror(np.argsort(joints)[others], signs)


def _unchanged(size: int) -> Mirror:
    return Mirror(np.arange(size), np.ones(size))
