"""Where the robot meets itself: its legs' capsules and spheres, and its trunk's boxes.

All is in the trunk frame. A leg's shape has the number 3 × leg + THIGH, SHIN or FOOT, and the
trunk's boxes follow those.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import (
    Array,
    Integers,
    Record,
    Vec3,
    cross,
    diagonal,
    dot,
    kernel,
    shape,
    stage,
    vec,
    vec3,
)
from cheetah.math.rotations import clip, norm
from cheetah.model.description import LEG_NAMES, MAX_TRUNK_BOXES
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody
from cheetah.model.robot import Robot

THIGH = 0
SHIN = 1
FOOT = 2
BOXES = 12
SHAPES = BOXES + MAX_TRUNK_BOXES
MAX_SELF_CONTACTS = 24
SELF_FRICTION = 0.3
_BISECTIONS = 24
_NO_DISTANCE = 1e-9  # [m] too short to give a direction


class SelfContacts(Record):
    """The pairs of shapes that touch, or are within their legs' margins of it."""

    solid: Integers = shape(BOXES, SHAPES)  # 1 for a pair that collides, with the lesser first
    margin: Array = shape(4)  # [m] how far each leg may move
    count: int
    pair: Integers = shape(MAX_SELF_CONTACTS, 2)
    point: Array = shape(MAX_SELF_CONTACTS, 3)  # [m]
    normal: Array = shape(MAX_SELF_CONTACTS, 3)  # from the second shape to the first
    gap: Array = shape(MAX_SELF_CONTACTS)  # [m] negative when they overlap
    # Each leg's shape is a segment with a radius, which lies in a box, as does the whole leg.
    ends: Array = shape(BOXES, 2, 3)  # [m]
    radius: Array = shape(BOXES)  # [m]
    bounds: Array = shape(SHAPES, 2, 3)  # [m] the lowest and the highest corner
    leg_bounds: Array = shape(4, 2, 3)  # [m]


def solid_pairs(robot: Robot) -> SelfContacts:
    """Return the pairs that collide: all, except within a leg and those that overlap by design.

    Shapes that overlap in the robot's own stance or resting pose only stand for its parts roughly.
    """
    self_contacts = SelfContacts()
    self_contacts.solid[:] = _all_pairs(robot)
    for pose in (robot.stand_pose, robot.rest_pose):
        while touches_itself(robot, pose, self_contacts):
            self_contacts.solid[*self_contacts.pair[: self_contacts.count].T] = 0
    return self_contacts


def overlap_notices(robot: Robot, self_contacts: SelfContacts) -> list[str]:
    """Return a warning if `solid_pairs` had to leave any pair out."""
    left_out = np.argwhere(_all_pairs(robot) > self_contacts.solid) // 3
    names = [*(f"leg {leg}" for leg in LEG_NAMES), "the trunk", "the trunk"]
    pairs = ", ".join(dict.fromkeys(f"{names[a]} and {names[b]}" for a, b in left_out))
    cause = f"some shapes of {robot.name} overlap in its `stand` or `rest` pose"
    return [f"Warning: {cause}, so those pass through each other: {pairs}."] if pairs else []


def _all_pairs(robot: Robot) -> NDArray[np.bool_]:
    first, second = np.indices((BOXES, SHAPES))
    pairs: NDArray[np.bool_] = (second // 3 > first // 3) & (
        second < BOXES + robot.bodies.trunk_boxes
    )
    return pairs


def touches_itself(robot: Robot, q: Array, self_contacts: SelfContacts) -> bool:
    """Return whether any of the solid pairs overlap at the joint angles q, (4, 3)."""
    self_contacts.margin[:] = 0.0
    find_self_contacts(robot.bodies, robot.frames(q), self_contacts)
    return self_contacts.count > 0


@stage
def find_self_contacts(bodies: Multibody, frames: LegFrames, m: SelfContacts) -> None:
    """List the self-contacts. Most steps end at the comparison of boxes."""
    m.count = 0
    for leg in range(4):
        _place_leg(bodies, frames, leg, m)
    for box in range(bodies.trunk_boxes):
        center = vec(bodies.trunk_box_center[box])
        half = vec(bodies.trunk_box_half[box])
        m.bounds[BOXES + box, 0] = center - half
        m.bounds[BOXES + box, 1] = center + half
        for a in range(BOXES):
            if m.solid[a, BOXES + box] and _overlap(m.bounds[a], m.bounds[BOXES + box]):
                _collide_box(m, a, BOXES + box, center, half)
    for leg in range(3):
        for other in range(leg + 1, 4):
            if not _overlap(m.leg_bounds[leg], m.leg_bounds[other]):
                continue
            for a in range(3 * leg, 3 * leg + 3):
                for b in range(3 * other, 3 * other + 3):
                    if m.solid[a, b] and _overlap(m.bounds[a], m.bounds[b]):
                        _collide_legs(m, a, b)


@kernel
def _place_leg(bodies: Multibody, frames: LegFrames, leg: int, m: SelfContacts) -> None:
    hip = vec(frames.pivot[leg, 1])
    knee = vec(frames.pivot[leg, 2])
    foot = vec(frames.foot[leg])
    i = 3 * leg
    _place(m, i + THIGH, hip, knee, bodies.thigh_radius[leg])
    _place(m, i + SHIN, knee, foot, bodies.shin_radius[leg])
    _place(m, i + FOOT, foot, foot, bodies.foot_shape_radius[leg])
    for k in range(3):
        m.leg_bounds[leg, 0, k] = min(
            m.bounds[i, 0, k], m.bounds[i + 1, 0, k], m.bounds[i + 2, 0, k]
        )
        m.leg_bounds[leg, 1, k] = max(
            m.bounds[i, 1, k], m.bounds[i + 1, 1, k], m.bounds[i + 2, 1, k]
        )


@kernel
def _place(m: SelfContacts, i: int, start: Vec3, end: Vec3, radius: float) -> None:
    m.ends[i, 0] = start
    m.ends[i, 1] = end
    m.radius[i] = radius
    reach = radius + m.margin[i // 3]
    for k in range(3):
        m.bounds[i, 0, k] = min(start[k], end[k]) - reach
        m.bounds[i, 1, k] = max(start[k], end[k]) + reach


@kernel
def _overlap(a: Array, b: Array) -> bool:
    one = vec(a[0]) - b[1]
    other = vec(b[0]) - a[1]
    return max(one[0], one[1], one[2], other[0], other[1], other[2]) < 0.0


@kernel
def _collide_legs(m: SelfContacts, a: int, b: int) -> None:
    """The nearest points of two segments (Ericson, Real-Time Collision Detection, 5.1.9)."""
    p = vec(m.ends[a, 0])
    q = vec(m.ends[b, 0])
    u = m.ends[a, 1] - p
    v = m.ends[b, 1] - q
    w = p - q
    uu = dot(u, u) + 1e-18
    uv = dot(u, v)
    vv = dot(v, v) + 1e-18
    across = cross(u, v)
    s = clip((uv * dot(v, w) - vv * dot(u, w)) / (dot(across, across) + 1e-24), 0.0, 1.0)
    t = clip((s * uv + dot(v, w)) / vv, 0.0, 1.0)
    s = clip((t * uv - dot(u, w)) / uu, 0.0, 1.0)
    between = w + s * u - t * v
    distance = norm(between)
    if distance < _NO_DISTANCE:  # their axes cross, so either way across them leads apart
        between = across + vec3(0.0, 1e-12, 0.0)
    gap = distance - m.radius[a] - m.radius[b]
    if gap < m.margin[a // 3] + m.margin[b // 3]:
        _note(m, a, b, p + s * u, between / norm(between), gap)


@kernel
def _collide_box(m: SelfContacts, a: int, b: int, center: Vec3, half: Vec3) -> None:
    """The distance to a box is convex along a segment, so its slope is bisected."""
    start = m.ends[a, 0] - center
    along = vec(m.ends[a, 1]) - m.ends[a, 0]
    s = 0.5
    step = 0.25
    for _ in range(_BISECTIONS):
        slope = dot(_beyond(start + s * along, half), along)
        if slope == 0.0:
            break
        s = s - math.copysign(step, slope)
        step = step / 2
    p = start + s * along
    normal = _beyond(p, half)
    distance = norm(normal)
    if distance > _NO_DISTANCE:
        normal = normal / distance
    else:  # the axis is inside, and leaves by the nearest face
        distance = -math.inf
        for k in range(3):
            if abs(p[k]) - half[k] > distance:
                distance = abs(p[k]) - half[k]
                normal = math.copysign(1.0, p[k]) * diagonal(1.0, 1.0, 1.0)[k]
    if distance - m.radius[a] < m.margin[a // 3]:
        _note(m, a, b, center + p, normal, distance - m.radius[a])


@kernel
def _beyond(p: Vec3, h: Vec3) -> Vec3:
    """Return the way to p from the nearest point of a box about the origin, of half-edges h."""
    return p - vec3(clip(p[0], -h[0], h[0]), clip(p[1], -h[1], h[1]), clip(p[2], -h[2], h[2]))


@kernel
def _note(m: SelfContacts, a: int, b: int, on_axis: Vec3, normal: Vec3, gap: float) -> None:
    """When the list is full, the widest gap makes room."""
    i = m.count
    if i == MAX_SELF_CONTACTS:
        i = 0
        for each in range(MAX_SELF_CONTACTS):
            i = each if m.gap[each] > m.gap[i] else i
        if gap >= m.gap[i]:
            return
    m.count = max(m.count, i + 1)
    m.pair[i, 0] = a
    m.pair[i, 1] = b
    m.gap[i] = gap
    m.point[i] = on_axis - (m.radius[a] + gap / 2) * normal
    m.normal[i] = normal
