"""Ground: a terrain as triangles, with height maps finest near the point that is looked at."""

import itertools

import numpy as np
from numpy.typing import NDArray

from sim.gui import solids
from sim.gui.solids import NOTHING, Array, Vertices
from sim.gui.theme import rgba
from sim.panel.protocol import Message

_FLOOR, _BLOCK, _EDGE = rgba("#d5dce4"), rgba("#d9cdb8"), rgba("#8f8470")
_LOW, _HIGH = np.array(rgba("#aebfb0")), np.array(rgba("#e3d8c0"))
_SEE_THROUGH = 0.45  # opacity of a shape that is marked transparent
_REACH = 60.0  # [m] of a plane, each way; it has faded out by then
_NEAR = 1.2  # [m] each way, in which a height map has every node, if those are at most:
_FINE_LINES, _COARSE_LINES = 50, 40  # of a height map's grid along an axis: near, and elsewhere
_CUBE_EDGES = np.array(
    [
        corner
        for pair in itertools.combinations(itertools.product((-0.5, 0.5), repeat=3), 2)
        if np.abs(np.subtract(*pair)).sum() == 1
        for corner in pair
    ]
)


class Ground:
    """`triangles` is replaced whenever it has to change."""

    def __init__(self, terrain: Message) -> None:
        self._planes, self._maps = terrain["planes"], terrain["height_maps"]
        self._heights = [np.array(each["heights"]) for each in self._maps]
        self._made_for: tuple[object, ...] = ()
        self.triangles = self.edges = self._boxes = NOTHING
        self.opaque = 0  # vertices, which come first in `triangles`
        if boxes := terrain["boxes"]:
            center, size, R = (
                np.array([b[k] for b in boxes]) for k in ("center", "size", "rotation")
            )
            colors = [(*_BLOCK[:3], _SEE_THROUGH if box["transparent"] else 1) for box in boxes]
            self._boxes = solids.placed(solids.cube(), R, center, colors, size)
            ends = (_CUBE_EDGES * size[:, None]) @ R.transpose(0, 2, 1) + center[:, None]
            self.edges = solids.vertices(ends, color=_EDGE)

    def look_at(self, focus: Array, floor: bool) -> None:
        """Make `triangles` suit a camera that looks at `focus` [m], with or without planes."""
        x, y = np.round(focus[:2] * 2) / 2
        if self._made_for == (x, y, floor):
            return
        self._made_for = x, y, floor
        parts = [self._boxes]  # the nearest first, which spares drawing what they hide
        parts += [_height_map(m, H, x, y) for m, H in zip(self._maps, self._heights, strict=True)]
        span = _REACH * np.array([-1, -0.2, -0.05, 0.05, 0.2, 1])
        for plane in self._planes if floor else ():
            level = np.full((len(span), len(span)), plane["height"] - 5e-4)
            parts.append(solids.height_surface(x + span, y + span, level, _FLOOR))
        solid = np.concatenate(parts)
        clear = solid[:, 9] < 1
        self.triangles = np.concatenate([solid[~clear], solid[clear]])
        self.opaque = int((~clear).sum())


def _height_map(shape: Message, heights: Array, x: float, y: float) -> Vertices:
    (x0, y0, z0), grid = shape["corner"], shape["grid"]
    i, j = (
        _grid_lines(count, middle / grid, _NEAR / grid)
        for count, middle in zip(heights.shape, (x - x0, y - y0), strict=True)
    )
    z = heights[np.ix_(i, j)]
    color = _LOW + (_HIGH - _LOW) * ((z - heights.min()) / max(np.ptp(heights), 0.05))[..., None]
    color[..., 3] = _SEE_THROUGH if shape["transparent"] else 1
    return solids.height_surface(x0 + grid * i, y0 + grid * j, z0 + z, color)


def _grid_lines(count: int, middle: float, reach: float) -> NDArray[np.int_]:
    """Return the indices to draw along one axis: all about `middle`, and a few of the rest."""
    half = min(round(reach), _FINE_LINES // 2)
    fine = np.arange(-half, half + 1) + round(np.clip(middle, -count, 2 * count))
    coarse = np.linspace(0, count - 1, _COARSE_LINES).round().astype(int)
    return np.union1d(fine.clip(0, count - 1), coarse)
