"""Learned policies: their description, their observation, and the network."""

from cheetah.policy.description import PolicyDescription, load_description
from cheetah.policy.ground import ScannedGround
from cheetah.policy.network import Network
from cheetah.policy.observation import PolicyState
from cheetah.policy.policy import Policy

__all__ = [
    "Network",
    "Policy",
    "PolicyDescription",
    "PolicyState",
    "ScannedGround",
    "load_description",
]
