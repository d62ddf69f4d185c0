"""The support polygon, as seen from above."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, QhullError

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.math.arrays import checked, checked_batch


def support_polygon(feet: ArrayLike) -> Array:
    """Return the corners (n, 2), anticlockwise, around the feet (m, 3) that touch the ground.

    Feet in a line give its two ends.
    """
    points = np.unique(checked_batch("feet", feet, (3,)).reshape(-1, 3)[:, :2], axis=0)
    if not len(points):
        raise InputError("feet: got none; expected at least one on the ground")
    try:
        return points[ConvexHull(points).vertices]
    except QhullError:
        along = points[:, np.ptp(points, axis=0).argmax()]
        return points[np.unique([along.argmin(), along.argmax()])]


def stability_margin(point: ArrayLike, feet: ArrayLike) -> float:
    """Return how far [m] a point (3,) is inside the feet's polygon. Outside it is negative."""
    corners = support_polygon(feet)
    edges = np.roll(corners, -1, axis=0) - corners
    arms = checked("point", point, (3,))[:2] - corners
    shares = np.vecdot(arms, edges) / np.maximum(np.vecdot(edges, edges), np.finfo(float).tiny)
    distance = float(np.linalg.norm(arms - shares.clip(0, 1)[:, None] * edges, axis=1).min())
    is_inside = len(corners) > 2 and (edges[:, 0] * arms[:, 1] > edges[:, 1] * arms[:, 0]).all()
    return distance if is_inside else -distance
