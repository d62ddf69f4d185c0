"""Frames as 4×4 matrices, in plain NumPy: reading a file must not wait for the compiler."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array
from cheetah.math.arrays import checked, checked_batch
from cheetah.model.multibody import rpy_matrix


def transform(position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (0, 0, 0)) -> Array:
    """Return the homogeneous transform from a frame to its parent, (4, 4).

    Args:
        position: The frame's origin in the parent [m], (3,).
        rotation: Its roll, pitch and yaw [rad], or a rotation matrix (3, 3).
    """
    pose = np.eye(4)
    pose[:3, 3] = checked("position", position, (3,))
    turn = checked_batch("rotation", rotation, (3,))
    pose[:3, :3] = rpy_matrix(tuple(turn)) if turn.ndim == 1 else checked("rotation", turn, (3, 3))
    return pose


def inverse_transform(pose: ArrayLike) -> Array:
    """Return the inverse of each rigid transform, (..., 4, 4)."""
    inverse = checked_batch("pose", pose, (4, 4))
    inverse[..., :3, :3] = R = inverse[..., :3, :3].swapaxes(-1, -2).copy()
    inverse[..., :3, 3] = -np.matvec(R, inverse[..., :3, 3])
    return inverse


def transform_points(pose: ArrayLike, points: ArrayLike) -> Array:
    """Return points (..., 3) of a frame in its parent, given its `pose` there, (..., 4, 4)."""
    T = checked_batch("pose", pose, (4, 4))
    moved: Array = np.matvec(T[..., :3, :3], checked_batch("points", points, (3,))) + T[..., :3, 3]
    return moved


def matrix_rpy(R: Array) -> tuple[float, float, float]:
    """Return roll, pitch and yaw. They give R back exactly, even at a pitch of 90°."""
    yaw = math.atan2(R[1, 0], R[0, 0])
    rest = rpy_matrix((0.0, 0.0, -yaw)) @ R
    return math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0]), yaw
