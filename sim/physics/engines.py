"""Choosing a physics engine. Only the chosen one is imported, and so compiled."""

import importlib.util

from cheetah.files.errors import InputError
from sim.physics.base import Physics


def physics_engine(name: str) -> type[Physics]:
    """Return the engine "native" or "mujoco"."""
    if name == "native":
        from sim.physics.native import NativePhysics

        return NativePhysics
    if importlib.util.find_spec("mujoco") is None:
        raise InputError("MuJoCo is not installed. Install it with: pip install 'mujoco>=4.2'")
    from sim.physics.mujoco_engine import MujocoPhysics

    return MujocoPhysics
