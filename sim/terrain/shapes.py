"""The shapes of a terrain, in the world frame. The ground is their union."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape:
    """What every shape has."""

    name: str = "ground"
    friction: float = 0.5
    restitution: float = 0.0
    transparent: bool = False  # for drawing only


@dataclass(frozen=True, eq=False, kw_only=True)
class Plane(Shape):
    """Level ground: solid below `height`."""

    height: float = 0.0  # [m]
    graphics_size: tuple[float, float] = (20.0, 20.0)  # [m] for drawing only
    checkers: tuple[float, float] = (40, 40)  # squares across `graphics_size`

    def height_at(self, x: Array, y: Array) -> Array:
        """Return its height [m] at each place."""
        return np.full(x.shape, self.height)


@dataclass(frozen=True, eq=False, kw_only=True)
class Box(Shape):
    """A solid box, such as one step of stairs."""

    center: Array  # [m] (3,)
    size: Array  # [m] (3,) whole edges, along its own axes
    rotation: Array  # (3, 3) box to world

    def height_at(self, x: Array, y: Array) -> Array:
        """Return where a vertical line leaves it upward [m], or −inf if the line misses."""
        origin = (np.stack([x, y, np.zeros_like(x)], axis=-1) - self.center) @ self.rotation
        up = np.where(np.abs(self.rotation[2]) < 1e-100, 1e-100, self.rotation[2])
        half = np.copysign(self.size / 2 + 1e-12, up)
        bottom = ((-half - origin) / up).max(axis=-1)
        top = ((half - origin) / up).min(axis=-1)
        return np.where(bottom <= top, top, -np.inf)


@dataclass(frozen=True, eq=False, kw_only=True)
class HeightMap(Shape):
    """Uneven ground: solid below a grid of heights.

    Node (i, j) is at corner + (i grid, j grid, heights[i, j]). Each cell is two triangles, which
    share the diagonal from (i, j) to (i + 1, j + 1).
    """

    corner: Array  # [m] (3,)
    grid: float  # [m]
    heights: Array  # [m] (nx, ny)

    def height_at(self, x: Array, y: Array) -> Array:
        """Return the surface's height [m], or −inf beyond its border."""
        H, (last_i, last_j) = self.heights, np.subtract(self.heights.shape, 1)
        u = (x - self.corner[0]) / self.grid
        v = (y - self.corner[1]) / self.grid
        inside = (u > -1e-9) & (u < last_i + 1e-9) & (v > -1e-9) & (v < last_j + 1e-9)
        i = np.where(inside, np.minimum(u, last_i - 1), 0).astype(int)
        j = np.where(inside, np.minimum(v, last_j - 1), 0).astype(int)
        u = u - i
        v = v - j
        off_diagonal = np.where(u >= v, H[i + 1, j], H[i, j + 1])
        z = (1 - np.maximum(u, v)) * H[i, j] + np.minimum(u, v) * H[i + 1, j + 1]
        return np.where(inside, self.corner[2] + z + np.abs(u - v) * off_diagonal, -np.inf)


@dataclass(frozen=True, eq=False)
class Terrain:
    """The shapes of a world. Without arguments, a plane with friction 0.5."""

    planes: tuple[Plane, ...] = (Plane(),)
    boxes: tuple[Box, ...] = ()
    height_maps: tuple[HeightMap, ...] = ()
    warning: str | None = None  # about the file that it came from

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Return the highest surface [m] at x and y, which broadcast; −inf where there is none."""
        xs, ys = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        height = np.full(xs.shape, -np.inf)
        for shapes in (self.planes, self._boxes_near(xs, ys), self.height_maps):
            for each in shapes:
                height = np.maximum(height, each.height_at(xs, ys))
        return height

    def _boxes_near(self, x: Array, y: Array) -> list[Box]:
        """Return the boxes that reach into the rectangle around some places."""
        if not (self.boxes and x.size):
            return []
        low, high = self._box_bounds
        apart = (low > (x.max(), y.max())) | (high < (x.min(), y.min()))
        return [self.boxes[i] for i in np.flatnonzero(~apart.any(axis=1))]

    @functools.cached_property
    def _box_bounds(self) -> tuple[Array, Array]:
        """The least and the greatest x and y of each box [m], (n, 2)."""
        centers = np.array([box.center[:2] for box in self.boxes])
        halves = np.array([np.abs(box.rotation[:2]) @ box.size / 2 + 1e-9 for box in self.boxes])
        return centers - halves, centers + halves
