"""Simple solids as triangles: arrays of vertices, each a position, a normal and a colour."""

import functools
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Vertices: TypeAlias = NDArray[np.float32]  # (n, 10)

NOTHING: Vertices = np.zeros((0, 10), np.float32)


def vertices(points: ArrayLike, normals: ArrayLike = 0.0, color: ArrayLike = 1.0) -> Vertices:
    """Return points (…, 3) as vertices. Normals and colours broadcast; no normal, no light."""
    made = np.empty((*np.shape(points)[:-1], 10), np.float32)
    made[..., :3] = points
    made[..., 3:6] = normals
    made[..., 6:] = color
    return made.reshape(-1, 10)


def surface(points: Array, normals: Array, color: ArrayLike = 1.0) -> Vertices:
    """Return a grid (n, m, 3) as triangles, whose front is that of ∂/∂n × ∂/∂m."""
    grid = vertices(points, normals, color).reshape(*points.shape[:2], 10)
    a = grid[:-1, :-1]
    b = grid[1:, :-1]
    c = grid[1:, 1:]
    d = grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 10)


def height_surface(x: Array, y: Array, z: Array, color: ArrayLike) -> Vertices:
    """Return the heights z (n, m) over the lines x (n,) and y (m,)."""
    slope_x, slope_y = np.gradient(z, x, y)
    normals = unit(np.stack([-slope_x, -slope_y, np.ones_like(z)], axis=-1))
    points = np.stack([*np.meshgrid(x, y, indexing="ij"), z], axis=-1)
    return surface(points, normals, color)


def _turned(profile: ArrayLike, sides: int) -> Vertices:
    """Turn rows of (radius, z, normal's radial part, normal's z), from the bottom up, about z."""
    r, z, n_r, n_z = np.transpose(profile)
    angle = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    c = np.cos(angle)
    s = np.sin(angle)
    one = np.ones_like(angle)
    return _with_area(
        surface(np.stack([c * r, s * r, one * z], -1), np.stack([c * n_r, s * n_r, one * n_z], -1))
    )


def _with_area(solid: Vertices) -> Vertices:
    triangles = solid.reshape(-1, 3, 10)
    a, b, c = triangles[:, :, :3].transpose(1, 0, 2)
    return triangles[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-10].reshape(-1, 10)


@functools.cache
def sphere(sides: int) -> Vertices:
    """Return a ball of radius 1."""
    up = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)
    return _turned(np.column_stack([np.cos(up), np.sin(up)] * 2), sides)


@functools.cache
def cylinder(sides: int) -> Vertices:
    """Return a cylinder of radius 1, from z = 0 to 1."""
    profile = [(0, 0, 0, -1), (1, 0, 0, -1), (1, 0, 1, 0), (1, 1, 1, 0), (1, 1, 0, 1), (0, 1, 0, 1)]
    return _turned(profile, sides)


@functools.cache
def cone(sides: int) -> Vertices:
    """Return a cone with its tip at the origin, and radius 1 at z = 1."""
    return _turned([(0, 0, 0.7, -0.7), (1, 1, 0.7, -0.7), (1, 1, 0, 1), (0, 1, 0, 1)], sides)


@functools.cache
def cube() -> Vertices:
    """Return a cube of edge 1 about the origin."""
    corners = np.array([[(-0.5, -0.5, 0.5), (-0.5, 0.5, 0.5)], [(0.5, -0.5, 0.5), (0.5, 0.5, 0.5)]])
    top = surface(corners, np.array([0.0, 0.0, 1.0]))
    return placed(top, frames_along(np.vstack([np.eye(3), -np.eye(3)])), np.zeros((6, 3)), 1.0)


def capsule(radius: float, length: float, sides: int) -> Vertices:
    """Return a capsule about the origin, whose ends' centres are `length` apart along z."""
    arc = np.linspace(0, np.pi / 2, sides // 4 + 1)
    up = np.concatenate([arc - np.pi / 2, arc])
    z = radius * np.sin(up) + np.repeat([-length / 2, length / 2], len(arc))
    return _turned(np.column_stack([radius * np.cos(up), z, np.cos(up), np.sin(up)]), sides)


def rounded_box(size: ArrayLike, radius: float, steps: int = 3) -> Vertices:
    """Return a box about the origin: a ball, whose eighths are moved apart."""
    inner = np.maximum(np.divide(size, 2) - radius, 0)
    arc = np.linspace(0, np.pi / 2, steps)
    quarter = np.append(np.repeat(np.arange(4), steps), 0)[:, None]
    around = quarter * np.pi / 2 + np.append(np.tile(arc, 4), 0)[:, None]
    up = np.concatenate([[-np.pi / 2], arc - np.pi / 2, arc, [np.pi / 2]])
    normals = np.stack(
        np.broadcast_arrays(np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)),
        -1,
    )
    middle = (quarter + 0.5) * np.pi / 2
    off_pole = np.array([0, *[1] * (2 * steps), 0])
    sides = np.sign(np.cos(middle)) * off_pole, np.sign(np.sin(middle)) * off_pole
    octant = np.stack(np.broadcast_arrays(*sides, np.repeat([-1, 1], steps + 1)), -1)
    return _with_area(surface(octant * inner + radius * normals, normals))


def placed(
    solid: Vertices, rotation: ArrayLike, origin: ArrayLike, color: ArrayLike, scale: ArrayLike = 1
) -> Vertices:
    """Return copies of a solid: scaled (n, 3), turned (n, 3, 3), moved (n, 3), coloured (n, 4)."""
    turn = np.reshape(rotation, (-1, 3, 3)).transpose(0, 2, 1)
    stretch = np.maximum(np.abs(np.multiply(np.ones((1, 3)), scale)), 1e-6)[:, :, None]
    points = solid[:, :3] @ (stretch * turn) + np.reshape(origin, (-1, 1, 3))
    colors = np.reshape(np.multiply(np.ones(4), color), (-1, 1, 4))
    return vertices(points, solid[:, 3:6] @ (turn / stretch), colors)  # the shader makes them unit


def lines(points: ArrayLike, color: ArrayLike) -> Vertices:
    """Return the segments of a line through `points`."""
    return np.repeat(vertices(points, color=color), 2, axis=0)[1:-1]


def unit(v: Array) -> Array:
    """Return vectors (…, 3) at length 1. A zero vector stays zero."""
    return v / np.maximum(np.sqrt((v * v).sum(axis=-1, keepdims=True)), 1e-12)


def frames_along(z: ArrayLike) -> Array:
    """Return rotations (n, 3, 3) whose z axes point along the vectors (n, 3)."""
    x, y, up = unit(np.reshape(z, (-1, 3)) + np.array([0, 0, 1e-11])).T
    sign = np.where(up < 0, -1.0, 1.0)
    k = -1 / (sign + up)
    columns = [
        (1 + sign * x * x * k, sign * x * y * k, -sign * x),
        (x * y * k, sign + y * y * k, -y),
    ]
    return np.array([*columns, (x, y, up)]).transpose(2, 1, 0)


def rotations_about(axis: ArrayLike, angle: ArrayLike) -> Array:
    """Return Rodrigues' rotations (…, 3, 3) about unit axes (…, 3) by angles (…)."""
    K = np.cross(np.eye(3), np.asarray(axis)[..., None, :])
    a = np.asarray(angle)[..., None, None]
    return np.eye(3) + np.sin(a) * K + (1 - np.cos(a)) * (K @ K)


def rotation_of(quat: ArrayLike) -> Array:
    """Return the rotation of a quaternion (w, x, y, z)."""
    w = np.asarray(quat)[0]
    v = np.asarray(quat, float)[1:]
    return rotations_about(unit(v), 2 * np.arctan2(np.linalg.norm(v), w))
