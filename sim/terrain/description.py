"""A terrain as plain data, for windows and logs."""

from pathlib import Path
from typing import Any

from sim.terrain.shapes import Terrain

PLANE = "plane"  # the name of the terrain of a scenario that gives none


def describe_terrain(terrain: Terrain, source: object) -> dict[str, Any]:
    """Return the terrain's name and shapes. `source` is what it was loaded from."""
    shapes = {"planes": terrain.planes, "boxes": terrain.boxes, "height_maps": terrain.height_maps}
    name = Path(source).stem if isinstance(source, str) else "inline" if source else PLANE
    return {"name": name} | {kind: list(map(vars, each)) for kind, each in shapes.items()}
