"""Environments for reinforcement learning. Importing this registers them with Gymnasium."""

from typing import TYPE_CHECKING

from cheetah.extras import import_extra
from cheetah.lazy import loader

if TYPE_CHECKING:
    from sim.learning.environments import VelocityEnv, VelocityVectorEnv
    from sim.learning.rewards import StepState

__all__ = ["StepState", "VelocityEnv", "VelocityVectorEnv"]

__getattr__ = loader(
    __name__,
    {"StepState": "rewards", "VelocityEnv": "environments", "VelocityVectorEnv": "environments"},
)

import_extra("gymnasium", "learning").register(
    "Cheetah/Velocity-v0",
    entry_point="sim.learning.environments:VelocityEnv",
    vector_entry_point="sim.learning.environments:VelocityVectorEnv",
)
