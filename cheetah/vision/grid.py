"""The map of the ground around the robot, on the grid of Cheetah-Software."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Record, Vec3, kernel, shape

SIDE = 100  # cells
MIDDLE = 50  # the robot's cell
CELL = 0.015  # [m]
REACH = MIDDLE * CELL  # [m]
MAX_BARRIERS = (SIDE // 2) ** 2


class Scan(NamedTuple):
    """A map as perception gives it, placed in the estimator's world frame."""

    heights: Array  # [m] (SIDE, SIDE), by [x][y]; they may be off by a constant
    center: Array  # [m] (3,) of the cell [MIDDLE][MIDDLE]
    yaw: float = 0.0  # [rad] of the grid's axes
    forbidden: NDArray[np.bool_] | None = None  # (SIDE, SIDE) where no foot may land


class GroundMap(Record):
    """What the planners need to know of each cell."""

    center: Array = shape(3)  # [m] world
    axes: Array = shape(3, 3)  # grid to world
    lift: float  # [m] to add to its heights, for those of the world
    height: Array = shape(SIDE, SIDE)  # [m]
    bridged: Array = shape(SIDE, SIDE)  # [m] with the gaps that a foot can cross filled in
    room: Array = shape(SIDE, SIDE)  # [m] to the nearest cell that is unfit to stand on
    barrier_count: int
    barriers: Array = shape(MAX_BARRIERS, 3)  # [m] world: points of walls and cliffs; z is 0


@kernel
def cell_at(m: GroundMap, place: Vec3) -> tuple[int, int]:
    """Return the cell at a place in the world, or the nearest one."""
    local = (place - m.center) @ m.axes
    return _index(local[0]), _index(local[1])


@kernel
def _index(offset: float) -> int:
    return min(max(int(math.floor(offset / CELL + 0.5)) + MIDDLE, 0), SIDE - 1)  # noqa: RUF046


@kernel
def height_at(m: GroundMap, place: Vec3) -> float:
    """Return the ground's height [m] at a place in the world."""
    i, j = cell_at(m, place)
    return m.height[i, j] + m.lift
