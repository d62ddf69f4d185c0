"""Frames, Denavit–Hartenberg matrices and the support polygon. A `Robot` has the legs' own."""

from cheetah.model.denavit_hartenberg import DhTable, dh_matrix
from cheetah.model.support import stability_margin, support_polygon
from cheetah.model.transforms import inverse_transform, transform, transform_points

__all__ = [
    "DhTable",
    "dh_matrix",
    "inverse_transform",
    "stability_margin",
    "support_polygon",
    "transform",
    "transform_points",
]
