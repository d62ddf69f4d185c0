"""Analytic inverse kinematics of a leg."""

import math

import numpy as np

from cheetah.jit import Array
from cheetah.model.kinematics import LegFrames, forward_kinematics
from cheetah.model.multibody import LINK, Multibody

_TOLERANCE = 1e-10  # [m]


def inverse_kinematics(bodies: Multibody, feet: Array, near: Array) -> tuple[Array, Array]:
    """Return joint angles (4, 3) that put the feet at `feet`, and how far each one misses [m].

    `feet` is (4, 3) in the trunk frame. Each knee bends as it does in the pose `near`.
    The closed form is exact when hip and knee are parallel; Newton's method takes up any skew.
    """
    frames = LegFrames()
    for leg in range(4):
        frames.q[leg] = _closed_form(bodies, leg, feet[leg], near[leg])
    best = frames.q.copy()
    least = np.full(4, math.inf)
    for _ in range(30):
        frames.q = np.clip(frames.q, bodies.q_min, bodies.q_max)
        forward_kinematics(bodies, frames)
        error = feet - frames.foot
        miss = np.linalg.norm(error, axis=1)
        best[miss < least] = frames.q[miss < least]
        least = np.minimum(miss, least)
        if least.max() < _TOLERANCE:
            break
        step = (np.linalg.pinv(frames.jacobian, 1e-3) @ error[..., None])[..., 0]
        frames.q += np.clip(step, -0.2, 0.2)
    return best, least


def _closed_form(bodies: Multibody, leg: int, foot: Array, near: Array) -> Array:
    abad_axis, hip_axis, knee_axis = bodies.axis[leg, :, LINK]
    pivot, to_hip, thigh = bodies.offset[leg, :, LINK]
    shank = bodies.foot_offset[leg]
    target = foot - pivot

    # Hip and knee move the foot within a plane. Ab/ad turns that plane until it holds the target.
    sideways = hip_axis @ (to_hip + thigh + shank)
    abad = min(_angles(abad_axis, hip_axis, target, sideways), key=lambda a: _gap(a, near[0]))
    from_hip = _turned(abad_axis, -abad, target) - to_hip

    # The knee alone sets the distance from hip to foot: the law of cosines.
    projection = (from_hip @ from_hip - thigh @ thigh - shank @ shank) / 2
    bend = _bend(knee_axis, thigh, shank, near[2])
    knees = _angles(knee_axis, shank, thigh, projection)
    knee = max(knees, key=lambda angle: bend * _bend(knee_axis, thigh, shank, angle))

    # The hip points the leg at the target.
    reach = thigh + _turned(knee_axis, knee, shank)
    hip = _angles(hip_axis, reach, from_hip, math.inf)[0]
    return near + (np.array([abad, hip, knee]) - near + math.pi) % math.tau - math.pi


def _angles(axis: Array, moved: Array, fixed: Array, product: float) -> tuple[float, float]:
    """Return both θ for which (`moved`, turned by θ) · `fixed` comes nearest to `product`."""
    along = (axis @ moved) * (axis @ fixed)
    a = moved @ fixed - along
    b = np.cross(axis, moved) @ fixed
    spread = math.acos(np.clip((product - along) / max(math.hypot(a, b), 1e-12), -1.0, 1.0))
    return math.atan2(b, a) + spread, math.atan2(b, a) - spread


def _turned(axis: Array, angle: float, v: Array) -> Array:
    along = axis * (axis @ v)
    return along + math.cos(angle) * (v - along) + math.sin(angle) * np.cross(axis, v)


def _bend(axis: Array, thigh: Array, shank: Array, knee: float) -> float:
    return float(axis @ np.cross(thigh, _turned(axis, knee, shank)))


def _gap(a: float, b: float) -> float:
    return abs(math.remainder(a - b, math.tau))
