"""A leg in the classic convention of Denavit and Hartenberg (1955)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array
from cheetah.math.arrays import checked
from cheetah.model.chains import Chains
from cheetah.model.transforms import transform

_NONE = 1e-9  # a sine or a distance [m] that counts as zero


def dh_matrix(theta: float, d: float, a: float, alpha: float) -> Array:
    """Return Rz(theta) Tz(d) Tx(a) Rx(alpha), (4, 4), for angles [rad] and lengths [m]."""
    checked("theta, d, a, alpha", (theta, d, a, alpha), (4,))
    return transform((0, 0, d), (0, 0, theta)) @ transform((a, 0, 0), (alpha, 0, 0))


class DhTable(NamedTuple):
    """The frames from the trunk to a foot."""

    base: Array  # (4, 4) frame 0 in the trunk frame
    rows: Array  # (3, 4) for each joint: theta at q = 0 [rad], d [m], a [m] and alpha [rad]

    def foot_pose(self, q: ArrayLike) -> Array:
        """Return the last frame in the trunk's, (4, 4), for the leg's three angles."""
        pose = self.base
        for angle, (theta, d, a, alpha) in zip(checked("q", q, (3,)), self.rows, strict=True):
            pose = pose @ dh_matrix(theta + angle, d, a, alpha)
        return pose


def dh_table(chains: Chains, leg: int) -> DhTable:
    """Return a leg's table. The last frame is at the foot, with z along the knee's axis."""
    points = chains.offsets[leg].cumsum(axis=0)
    axes = chains.axes[leg, (0, 1, 2, 2)]
    z = axes[0]
    x = _unit(_across(z, np.eye(3)[np.abs(z).argmin()]))
    frame = base = transform(points[0], np.column_stack([x, np.cross(z, x), z]))
    rows = []
    for point, next_z in zip(points[1:], axes[1:], strict=True):
        x, _, z, origin = frame[:3].T
        normal = np.cross(z, next_z)
        arm = point - origin
        if np.linalg.norm(normal) > _NONE:
            next_x = _unit(normal)
            d = np.cross(arm, next_z) @ normal / (normal @ normal)
        else:  # parallel axes have many common normals: take the one through the point
            apart = _across(z, arm)
            next_x = _unit(apart) if np.linalg.norm(apart) > _NONE else x
            d = arm @ z
        rows.append((_angle(z, x, next_x), d, arm @ next_x, _angle(next_x, z, next_z)))
        frame = frame @ dh_matrix(*rows[-1])
    return DhTable(base, np.array(rows))


def _unit(v: Array) -> Array:
    return v / np.linalg.norm(v)


def _across(axis: Array, v: Array) -> Array:
    return v - (v @ axis) * axis


def _angle(axis: Array, start: Array, end: Array) -> float:
    return math.atan2(np.cross(start, end) @ axis, start @ end)
