"""Whether the robot is lying or standing, judged by gravity and the joints alone."""

import numpy as np

from cheetah.dynamics.model import FloatingBaseModel
from cheetah.jit import Array

__all__ = ["foot_depths", "is_lying", "is_on_its_feet", "is_upright"]

_UPRIGHT = 0.7  # cosine of the largest tilt
_RAISED = 0.45  # of the standing height
_MAX_FOOT_OFFSET = 0.45  # of the standing height: a foot's distance from its place in the stance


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


def is_on_its_feet(model: FloatingBaseModel) -> bool:
    """Return whether the robot is upright, with every foot about where it would stand."""
    robot = model.robot
    offset = np.linalg.norm((model.frames.foot - robot.stance_feet)[:, :2], axis=1).max()
    return (
        is_upright(model)
        and not is_lying(model)
        and bool(offset < _MAX_FOOT_OFFSET * robot.stand_height)
    )
