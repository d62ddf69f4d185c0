"""Ground that is drawn from a seed. It lies all round a level place at the origin."""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from cheetah.jit import Array
from sim.terrain.shapes import Box, HeightMap, Shape

Kind: TypeAlias = Literal["bumps", "slopes", "stairs", "steps"]

MAX_SIZE = 32.0  # [m] of a side
_CLEARING = 0.75  # [m] each way from the origin, which is level
_GRID = 0.1  # [m] of a height map
_BUMP_SPACING = 3  # nodes
_FADE = 0.5  # [m] over which bumps grow from level ground
_SLOPE_LENGTH = (1.0, 2.0)  # [m]
_RUN = (0.28, 0.35)  # [m]
_FLIGHT = (3, 6)  # steps
_LANDING = 0.9  # [m]
_SLAB = 0.6  # [m] of a side
# At a difficulty of 1:
_BUMP_HEIGHT = 0.12  # [m]
_SLOPE = math.radians(25)
_RISE = 0.16  # [m]
_SLAB_HEIGHT = 0.14  # [m]


def generate_shapes(
    kind: Kind, difficulty: float, seed: int, size: float, surface: dict[str, Any]
) -> list[Shape]:
    """Return the shapes on a square of side `size` [m]. `surface` has the fields of a Shape."""
    if difficulty == 0:
        return []
    return _KINDS[kind](difficulty, np.random.default_rng(seed), size / 2, surface)


def _bumps(
    difficulty: float, random: np.random.Generator, half: float, surface: dict[str, Any]
) -> list[Shape]:
    """Random heights on a coarse grid, joined by straight lines."""
    distance = _distances(half)
    nodes = np.arange(len(distance)) / _BUMP_SPACING
    knots = np.arange(math.ceil(nodes[-1]) + 1)
    blend = np.maximum(1 - np.abs(nodes[:, None] - knots), 0)
    heights = blend @ random.uniform(0, difficulty * _BUMP_HEIGHT, (len(knots),) * 2) @ blend.T
    fade = np.minimum(distance - _CLEARING, distance.max() - distance) / _FADE
    return [_height_map(heights * fade.clip(0, 1), surface)]


def _slopes(
    difficulty: float, random: np.random.Generator, half: float, surface: dict[str, Any]
) -> list[Shape]:
    """Square ridges about the origin."""
    distance = _distances(half)
    heights = np.zeros_like(distance)
    foot = _CLEARING
    while (room := (distance.max() - foot) / 2) > _GRID:
        length = min(random.uniform(*_SLOPE_LENGTH), room)
        heights = np.maximum(heights, length - np.abs(distance - foot - length))
        foot += 2 * length
    return [_height_map(math.tan(difficulty * _SLOPE) * heights, surface)]


def _stairs(
    difficulty: float, random: np.random.Generator, half: float, surface: dict[str, Any]
) -> list[Shape]:
    """Square flights about the origin: up, a landing, and down again."""
    shapes: list[Shape] = []
    foot = _CLEARING
    while True:
        run = random.uniform(*_RUN)
        fitting = math.floor((half - foot - _LANDING) / (2 * run)) + 1
        if (steps := min(int(random.integers(*_FLIGHT, endpoint=True)), fitting)) < 1:
            return shapes
        width = _LANDING + 2 * run * (steps - 1)
        for step in range(steps):
            inner = foot + step * run
            outer = foot + width - step * run
            shapes += _ring(inner, outer, (step + 1) * difficulty * _RISE, surface)
        foot += width + _LANDING


def _steps(
    difficulty: float, random: np.random.Generator, half: float, surface: dict[str, Any]
) -> list[Shape]:
    """Square slabs, each of its own height."""
    count = math.floor(half / _SLAB - 0.5)
    places = _SLAB * np.arange(-count, count + 1)
    return [
        _block(x, y, (_SLAB, _SLAB, difficulty * _SLAB_HEIGHT * (1 - random.random())), surface)
        for x in places
        for y in places
        if max(abs(x), abs(y)) - _SLAB / 2 >= _CLEARING
    ]


def _distances(half: float) -> Array:
    """Return the greater of |x| and |y| [m] at each node of a height map."""
    count = round(half / _GRID)
    line = _GRID * np.abs(np.arange(-count, count + 1.0))
    return np.maximum.outer(line, line)


def _height_map(heights: Array, surface: dict[str, Any]) -> HeightMap:
    corner = -_GRID * (len(heights) // 2) * np.array([1.0, 1.0, 0.0])
    return HeightMap(corner=corner, grid=_GRID, heights=heights, **surface)


def _ring(inner: float, outer: float, height: float, surface: dict[str, Any]) -> list[Box]:
    middle = (inner + outer) / 2
    width = outer - inner
    return [
        *(_block(x, 0.0, (width, 2 * outer, height), surface) for x in (middle, -middle)),
        *(_block(0.0, y, (2 * inner, width, height), surface) for y in (middle, -middle)),
    ]


def _block(x: float, y: float, size: tuple[float, float, float], surface: dict[str, Any]) -> Box:
    center = np.array([x, y, size[2] / 2])
    return Box(center=center, size=np.array(size), rotation=np.eye(3), **surface)


_KINDS: dict[str, Callable[..., list[Shape]]] = {
    "bumps": _bumps,
    "slopes": _slopes,
    "stairs": _stairs,
    "steps": _steps,
}
