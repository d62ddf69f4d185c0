"""Policy: from the robot's state to an observation, and from the action to joint targets."""

import math
from collections.abc import Callable

import numpy as np

from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import StateEstimate
from cheetah.files.errors import InputError, located
from cheetah.jit import Array, Integers
from cheetah.model.joint_names import joint_indices
from cheetah.model.robot import Robot
from cheetah.policy.description import PER_JOINT, PolicyDescription


class Policy:
    """A learned policy on a robot: it builds observations, and turns actions into joint targets.

    Args:
        description: The observation, the action and the gains with which it was trained.
        network: A function from the observation to the action (12,), such as a Network.
        robot: The robot, whose joints the description names.

    Attributes:
        default_pose: The targets for an action of zero [rad], (4, 3).
        kp: The joints' stiffness [N·m/rad], (4, 3).
        kd: Their damping [N·m·s/rad], (4, 3).
        action: The last action, in the description's order of joints, (12,).

    Raises:
        InputError: The description's joints or default pose do not fit the robot.
    """

    def __init__(
        self, description: PolicyDescription, network: Callable[[Array], Array], robot: Robot
    ) -> None:
        d = self.description = description
        with located("joints"):
            self._joints = joint_indices(robot, d.joints)
        self._network = network
        self._signs = robot.joint_signs[self._joints]
        self._legs = list(dict.fromkeys(self._joints // 3))
        self._default, kp, kd, self._action_scale = (
            _per_joint(d, key, self._joints) for key in PER_JOINT
        )
        self.default_pose = self._ours(self._signs * self._default)
        self.kp, self.kd = self._ours(kp), self._ours(kd)
        outside = (self.default_pose < robot.bodies.q_min) | (
            self.default_pose > robot.bodies.q_max
        )
        for i in np.flatnonzero(outside.ravel()[self._joints])[:1]:
            raise InputError(
                f"default_pose: {self._default[i]} is outside the range of {d.joints[i]}. "
                "Angles are in radians, with the signs of the robot's URDF"
            )
        self._scale = np.concatenate([np.broadcast_to(t.scale, t.size) for t in d.observation])
        self._layout = _layout(d)
        self._instants = np.zeros((max(map(d.history_of, d.observation)), len(self._scale)))
        self._command_limits = np.array(d.command_limits or (math.inf,) * 3)
        self.reset()

    def reset(self) -> None:
        """Forget the past: the next observation fills the whole history."""
        self.action = np.zeros(12)
        self._steps = 0

    def step(self, estimate: StateEstimate, legs: LegData, command: Array) -> Array:
        """Run the network, and return the joints' targets [rad], (4, 3). Call it at its rate.

        Args:
            estimate: The trunk's state.
            legs: The joints' state.
            command: vx and vy [m/s], and the yaw rate [rad/s], (3,).
        """
        d = self.description
        self.action = _within(self._network(self.observe(estimate, legs, command)), d.action_limit)
        return self._ours(self._signs * (self._default + self._action_scale * self.action))

    def observe(self, estimate: StateEstimate, legs: LegData, command: Array) -> Array:
        """Add this instant to the history, and return the network's input."""
        d = self.description
        phase = 2 * math.pi * self._steps / (d.rate * (d.clock_period or 1.0))
        values = {
            "linear_velocity": estimate.v_body,
            "angular_velocity": estimate.omega_body,
            "gravity": -estimate.rotation[2],
            "joint_position": self._signs * legs.q.ravel()[self._joints] - self._default,
            "joint_velocity": self._signs * legs.qd.ravel()[self._joints],
            "last_action": self.action,
            "command": command.clip(-self._command_limits, self._command_limits),
            "foot_contact": estimate.contact[self._legs] > 0.5,
            "clock": np.array([math.sin(phase), math.cos(phase)]),
        }
        now = self._scale * np.concatenate([values[term.term] for term in d.observation])
        self._instants[1:] = self._instants[:-1]
        self._instants[: 1 if self._steps else None] = _within(now, d.observation_limit)
        self._steps += 1
        return self._instants.ravel()[self._layout]

    def _ours(self, values: Array) -> Array:
        ordered = np.empty(12)
        ordered[self._joints] = values
        return ordered.reshape(4, 3)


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


def _within(values: Array, limit: float | None) -> Array:
    return values if limit is None else values.clip(-limit, limit)


def _layout(d: PolicyDescription) -> Integers:
    """Return where each entry of the observation is in the history, whose rows go back in time."""
    starts = np.cumsum([0, *(term.size for term in d.observation)])
    sense = -1 if d.history_order == "oldest_first" else 1
    blocks = [(i, age) for i, term in enumerate(d.observation) for age in range(d.history_of(term))]
    if d.history_layout == "by_term":
        blocks.sort(key=lambda block: (block[0], sense * block[1]))
    else:
        blocks.sort(key=lambda block: (sense * block[1], block[0]))
    return np.concatenate([age * starts[-1] + np.arange(*starts[i : i + 2]) for i, age in blocks])
