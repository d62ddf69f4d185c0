"""A terrain as kernels read it."""

import numpy as np

from cheetah.jit import Array, Integers, Record, shape
from sim.terrain import Terrain
from sim.terrain.file import MAX_BOXES, MAX_HEIGHT_MAPS

# A surface is the index of a box, or one of these.
MAP = MAX_BOXES
FLOOR = MAX_BOXES + MAX_HEIGHT_MAPS


class TerrainArrays(Record):
    """The shapes. Of several planes only the highest can be touched."""

    friction: Array = shape(FLOOR + 1)  # of each surface
    restitution: Array = shape(FLOOR + 1)
    floor: float  # [m] the plane's height, or −inf
    boxes: int
    center: Array = shape(MAX_BOXES, 3)  # [m]
    half: Array = shape(MAX_BOXES, 3)  # [m] half of each edge
    rotation: Array = shape(MAX_BOXES, 3, 3)  # box to world
    maps: int
    corner: Array = shape(MAX_HEIGHT_MAPS, 3)  # [m]
    grid: Array = shape(MAX_HEIGHT_MAPS)  # [m]
    nodes: Integers = shape(MAX_HEIGHT_MAPS, 2)
    address: Integers = shape(MAX_HEIGHT_MAPS)  # of the heights, which have no fixed size
    steepness: Array = shape(MAX_HEIGHT_MAPS)  # at least 1 ÷ the least upward part of a normal
    # The boxes that the robot can reach while it stays near one place.
    nearby: int
    nearby_box: Integers = shape(MAX_BOXES)
    nearby_place: Array = shape(3)  # [m]


def build_scenery(terrain: Terrain) -> TerrainArrays:
    """Return the kernels' form of a terrain."""
    s = TerrainArrays()
    s.floor = -np.inf
    s.boxes = len(terrain.boxes)
    s.maps = len(terrain.height_maps)
    s.nearby_place[:] = np.inf
    for plane in terrain.planes:
        if plane.height > s.floor:
            s.floor = plane.height
            s.friction[FLOOR] = plane.friction
            s.restitution[FLOOR] = plane.restitution
    for i, box in enumerate(terrain.boxes):
        s.center[i] = box.center
        s.half[i] = box.size / 2
        s.rotation[i] = box.rotation
        s.friction[i] = box.friction
        s.restitution[i] = box.restitution
    # The record keeps alive the arrays whose addresses it holds.
    kept = vars(s)["heights"] = [np.array(m.heights, float, order="C") for m in terrain.height_maps]
    for i, (each, H) in enumerate(zip(terrain.height_maps, kept, strict=True)):
        s.corner[i] = each.corner
        s.grid[i] = each.grid
        s.nodes[i] = H.shape
        s.address[i] = H.ctypes.data
        slopes = [np.abs(np.diff(H, axis=axis)).max() / each.grid for axis in (0, 1)]
        s.steepness[i] = np.linalg.norm([1.0, *slopes])
        s.friction[MAP + i] = each.friction
        s.restitution[MAP + i] = each.restitution
    return s
