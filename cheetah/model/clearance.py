"""How far a robot's legs are from its trunk and from each other, for choosing poses."""

import numpy as np

from cheetah.jit import Array
from cheetah.model.robot import Robot

_ALONG = np.linspace(0.0, 1.0, 7)[1:, None]  # where a thigh and a shin are sampled


def leg_gaps(robot: Robot, q: Array) -> Array:
    """Return three gaps [m] for each leg, (..., 4, 3), at the angles `q`, (..., 4, 3).

    They are to the trunk, to the other leg of its side, and from its foot alone to that leg.
    A gap is negative where the shapes overlap, and for feet that have passed each other.
    """
    bodies = robot.bodies
    joints = robot.chains.pose(q).points[..., 1:, None, :]
    points = joints[..., :2, :, :] + _ALONG * np.diff(joints, axis=-3)
    points = points.reshape(*q.shape[:-1], -1, 3)
    radii = np.repeat(np.column_stack([bodies.thigh_radius, bodies.shin_radius]), len(_ALONG), 1)
    radii[:, -1] = bodies.foot_shape_radius

    boxes = slice(bodies.trunk_boxes)
    beyond = np.abs(points[..., None, :] - bodies.trunk_box_center[boxes])
    beyond -= bodies.trunk_box_half[boxes]
    to_box = np.linalg.norm(beyond.clip(min=0.0), axis=-1) + beyond.max(axis=-1).clip(max=0.0)
    to_trunk = (to_box.min(axis=-1) - radii).min(axis=-1)

    apart = np.linalg.norm(points[..., :2, :, None, :] - points[..., 2:, None, :, :], axis=-1)
    apart -= radii[:2, :, None] + radii[2:, None]
    to_leg = np.tile(apart.min(axis=(-2, -1)), 2)
    of_foot = np.concatenate([apart[..., -1, :].min(axis=-1), apart[..., -1].min(axis=-1)], -1)
    ahead = points[..., :2, -1, 0] - points[..., 2:, -1, 0] - radii[:2, -1] - radii[2:, -1]
    return np.stack([to_trunk, to_leg, np.minimum(of_foot, np.tile(ahead, 2))], axis=-1)
