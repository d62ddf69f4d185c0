"""Unit quaternions (w, x, y, z) as plain tuples, for processes that compile nothing."""

import math
from collections.abc import Sequence
from typing import TypeAlias

Quat: TypeAlias = tuple[float, float, float, float]
Triple: TypeAlias = tuple[float, float, float]

IDENTITY: Quat = (1.0, 0.0, 0.0, 0.0)


def product(p: Sequence[float], q: Sequence[float]) -> Quat:
    """Return p ⊗ q, by Hamilton's rule."""
    (a, b, c, d), (w, x, y, z) = p, q
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def inverse(q: Sequence[float]) -> Quat:
    """Return the opposite rotation."""
    return q[0], -q[1], -q[2], -q[3]


def rotated(q: Sequence[float], v: Sequence[float]) -> Triple:
    """Return the vector q ⊗ v ⊗ q⁻¹."""
    (w, x, y, z), (a, b, c) = q, v
    i = 2 * (y * c - z * b)
    j = 2 * (z * a - x * c)
    k = 2 * (x * b - y * a)
    return a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i


def turn(x: float, y: float, z: float) -> Quat:
    """Return the quaternion of a rotation vector [rad]."""
    angle = math.hypot(x, y, z)
    scale = math.sin(angle / 2) / angle if angle else 0.5
    return math.cos(angle / 2), scale * x, scale * y, scale * z


def quat_from_rpy(roll: float, pitch: float, yaw: float) -> Quat:
    """Return the quaternion of Rz(yaw) Ry(pitch) Rx(roll)."""
    return product(turn(0, 0, yaw), product(turn(0, pitch, 0), turn(roll, 0, 0)))


def rpy_from_quat(q: Sequence[float]) -> Triple:
    """Return roll, pitch and yaw [rad]."""
    w, x, y, z = q
    left = 2 * (w * x + y * z)
    up = 1 - 2 * (x * x + y * y)
    pitch = math.atan2(2 * (w * y - x * z), math.hypot(left, up))
    return math.atan2(left, up), pitch, math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
