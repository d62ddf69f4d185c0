"""From a scan to a GroundMap: edges, gaps and walls, by greyscale morphology."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array
from cheetah.model.multibody import rpy_matrix
from cheetah.parameters import Parameters, parameter
from cheetah.vision.grid import CELL, MIDDLE, SIDE, GroundMap, Scan

_Grid = NDArray[Any]  # square


class MapAnalysisParameters(Parameters):
    """What counts as an edge, a gap and a wall."""

    vision_edge_height: float = parameter(
        0.03, "Rise across three cells of a map that counts as an edge", "m", gt=0, le=1
    )
    vision_edge_margin: float = parameter(
        lambda robot: round(0.2 * robot.stand_height, 2),
        "How far from edges feet should land",
        "m",
        ge=CELL,
        le=0.3,
    )
    vision_max_gap: float = parameter(
        lambda robot: round(0.5 * robot.leg_length, 2),
        "Widest gap that is stepped across",
        "m",
        ge=0,
        le=1,
        within=lambda robot: (0, 0.8 * robot.leg_length),
    )
    vision_max_rise: float = parameter(
        lambda robot: round(0.75 * robot.stand_height, 2),
        "Tallest step, up or down; anything taller is an obstacle",
        "m",
        gt=0,
        le=5,
        within=lambda robot: (0, robot.stand_height),
    )


def analyse_map(scan: Scan, p: MapAnalysisParameters, m: GroundMap) -> Iterator[None]:
    """Fill `m` from a scan, in parts that are each short enough for a tick. The last writes `m`."""
    height = _median(_median(scan.heights.astype(np.float32)).T).T
    gap = math.ceil(p.vision_max_gap / (2 * CELL))
    bridged = _closed(height, gap)
    yield
    unfit = (_height_range(height) > p.vision_edge_height) | (
        bridged - height > p.vision_edge_height
    )
    barrier = _height_range(bridged) > p.vision_max_rise
    yield
    if scan.forbidden is not None:
        unfit |= scan.forbidden
        barrier |= ~_closed(~scan.forbidden, gap + 1)
    room = _room(unfit, p.vision_edge_margin)
    yield
    m.center = scan.center
    m.axes = rpy_matrix((0.0, 0.0, scan.yaw))
    m.height = height
    m.bridged = bridged
    m.room = room
    pairs = barrier[::2] | barrier[1::2]  # one point in each block of 2 × 2 cells is enough
    offsets = CELL * (2 * np.argwhere(pairs[:, ::2] | pairs[:, 1::2]) + 0.5 - MIDDLE)
    m.barrier_count = len(offsets)
    m.barriers[: len(offsets), :2] = scan.center[:2] + offsets @ m.axes[:2, :2].T


def align(m: GroundMap, soles: Array) -> None:
    """Lift the map to the soles [m] (n, 3) of standing feet. Those near an edge tell nothing."""
    cells = np.rint((soles - m.center) @ m.axes[:, :2] / CELL).astype(int) + MIDDLE
    i, j = cells.clip(0, SIDE - 1).T
    if lifts := sorted((soles[:, 2] - m.height[i, j])[m.room[i, j] > 0]):
        m.lift = (lifts[len(lifts) // 2] + lifts[(len(lifts) - 1) // 2]) / 2


def _median(grid: _Grid) -> _Grid:
    """Return the median of each row and its two neighbours: less noise, and edges as sharp."""
    a = grid[:-2]
    b = grid[1:-1]
    c = grid[2:]
    result = grid.copy()
    result[1:-1] = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    return result


def _spread(grid: _Grid, radius: int, pick: np.ufunc) -> _Grid:
    """Return the maximum or minimum within an octagon around each cell: a sum of four lines.

    The result lacks a border of `radius` cells.
    """
    slanted = round(radius / (2 + math.sqrt(2)))
    straight = radius - 2 * slanted
    width = len(grid)
    side = len(grid) - 2 * radius
    flat = grid.ravel()
    lines = ((1, straight), (width, straight), (width + 1, slanted), (width - 1, slanted))
    for stride, half in lines:
        covered = 1
        while covered <= 2 * half:  # each pass doubles the length of the line
            shift = min(covered, 2 * half + 1 - covered)
            flat = pick(flat[: -shift * stride], flat[shift * stride :])
            covered = covered + shift
    return np.resize(flat, (side, width))[:, 2 * slanted : 2 * slanted + side]


def _closed(grid: _Grid, radius: int) -> _Grid:
    """Return the grid with each dip filled that is too narrow for the octagon."""
    padded = np.pad(grid, 2 * radius, "edge")
    return _spread(_spread(padded, radius, np.maximum), radius, np.minimum)


def _height_range(grid: _Grid) -> _Grid:
    """Return the range of heights in each cell and its eight neighbours."""
    padded = np.pad(grid, 1, "edge")
    return _spread(padded, 1, np.maximum) - _spread(padded, 1, np.minimum)


def _room(unfit: _Grid, enough: float) -> _Grid:
    """Return each cell's distance [m] from an unfit one, as octagons measure it, up to `enough`."""
    fit = ~unfit
    rings = np.zeros(unfit.shape, np.uint8)
    for ring in range(math.ceil(enough / CELL)):
        rings += fit
        before = fit.copy()
        fit[1:] &= before[:-1]
        fit[:-1] &= before[1:]
        before = fit.copy() if ring % 2 else before
        fit[:, 1:] &= before[:, :-1]
        fit[:, :-1] &= before[:, 1:]
    return np.minimum(CELL * rings, enough)
