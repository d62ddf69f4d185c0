"""PolicyJoints: a policy's order and signs of the joints, and what its actions mean."""

import numpy as np

from cheetah.files.errors import InputError, located
from cheetah.jit import Array, Integers
from cheetah.model.joint_names import joint_indices
from cheetah.model.robot import Robot
from cheetah.policy.description import PolicyDescription


class PolicyJoints:
    """Our arrays end in (4, 3), and the policy's in (12,). Any axes before those are kept."""

    def __init__(self, d: PolicyDescription, robot: Robot) -> None:
        with located("joints"):
            self._joints = joints = joint_indices(robot, d.joints)
        self._places = np.argsort(joints).reshape(4, 3)
        self._signs = robot.joint_signs[joints]
        self._limits = np.transpose(d.target_limits or [(-np.inf, np.inf)])
        self.legs = list(dict.fromkeys(joints // 3))  # in the order in which it first names them
        self.default = _per_joint(d, "default_pose", joints)  # [rad] (12,)
        self._scale = _per_joint(d, "action_scale", joints)
        self._offset = _per_joint(d, "action_offset", joints) if d.action_offset else self.default
        self.default_pose = (self._signs * self.default)[self._places]  # [rad] (4, 3)
        self.kp = _per_joint(d, "kp", joints)[self._places]
        self.kd = _per_joint(d, "kd", joints)[self._places]
        bodies = robot.bodies
        outside = (self.default_pose < bodies.q_min) | (self.default_pose > bodies.q_max)
        for i in np.flatnonzero(outside.ravel()[joints])[:1]:
            raise InputError(
                f"default_pose: {self.default[i]} is outside the range of {d.joints[i]}. "
                "Angles are in radians, with the signs of the robot's URDF"
            )

    def seen(self, ours: Array) -> Array:
        """Return angles or rates as the policy has them."""
        return self._signs * ours[..., self._joints // 3, self._joints % 3]

    def targets(self, action: Array) -> Array:
        """Return the angles [rad] that an action asks for."""
        theirs = (self._offset + self._scale * action).clip(*self._limits)
        return (self._signs * theirs)[..., self._places]


def _per_joint(d: PolicyDescription, key: str, joints: Integers) -> Array:
    """Return a list of the file's. Of three numbers, each goes to one kind of joint."""
    values = np.array(getattr(d, key))
    kinds = joints % 3
    leg_by_leg = np.array_equal(kinds, np.tile(kinds[:3], 4))
    if key not in d.triples or leg_by_leg or np.ptp(values) == 0:
        return values
    if list(dict.fromkeys(kinds.tolist())) != [0, 1, 2]:
        raise InputError(
            f"{key}: three numbers could be meant in more than one order, as `joints` goes neither "
            "leg by leg nor from ab/ad to knee. Give twelve"
        )
    return values[kinds]
