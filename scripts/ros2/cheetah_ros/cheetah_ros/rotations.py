"""Unit quaternions, in the order (w, x, y, z)."""

import math
from collections.abc import Sequence


def about(axis: Sequence[float], angle: float) -> list[float]:
    """Return the rotation by `angle` [rad] about a unit axis."""
    return [math.cos(angle / 2), *(math.sin(angle / 2) * each for each in axis)]


def product(p: Sequence[float], q: Sequence[float]) -> list[float]:
    """Return the rotation q, and then p."""
    a, b, c, d = p
    w, x, y, z = q
    return [
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    ]


def from_rpy(rpy: Sequence[float]) -> list[float]:
    """Return Rz(yaw) Ry(pitch) Rx(roll)."""
    roll, pitch, yaw = rpy
    return product(about((0, 0, 1), yaw), product(about((0, 1, 0), pitch), about((1, 0, 0), roll)))


def in_body(quat: Sequence[float], v_world: Sequence[float]) -> list[float]:
    """Return a vector in the axes of a body whose attitude is `quat`."""
    w, x, y, z = quat
    return product((w, -x, -y, -z), product((0, *v_world), quat))[1:]
