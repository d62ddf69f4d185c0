"""Policy: from the robot's state to an observation, and from the action to joint targets."""

import copy
from collections.abc import Callable, Mapping

import numpy as np

from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import StateEstimate
from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.robot import Robot
from cheetah.policy.actions import Actions
from cheetah.policy.description import PolicyDescription
from cheetah.policy.ground import ScannedGround
from cheetah.policy.joints import PolicyJoints
from cheetah.policy.network import Network
from cheetah.policy.observation import Ground, Observation, PolicyState, TermFunction

_PLANTED = 0.5  # the contact estimate of a foot that counts as down


class Policy:
    """A learned policy on a robot: it builds observations, and turns actions into joint targets.

    Args:
        description: The observation, the action and the gains with which it was trained.
        network: A function from the observation to the action (12,), such as a Network.
        robot: The robot, whose joints the description names.
        encoder: The function of the description's `encoder`, if it has one.
        observation_terms: The function of each term `python`, by its name.

    Attributes:
        default_pose: The pose that it starts from [rad], (4, 3).
        kp: The joints' stiffness [N·m/rad], (4, 3).
        kd: Their damping [N·m·s/rad], (4, 3).
        action: The last action, in the description's order of joints, (12,).
        ground: What a height scan reads. By default a ScannedGround, which is level at 0.

    Raises:
        InputError: The description does not fit the robot, or a function is missing.
    """

    def __init__(
        self,
        description: PolicyDescription,
        network: Callable[[Array], Array],
        robot: Robot,
        encoder: Callable[[Array], Array] | None = None,
        observation_terms: Mapping[str, TermFunction] | None = None,
    ) -> None:
        d = self.description = description
        if (encoder is None) != (d.encoder is None):
            raise InputError("an encoder needs both its network and the key `encoder`")
        self._joints = joints = PolicyJoints(d, robot)
        self._network = _own(network)
        self._encoder = _own(encoder) if encoder else None
        parts = [d, d.of_encoder()] if encoder else [d]
        self._observations = [
            Observation(each, joints, 1, observation_terms or {}) for each in parts
        ]
        self.default_pose = joints.default_pose
        self.kp = joints.kp
        self.kd = joints.kd
        self.ground: Ground = ScannedGround()
        self.reset()

    def reset(self) -> None:
        """Forget the past: the next observation fills the whole history."""
        self.action = np.zeros(12)
        self._actions = Actions(self.description, self._joints, 1)
        self._steps = 0
        for network in (self._network, self._encoder):
            if isinstance(network, Network):
                network.reset()

    def step(self, estimate: StateEstimate, legs: LegData, command: Array) -> Array:
        """Run the network, and return the joints' targets [rad], (4, 3). Call it at its rate.

        Args:
            estimate: The trunk's state.
            legs: The joints' state.
            command: vx and vy [m/s], and the yaw rate [rad/s], (3,).
        """
        output = self._network(self.observe(estimate, legs, command))
        (targets,) = self._actions.take(np.reshape(output, (1, 12)))
        (self.action,) = self._actions.last
        return targets

    def observe(self, estimate: StateEstimate, legs: LegData, command: Array) -> Array:
        """Add this instant to the history, and return the network's input."""
        d = self.description
        state = PolicyState(
            time=np.array([self._steps / d.rate]),
            position=np.array([estimate.position]),
            rotation=np.array([estimate.rotation]),
            v_body=np.array([estimate.v_body]),
            omega_body=np.array([estimate.omega_body]),
            q=np.array([legs.q]),
            qd=np.array([legs.qd]),
            contact=np.array([estimate.contact > _PLANTED]),
            command=np.array([command], float),
            action=np.array([self.action]),
            ground=self.ground,
        )
        self._steps += 1
        seen, *for_encoder = (each.observe(state)[0] for each in self._observations)
        if not (self._encoder and d.encoder):
            return seen
        code = self._encoder(*for_encoder)
        return np.concatenate([code, seen] if d.encoder.output == "first" else [seen, code])


def _own(network: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """Return a network whose memory no other Policy shares."""
    return copy.copy(network) if isinstance(network, Network) else network
