"""Choosing a physics engine. Only the chosen one is imported, and so compiled."""

from cheetah.extras import import_extra
from sim.physics.base import Physics


def physics_engine(name: str) -> type[Physics]:
    """Return the engine "native" or "mujoco"."""
    if name == "native":
        from sim.physics.native.engine import NativePhysics

        return NativePhysics
    import_extra("mujoco", "mujoco")
    from sim.physics.mujoco.engine import MujocoPhysics

    return MujocoPhysics
