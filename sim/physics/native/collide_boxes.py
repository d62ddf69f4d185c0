"""Collision with boxes: spheres against faces, legs and trunk against edges, trunk against corners.

Boxes abut and overlap, so a face or an edge counts only where no other shape covers it.
"""

import math

from cheetah.jit import Vec3, cross, diagonal, dot, from_rows, kernel, mat, stage, vec, vec3
from cheetah.math.rotations import clip, norm
from sim.physics.native.collision import (
    FOOT,
    KNEE,
    POINTS,
    SHIN,
    THIGH,
    TRUNK_EDGE,
    TRUNK_FACE,
    Touches,
    add_touch,
)
from sim.physics.native.terrain_arrays import TerrainArrays

_SKIN = 0.005  # [m] more than anything sinks in
_PROBE = 2e-4  # [m] narrower cracks, and lower ledges, are not felt
_ROAM = 0.05  # [m] how far the robot moves before its nearby boxes are listed again


@stage
def touch_boxes(s: TerrainArrays, t: Touches, reach: float) -> None:
    """Add the touches of a robot that lies within `reach` [m] of its trunk's centre."""
    middle = (vec(t.center[0]) + t.center[7]) / 2
    if not norm(middle - s.nearby_place) < _ROAM:
        s.nearby = 0
        s.nearby_place[:] = middle
        for box in range(s.boxes):
            if _outside(s, box, _local(s, box, middle)) < reach + _ROAM + t.margin:
                s.nearby_box[s.nearby] = box
                s.nearby = s.nearby + 1
    trunk_radius = norm(middle - t.center[0])
    for box in s.nearby_box[: s.nearby]:
        near_trunk = _outside(s, box, _local(s, box, middle)) < trunk_radius + t.margin
        for part in range(0 if near_trunk else KNEE, POINTS):
            p = _local(s, box, vec(t.center[part]))
            if _outside(s, box, p) < t.radius[part] + t.margin:
                _touch_faces(s, t, box, part, p)
        for part in range(SHIN, TRUNK_EDGE + 12 * near_trunk):
            a, b = _ends(t, part)
            a = _local(s, box, a)
            b = _local(s, box, b)
            apart = vec3(_apart(a[0], b[0]), _apart(a[1], b[1]), _apart(a[2], b[2])) - s.half[box]
            if max(apart[0], apart[1], apart[2]) < t.margin:
                _touch_edges(s, t, box, part, a, b, apart)
        if near_trunk:
            _touch_corners(s, t, box, middle, trunk_radius)


@kernel
def _local(s: TerrainArrays, box: int, point: Vec3) -> Vec3:
    return (point - s.center[box]) @ s.rotation[box]


@kernel
def _outside(s: TerrainArrays, box: int, p: Vec3) -> float:
    """Return how far a point in the box's frame is beyond its farthest face [m]."""
    h = s.half[box]
    return max(abs(p[0]) - h[0], abs(p[1]) - h[1], abs(p[2]) - h[2])


@kernel
def _apart(a: float, b: float) -> float:
    """Return how far the interval from a to b is from zero; negative if it holds zero."""
    return max(min(a, b), -max(a, b))


@kernel
def _ends(t: Touches, part: int) -> tuple[Vec3, Vec3]:
    """Return the ends of a shin, a thigh or one of the trunk's twelve edges."""
    i = part % 4
    if part < TRUNK_EDGE:
        return vec(t.center[KNEE + i]), vec(t.center[FOOT + i] if part < THIGH else t.hip[i])
    bit = 1 << (part - TRUNK_EDGE) // 4  # corners that differ in one bit share an edge
    corner = i % bit + 2 * bit * (i // bit)
    return vec(t.center[corner]), vec(t.center[corner + bit])


@kernel
def _covered(s: TerrainArrays, box: int, p: Vec3) -> bool:
    """Return whether a point just outside a box, in its frame, is in the floor or another box."""
    point = s.center[box] + mat(s.rotation[box]) @ p
    for other in s.nearby_box[: s.nearby]:
        if other != box and _outside(s, other, _local(s, other, point)) < 0.0:
            return True
    return point[2] < s.floor


@kernel
def _exposed(s: TerrainArrays, box: int, p: Vec3, axis: int, outward: Vec3) -> bool:
    """Return whether any of a face is in the open, within a skin's width of p."""
    h = vec(s.half[box]) - _PROBE
    for side in range(4):
        q = p + (_SKIN if side < 2 else -_SKIN) * diagonal(1.0, 1.0, 1.0)[(axis + 1 + side % 2) % 3]
        q = vec3(clip(q[0], -h[0], h[0]), clip(q[1], -h[1], h[1]), clip(q[2], -h[2], h[2]))
        if not _covered(s, box, q + (h[axis] + 2 * _PROBE - dot(q, outward)) * outward):
            return True
    return False


@kernel
def _touch_faces(s: TerrainArrays, t: Touches, box: int, part: int, p: Vec3) -> None:
    """Add a sphere's touch. A box goes on for a skin's width past a face that is covered."""
    beyond = vec3(0.0, 0.0, 0.0)
    seen = 0
    for tried in range(6):  # the faces, from that which p is farthest outside
        face = 0
        distance = -math.inf
        for each in range(6):
            height = (p[each] if each < 3 else -p[each - 3]) - s.half[box, each % 3]
            if height > distance and seen >> each & 1 == 0:
                face = each
                distance = height
        seen |= 1 << face
        if distance <= 0.0 and (dot(beyond, beyond) > 0.0 or (tried > 0 and distance < -2 * _SKIN)):
            break
        outward = (1.0 if face < 3 else -1.0) * diagonal(1.0, 1.0, 1.0)[face % 3]
        if not _exposed(s, box, p, face % 3, outward):
            if distance > _SKIN:
                return
        elif distance > 1e-12:
            beyond = beyond + distance * outward
        else:
            _add_sphere(s, t, box, part, outward, distance)
            return
    if norm(beyond) > 0.0:
        _add_sphere(s, t, box, part, beyond / norm(beyond), norm(beyond))


@kernel
def _add_sphere(
    s: TerrainArrays, t: Touches, box: int, part: int, n: Vec3, distance: float
) -> None:
    normal = mat(s.rotation[box]) @ n
    radius = t.radius[part]
    add_touch(t, part, box, t.center[part] - radius * normal, normal, distance - radius)


@kernel
def _touch_edges(
    s: TerrainArrays, t: Touches, box: int, part: int, a: Vec3, b: Vec3, apart: Vec3
) -> None:
    """Add the touches of the segment from a to b, by separating axes.

    The gap has a sign, so a segment with no thickness cannot slip through an edge. Where the gap
    `apart` from a face is larger, the segment touches that face with its end instead.
    """
    axes = diagonal(1.0, 1.0, 1.0)
    h = vec(s.half[box])
    along = b - a
    for k in range(3):
        n = cross(axes[k], along)
        length = norm(n)
        n = n * math.copysign(1.0 / length, dot(n, a))
        i = (k + 1) % 3
        j = (k + 2) % 3
        u = math.copysign(1.0, n[i]) * axes[i]
        v = math.copysign(1.0, n[j]) * axes[j]
        edge = h[i] * u + h[j] * v  # the middle of the edge that faces the segment
        gap = dot(n, a - edge)
        share = dot(edge - a, along - along[k] * axes[k]) / length**2
        p = a + share * along
        if not (max(apart[i], apart[j], -4 * _SKIN) - 1e-9 < gap < t.margin and 0.0 < share < 1.0):
            continue
        # Like a face, an edge goes on into whatever covers it: farther, as a shin may lie askew.
        buried = _covered(s, box, p)
        for shift in (0.0, _SKIN, -_SKIN, 4 * _SKIN, -4 * _SKIN):
            point = edge + (p[k] + shift) * axes[k]
            aside = _PROBE * (u - v)
            if abs(point[k]) > h[k] or _covered(s, box, point + aside):
                continue
            if not _covered(s, box, point - aside) and (
                buried or (shift == 0.0 and apart[k] - 1e-9 < gap)
            ):
                R = mat(s.rotation[box])
                add_touch(t, part, box, s.center[box] + R @ p, R @ n, gap)
                break


@kernel
def _touch_corners(
    s: TerrainArrays, t: Touches, box: int, middle: Vec3, trunk_radius: float
) -> None:
    """Add the touches of a box's corners on the trunk's faces."""
    R = mat(s.rotation[box])
    first = vec(t.center[0])
    edges = from_rows(first - t.center[1], first - t.center[2], first - t.center[4])
    for index in range(8):
        signs = 1.0 - 2.0 * vec3(index & 1, index >> 1 & 1, index >> 2)
        corner = signs * s.half[box]
        arm = s.center[box] + R @ corner - middle
        if norm(arm) > trunk_radius + t.margin:
            continue
        gap = -math.inf
        normal = signs
        for k in range(3):
            length = norm(edges[k])
            along = dot(edges[k], arm)
            if abs(along) / length - length / 2 > gap:
                gap = abs(along) / length - length / 2
                normal = edges[k] * math.copysign(1.0 / length, -along)
        facing = signs * (normal @ R)
        touches = gap > -4 * _SKIN
        for k in range(3):  # the corner points at that face, and nothing abuts it
            probe = corner + _PROBE * signs * (2.0 * diagonal(1.0, 1.0, 1.0)[k] - 1.0)
            touches = touches and facing[k] > -0.1 and not _covered(s, box, probe)
        if touches:
            add_touch(t, TRUNK_FACE + index, box, middle + arm + gap * normal, normal, gap)
