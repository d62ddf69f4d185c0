"""The trunk's frame. It is the root link's, unless no quadruped could be steered by that."""

import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.chains import Chains

_ALIGNED = 0.98  # the cosine of the angle within which an axis counts as one of the root link's
_FARTHEST_ORIGIN = 0.3  # of a leg's length, above or below the hips


def trunk_frame(legs: Chains, limits: Array) -> Array:
    """Return the pose, in the root link, of a frame between the hips with x forward and z up.

    `limits` is (4, 3, 2), in radians.
    """
    hips = legs.offsets[:, 0]
    center = hips.mean(axis=0)
    length = legs.lengths.mean()
    typical = legs.pose(np.stack([np.clip(0, limits[..., 0], limits[..., 1]), limits.mean(axis=2)]))
    corners = typical.points[0, :, 1] if _in_line(hips, length) else hips
    if _in_line(corners, length):
        raise InputError("its four hips lie in one line; expected them at a trunk's four corners")
    forward, up = _long_axis(corners, typical.axes[0, :, 2])

    # z stays up unless the feet are above the hips both at zero and in the middle of their range.
    heights = (typical.points[:, :, 3] - center).mean(axis=1) @ up / length
    if heights.min() > 0.1 if up[2] > _ALIGNED else heights.sum() > 0:
        up = -up
    frame = np.eye(4)
    frame[:3, :3] = R = np.column_stack([forward, np.cross(up, forward), up])
    if np.abs(R).max(axis=0).min() > _ALIGNED:
        frame[:3, :3] = R = R.round()
    room = np.maximum(np.ptp(corners @ R, axis=0) * (0.5, 0.5, 0), _FARTHEST_ORIGIN * length)
    if (np.abs(center @ R) > room).any():
        frame[:3, 3] = center
    return frame


def _in_line(points: Array, length: float) -> bool:
    return bool(np.linalg.svd(points - points.mean(axis=0))[1][1] < 0.02 * length)


def _long_axis(corners: Array, knee_axes: Array) -> tuple[Array, Array]:
    """Return the direction in which the legs swing, and the normal of the hips' plane."""
    around = corners - corners.mean(axis=0)
    first, second, normal = np.linalg.svd(around)[2]
    a, b, c, d = around[np.argsort(np.arctan2(around @ second, around @ first))]
    lines = [line - (line @ normal) * normal for line in (a + b - c - d, b + c - d - a)]
    long, short = (v / np.linalg.norm(v) for v in sorted(lines, key=lambda v: -float(v @ v)))
    knees_across_short = np.abs(knee_axes @ long).mean() > np.abs(knee_axes @ short).mean() + 0.5
    return _positive(short if knees_across_short else long), _positive(normal)


def _positive(direction: Array) -> Array:
    return direction if direction[np.abs(direction).argmax()] > 0 else -direction
