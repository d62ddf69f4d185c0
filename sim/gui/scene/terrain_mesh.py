"""Ground: a terrain as triangles and lines, finest near the point that is looked at."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot.process.messages import Message
from sim.gui.colors import SKY, rgba
from sim.gui.scene import solids
from sim.gui.scene.solids import NOTHING, Array, Vertices

_FLOOR = rgba("#dbe2ea")
_GRID = rgba("#bcc6d2")
_BLOCK = rgba("#d9cdb8")
_EDGE = rgba("#9a8f7b")
_LOW = np.array(rgba("#a9bcab"))
_HIGH = np.array(rgba("#dcd1b8"))
_SEE_THROUGH = 0.45  # opacity of a shape that is marked transparent
_CELL = 0.5  # [m] between a plane's lines
_HAZE = 11.0  # [m] at which a plane has faded into the sky
_NEAR = 1.2  # [m] each way, in which a height map has every node, if those are at most:
# Of a height map's grid along an axis: near, and elsewhere:
_FINE_LINES = 40
_COARSE_LINES = 30
_CUBE_EDGES = np.array(
    [
        corner
        for pair in itertools.combinations(itertools.product((-0.5, 0.5), repeat=3), 2)
        if np.abs(np.subtract(*pair)).sum() == 1
        for corner in pair
    ]
)


class Ground:
    """`triangles` and `lines` are replaced whenever they have to change."""

    def __init__(self, terrain: Message) -> None:
        self._planes = terrain["planes"]
        self._maps = terrain["height_maps"]
        self._heights = [np.array(each["heights"]) for each in self._maps]
        self._boxes = _boxes(terrain["boxes"]) if terrain["boxes"] else (NOTHING, NOTHING)
        self._made_for: tuple[object, ...] = ()
        self.triangles = self.lines = NOTHING
        self.opaque = 0  # vertices, which come first in `triangles`

    def look_at(self, focus: Array, floor: bool) -> None:
        """Suit a camera that looks at `focus` [m], with or without the planes."""
        x, y = np.round(focus[:2] / _CELL) * _CELL
        if self._made_for == (x, y, floor):
            return
        self._made_for = x, y, floor
        parts = [self._boxes]  # the nearest first, which spares drawing what they hide
        parts += [_height_map(m, H, x, y) for m, H in zip(self._maps, self._heights, strict=True)]
        if floor and self._planes:
            parts.append(_plane(x, y, max(plane["height"] for plane in self._planes)))
        solid, self.lines = map(np.concatenate, zip(*parts, strict=True))
        clear = solid[:, 9] < 1
        self.triangles = np.concatenate([solid[~clear], solid[clear]])
        self.opaque = int((~clear).sum())


def _boxes(boxes: list[Message]) -> tuple[Vertices, Vertices]:
    center, size, R = (np.array([b[key] for b in boxes]) for key in ("center", "size", "rotation"))
    colors = [(*_BLOCK[:3], _SEE_THROUGH if box["transparent"] else 1) for box in boxes]
    ends = (_CUBE_EDGES * size[:, None]) @ R.transpose(0, 2, 1) + center[:, None]
    return solids.placed(solids.cube(), R, center, colors, size), solids.vertices(ends, color=_EDGE)


def _plane(x: float, y: float, height: float) -> tuple[Vertices, Vertices]:
    def hazy(xs: Array, ys: Array, color: ArrayLike) -> Array:
        dx, dy = np.meshgrid(xs, ys, indexing="ij")
        clear = np.maximum(1 - np.hypot(dx, dy) / _HAZE, 0)[..., None] ** 1.3
        points = np.stack([x + dx, y + dy, np.full_like(dx, height - 5e-4)], axis=-1)
        colors = rgba(SKY) + clear * np.subtract(color, rgba(SKY))
        return solids.vertices(points, color=colors).reshape(*dx.shape, 10).astype(float)

    few = np.linspace(-_HAZE, _HAZE, 9)
    every = np.arange(-_HAZE, _HAZE + _CELL / 2, _CELL)
    floor = hazy(few, few, _FLOOR)
    lines = [_rows(hazy(every, few, _GRID)), _rows(hazy(few, every, _GRID).swapaxes(0, 1))]
    return solids.surface(floor[..., :3], np.zeros(3), floor[..., 6:]), np.concatenate(lines)


def _rows(grid: ArrayLike) -> Vertices:
    """Return a line along each row of a grid of vertices, (n, m, 10)."""
    return np.repeat(grid, 2, axis=1)[:, 1:-1].reshape(-1, 10).astype(np.float32)


def _height_map(shape: Message, heights: Array, x: float, y: float) -> tuple[Vertices, Vertices]:
    (x0, y0, z0), grid = shape["corner"], shape["grid"]
    i, j = (
        _grid_lines(count, middle / grid, _NEAR / grid)
        for count, middle in zip(heights.shape, (x - x0, y - y0), strict=True)
    )
    xs = x0 + grid * i
    ys = y0 + grid * j
    z = heights[np.ix_(i, j)]
    color = _LOW + (_HIGH - _LOW) * ((z - heights.min()) / max(np.ptp(heights), 0.05))[..., None]
    points = np.stack([*np.meshgrid(xs, ys, indexing="ij"), z0 + z], axis=-1)
    net = solids.vertices(points, color=color * (0.9, 0.9, 0.9, 1)).reshape(*z.shape, 10)
    step = max(round(0.4 * _CELL / grid), 1)
    lines = [_rows(net[i % step == 0]), _rows(net.swapaxes(0, 1)[j % step == 0])]
    color[..., 3] = _SEE_THROUGH if shape["transparent"] else 1
    return solids.height_surface(xs, ys, z0 + z, color), np.concatenate(lines)


def _grid_lines(count: int, middle: float, reach: float) -> NDArray[np.int_]:
    """Return the indices to draw along one axis: all about `middle`, and a few of the rest."""
    half = min(round(reach), _FINE_LINES // 2)
    fine = np.arange(-half, half + 1) + round(np.clip(middle, -count, 2 * count))
    coarse = np.linspace(0, count - 1, _COARSE_LINES).round().astype(int)
    return np.union1d(fine.clip(0, count - 1), coarse)
