"""Which triangle each pixel shows, in plain NumPy, for pictures that need no OpenGL.

It works in homogeneous coordinates (Olano and Greer, 1997), so no triangle has to be clipped.
"""

import numpy as np
from numpy.typing import NDArray

from sim.gui.scene.solids import Array

_EDGE_ON = 1e-12  # the determinant of a triangle that shows no area
_SEAM = 1e-6  # [px] by which neighbours overlap, so that rounding leaves no gap
_INDEX_BITS = 24  # of a fragment's key, which leaves 39 for its nearness
_NEAREST = 0.01  # the least w that is told from a lesser one


def rasterize(corners: Array, width: int, height: int) -> tuple[NDArray[np.int64], Array]:
    """Find the nearest triangle at each pixel, of those that face the eye.

    Args:
        corners: The x, y and w of each triangle's corners in clip coordinates, (n, 3, 3).
        width: Of the picture [px].
        height: The same.

    Returns:
        The triangle at each pixel or −1, (height, width); and for each triangle the matrix from
        (column, row, 1) to its corners' weights ÷ w, (n, 3, 3).
    """
    to_pixels = np.array([[width, 0, width - 1], [0, -height, height - 1], [0, 0, 2]]) / 2
    points = corners @ to_pixels.T
    edges = np.cross(points[:, (1, 2, 0)], points[:, (2, 0, 1)])
    determinant = np.vecdot(points[:, 0], edges[:, 0])
    w = points[..., 2]
    seen = (determinant < -_EDGE_ON) & (w > 0).any(axis=1)
    weights = edges / np.where(seen, determinant, 1.0)[:, None, None]

    ahead = (w > 0).all(axis=1)
    rows = points[..., 1] / np.where(ahead[:, None], w, 1.0)
    top = np.where(ahead, rows.min(axis=1), 0)
    bottom = np.where(seen, np.where(ahead, rows.max(axis=1), height), -1)
    triangle, row = _expanded(top, bottom, height)

    # In a row, each weight is a line in the column, which is positive inside the triangle.
    slope = weights[triangle, :, 0]
    offset = weights[triangle, :, 1] * row[:, None] + weights[triangle, :, 2]
    crossing = -offset / np.where(slope == 0, 1e-30, slope)
    left = np.where(slope >= 0, crossing, -np.inf).max(axis=1)
    right = np.where(slope < 0, crossing, np.inf).min(axis=1)
    span, column = _expanded(left, right, width)

    nearness = slope.sum(axis=1)[span] * column + offset.sum(axis=1)[span]  # 1 ÷ w
    levels = (nearness * _NEAREST).clip(0, 1) * 2.0 ** (62 - _INDEX_BITS)
    keys = np.full(height * width, -1)
    fragments = levels.astype(np.int64) << _INDEX_BITS | triangle[span]
    np.maximum.at(keys, (row * width)[span] + column, fragments)
    return np.where(keys < 0, -1, keys & (2**_INDEX_BITS - 1)).reshape(height, width), weights


def _expanded(low: Array, high: Array, size: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the index of each range, and beside it each whole number in it from 0 to size − 1."""
    first = np.ceil(low - _SEAM).clip(0, size).astype(np.int64)
    ends = np.floor(high + _SEAM + 1).clip(0, size).astype(np.int64)
    counts = np.maximum(ends - first, 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + np.repeat(first + counts - counts.cumsum(), counts)
