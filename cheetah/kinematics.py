"""Frames, Denavit–Hartenberg matrices and the support polygon. A `Robot` has the legs' own."""

from cheetah.model.chains import turn_toward
from cheetah.model.clearance import leg_gaps
from cheetah.model.denavit_hartenberg import DhTable, dh_matrix
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import LINK, Multibody
from cheetah.model.statics import link_moments
from cheetah.model.support import stability_margin, support_polygon
from cheetah.model.transforms import inverse_transform, transform, transform_points

__all__ = [
    "LINK",
    "DhTable",
    "LegFrames",
    "Multibody",
    "dh_matrix",
    "inverse_transform",
    "leg_gaps",
    "link_moments",
    "stability_margin",
    "support_polygon",
    "transform",
    "transform_points",
    "turn_toward",
]
