"""Whether the robot is lying or standing, judged by gravity and the joints alone."""

from cheetah.dynamics.model import FloatingBaseModel
from cheetah.jit import Array

_UPRIGHT = 0.7  # cosine of the largest tilt
_RAISED = 0.45  # of the standing height


def foot_depths(model: FloatingBaseModel) -> Array:
    """Return how far each sole is below the trunk's origin, along the trunk's own z [m], (4,)."""
    return model.robot.bodies.foot_radius - model.frames.foot[:, 2]


def is_upright(model: FloatingBaseModel) -> bool:
    """Return whether the trunk's top faces up."""
    return bool(model.dynamics.rotation[2, 2] > _UPRIGHT)


def is_lying(model: FloatingBaseModel) -> bool:
    """Return whether the robot is upright on its belly, and not on its feet."""
    return is_upright(model) and bool(
        foot_depths(model).mean() < _RAISED * model.robot.stand_height
    )
