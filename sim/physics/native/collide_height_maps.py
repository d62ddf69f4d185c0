"""Collision with height maps, at a cost that does not depend on their size."""

import ctypes
import math
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from cheetah.jit import Vec3, dot, kernel, stage, vec, vec3
from cheetah.math.rotations import clip, norm
from sim.physics.native.collision import FOOT, KNEE, POINTS, SHIN, TRUNK_EDGE, Touches, add_touch
from sim.physics.native.terrain_arrays import MAP, TerrainArrays

SHIN_SAMPLES = (0.25, 0.5, 0.75)  # the shares of the way from knee to foot that collide
_ON_SURFACE = 0.002  # [m]


@stage
def touch_height_maps(s: TerrainArrays, t: Touches) -> None:
    """Add the touches of the spheres, of points along the shins, and of the long edges' middles."""
    for m in range(s.maps):
        for sample in range(POINTS + 4 + 4 * len(SHIN_SAMPLES)):
            i = sample % 4
            kind = (sample - POINTS) // 4
            radius = 0.0
            if kind < 0:
                part = sample
                p = vec(t.center[sample])
                radius = t.radius[sample]
            elif kind < len(SHIN_SAMPLES):
                knee = vec(t.center[KNEE + i])
                part = SHIN + i
                p = knee + SHIN_SAMPLES[kind] * (t.center[FOOT + i] - knee)
            else:
                part = TRUNK_EDGE + i
                p = (vec(t.center[2 * i]) + t.center[2 * i + 1]) / 2
            if p[2] - _triangle(s, m, p)[0][2] < (radius + t.margin) * s.steepness[m]:
                _touch(s, t, m, part, p, radius)


@kernel
def _touch(s: TerrainArrays, t: Touches, m: int, part: int, p: Vec3, radius: float) -> None:
    below, up = _triangle(s, m, p)
    normal = up / norm(up)
    distance = (p[2] - below[2]) * normal[2]
    wall, outward = _border(s, m, p)
    if wall > radius + t.margin:
        return
    if distance > 0.0 and (wall > 0.0 or not _on_surface(s, m, p - distance * normal)):
        # Past a rim or a crest, the triangle's plane says nothing about the ground.
        distance = norm(p - below)
        normal = (p - below) / norm(p - below)
    elif distance < min(wall, -_ON_SURFACE) and below[2] > s.floor + _ON_SURFACE:
        # The border is a wall:
        distance = wall
        normal = outward
    elif wall > 0.0:
        return
    add_touch(t, part, MAP + m, p - radius * normal, normal, distance - radius)

    # In a hollow, the triangles all round touch too.
    step = 0.7 * radius + min(t.margin, 0.5 * s.grid[m])
    for side in range(4 * (wall < -step)):
        offset = step if side < 2 else -step
        point, beside = _triangle(s, m, p + vec3(offset * (side % 2), offset * (1 - side % 2), 0.0))
        if dot(beside - up, point - below) < 0.0:
            normal = beside / norm(beside)
            distance = dot(normal, p - point)
            if _on_surface(s, m, p - distance * normal):
                add_touch(t, part, MAP + m, p - radius * normal, normal, distance - radius)


@kernel
def _on_surface(s: TerrainArrays, m: int, p: Vec3) -> bool:
    return abs(_triangle(s, m, p)[0][2] - p[2]) < _ON_SURFACE


@kernel
def _border(s: TerrainArrays, m: int, p: Vec3) -> tuple[float, Vec3]:
    """Return how far p is outside the map's nearest side [m], and that side's normal."""
    half = 0.5 * s.grid[m] * vec3(s.nodes[m, 0] - 1.0, s.nodes[m, 1] - 1.0, 0.0)
    q = p - s.corner[m] - half
    if abs(q[0]) - half[0] > abs(q[1]) - half[1]:
        return abs(q[0]) - half[0], vec3(math.copysign(1.0, q[0]), 0.0, 0.0)
    return abs(q[1]) - half[1], vec3(0.0, math.copysign(1.0, q[1]), 0.0)


@kernel
def _triangle(s: TerrainArrays, m: int, p: Vec3) -> tuple[Vec3, Vec3]:
    """Return the point of the surface that is nearest to p in plan, and (−∂z/∂x, −∂z/∂y, 1)."""
    rows = s.nodes[m, 0]
    columns = s.nodes[m, 1]
    grid = s.grid[m]
    q = (p - s.corner[m]) / grid
    u = clip(q[0], 0.0, rows - 1.0)
    v = clip(q[1], 0.0, columns - 1.0)
    # Also if p is NaN:
    i = max(min(int(u), rows - 2), 0)
    j = max(min(int(v), columns - 2), 0)
    node = i * columns + j
    heights = s.address[m]
    first = _load(heights, node)
    last = _load(heights, node + columns + 1)
    if u - i >= v - j:
        dx = _load(heights, node + columns) - first
        dy = last - first - dx
    else:
        dy = _load(heights, node + 1) - first
        dx = last - first - dy
    point = s.corner[m] + vec3(u * grid, v * grid, first + (u - i) * dx + (v - j) * dy)
    return point, vec3(-dx / grid, -dy / grid, 1.0)


def _load(address: int, index: int) -> float:
    """Return an entry of the float array at `address`. The next two let kernels do the same."""
    return ctypes.c_double.from_address(int(address + 8 * index)).value


@type_callable(_load)
def _type_load(typing: Any) -> Any:
    return lambda address, index: types.float64


@lower_builtin(_load, types.Integer, types.Integer)
def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = builder.inttoptr(values[0], context.get_value_type(types.CPointer(types.float64)))
    return builder.load(builder.gep(start, [values[1]]))
