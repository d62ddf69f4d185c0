"""Shapes, in the form that `self.draw` gives them, as triangles and lines."""

from typing import Any

import numpy as np

from sim.gui.scene import solids
from sim.gui.scene.solids import NOTHING, Array, Vertices, placed

Shapes = dict[str, list[dict[str, Any]]]  # by kind


def triangles_of(shapes: Shapes) -> Vertices:
    """Return all the solids, the opaque ones first. The more there are, the coarser each is."""
    parts = [NOTHING]
    for kind, make in _SOLIDS.items():
        if group := shapes.get(kind):
            columns = {name: np.array([each[name] for each in group], float) for name in group[0]}
            parts += make(10 if len(group) <= 200 else 4, **columns)
    for mesh in shapes.get("mesh", ()):
        heights, (x, y, z), cell = np.array(mesh["heights"]), mesh["corner"], mesh["cell"]
        if cell > 0 and heights.ndim == 2 and min(heights.shape) > 1:
            i, j = map(np.arange, heights.shape)
            parts.append(
                solids.height_surface(x + cell * i, y + cell * j, z + heights, mesh["color"])
            )
    triangles = np.concatenate(parts).reshape(-1, 3, 10)
    return triangles[np.argsort(triangles[:, 0, 9] < 1, kind="stable")].reshape(-1, 10)


def lines_of(shapes: Shapes) -> Vertices:
    """Return the segments of all the paths."""
    paths = [each for each in shapes.get("path", ()) if len(each["points"]) > 1]
    return np.concatenate([NOTHING, *(solids.lines(p["points"], p["color"]) for p in paths)])


def _spheres(sides: int, center: Array, radius: Array, color: Array) -> list[Vertices]:
    return [placed(solids.sphere(sides), np.eye(3), center, color, radius[:, None])]


def _blocks(sides: int, center: Array, size: Array, rpy: Array, color: Array) -> list[Vertices]:
    roll, pitch, yaw = solids.rotations_about(np.eye(3), rpy).transpose(1, 0, 2, 3)
    return [placed(solids.cube(), yaw @ pitch @ roll, center, color, size)]


def _cones(sides: int, tip: Array, axis: Array, radius: Array, color: Array) -> list[Vertices]:
    scale = np.column_stack([radius, radius, np.linalg.norm(axis, axis=1)])
    return [placed(solids.cone(sides), solids.frames_along(axis), tip, color, scale)]


def _arrows(sides: int, base: Array, vector: Array, width: Array, color: Array) -> list[Vertices]:
    length = np.linalg.norm(vector, axis=1)
    head = np.minimum(3 * width, length / 2)
    scale = np.column_stack([width / 2, width / 2, length - head])
    shafts = placed(solids.cylinder(sides), solids.frames_along(vector), base, color, scale)
    back = -solids.unit(vector) * head[:, None]
    return [shafts, *_cones(sides, base + vector, back, 1.2 * width, color)]


_SOLIDS: dict[str, Any] = {"sphere": _spheres, "block": _blocks, "cone": _cones, "arrow": _arrows}
