"""The terrain file of Cheetah-Software: a mapping from free names to elements."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cheetah.files.errors import InputError, choose, located, match_name, quoted
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import find_file
from cheetah.model.multibody import rpy_matrix
from sim.terrain.generated import MAX_SIZE, Kind, generate_shapes
from sim.terrain.heights import heights_from_rows, read_heights
from sim.terrain.shapes import Box, HeightMap, Plane, Shape, Terrain

MAX_BOXES = 4096  # with each step of stairs as one
MAX_HEIGHT_MAPS = 16

_Place = Annotated[float, Field(ge=-1e4, le=1e4)]  # [m]
_Length = Annotated[float, Field(gt=0, le=1e4)]  # [m]
_Point = tuple[_Place, _Place, _Place]


class _Element(FileModel):
    type: str
    mu: float = Field(0.5, ge=0, le=100)
    restitution: float = Field(0.0, ge=0, le=1)
    transparent: bool | float = False

    def common(self, name: str) -> dict[str, Any]:
        surface = {"friction": self.mu, "restitution": self.restitution}
        return {"name": name, "transparent": bool(self.transparent), **surface}

    def shapes(self, name: str, folder: Path) -> list[Shape]:
        raise NotImplementedError


class _Plane(_Element):
    height: _Place = 0.0
    graphics_size: tuple[_Length, _Length] = Field((20.0, 20.0), alias="graphicsSize")
    checkers: tuple[_Length, _Length] = (40, 40)

    def shapes(self, name: str, folder: Path) -> list[Shape]:
        drawn: dict[str, Any] = {"graphics_size": self.graphics_size, "checkers": self.checkers}
        return [Plane(height=self.height, **drawn, **self.common(name))]


class _Box(_Element):
    depth: _Length
    width: _Length
    height: _Length
    position: _Point  # of its centre
    orientation: _Point = (0.0, 0.0, 0.0)  # [rad] roll, pitch, yaw

    def shapes(self, name: str, folder: Path) -> list[Shape]:
        size = np.array([self.depth, self.width, self.height])
        R = rpy_matrix(self.orientation)
        return [Box(center=np.array(self.position), size=size, rotation=R, **self.common(name))]


class _Stairs(_Element):
    steps: int = Field(ge=0, le=MAX_BOXES)
    rise: _Length
    run: _Length
    width: _Length
    position: _Point  # of the middle of the first riser's bottom edge
    orientation: _Point = (0.0, 0.0, 0.0)

    def shapes(self, name: str, folder: Path) -> list[Shape]:
        R = rpy_matrix(self.orientation)
        return [
            Box(
                center=self.position + R @ ((i + 0.5) * self.run, 0, (i + 1) * self.rise / 2),
                size=np.array([self.run, self.width, (i + 1) * self.rise]),
                rotation=R,
                **self.common(name),
            )
            for i in range(self.steps)
        ]


class _Mesh(_Element):
    grid: float = Field(ge=1e-4, le=1e4)  # [m]
    left_corner_loc: _Point
    heightmap_file: bool | None = None  # whether to read the file; by default, if one is named
    heightmap_file_name: str | None = None
    height_map: list[list[float]] | None = None

    def shapes(self, name: str, folder: Path) -> list[Shape]:
        if self.heightmap_file or (self.heightmap_file is None and self.heightmap_file_name):
            if not self.heightmap_file_name:
                raise InputError("heightmap_file_name: is missing, though heightmap_file is true")
            heights = read_heights(find_file("height map", self.heightmap_file_name, folder))
        elif self.height_map is None:
            raise InputError("expected `height_map`, or `heightmap_file: true` and its file's name")
        else:
            with located("height_map"):
                rows = enumerate(self.height_map, 1)
                heights = heights_from_rows((f"row {number}", row) for number, row in rows)
        corner = np.array(self.left_corner_loc)
        return [HeightMap(corner=corner, grid=self.grid, heights=heights, **self.common(name))]


class _Generated(_Element):
    mu: float = Field(0.7, ge=0, le=100)
    kind: Kind
    difficulty: float = Field(0.5, ge=0, le=1)
    seed: int = Field(0, ge=0, le=2**63)
    size: float = Field(16.0, ge=4, le=MAX_SIZE)  # [m]

    def shapes(self, name: str, folder: Path) -> list[Shape]:
        surface = self.common(name)
        above = generate_shapes(self.kind, self.difficulty, self.seed, self.size, surface)
        return [Plane(**surface), *above]


_TYPES: dict[str, type[_Element]] = {
    "infinite-plane": _Plane,
    "box": _Box,
    "stairs": _Stairs,
    "mesh": _Mesh,
    "generated": _Generated,
}


def load_terrain(source: str | Path | Mapping[str, Any] | None, folder: Path = Path()) -> Terrain:
    """Load a terrain.

    Args:
        source: A shipped terrain such as "stairs", a file, or a mapping with a file's keys.
            None gives a plane with friction 0.5.
        folder: Where relative paths start.
    """
    if source is None:
        return Terrain()
    if isinstance(source, Mapping):
        return _build(source, folder, "terrain", [])
    path = find_file("terrain", source, folder)
    repeated: list[str] = []
    content = read_yaml(path, first_key_wins=True, repeated=repeated)
    with located(path):
        return _build(content, path.parent, path.name, [n for n in repeated if n in content])


def generate_terrain(
    kind: str, difficulty: float = 0.5, seed: int = 0, size: float = 16.0, friction: float = 0.7
) -> Terrain:
    """Draw a terrain from a seed. It is level at the origin, and a plane lies beyond it.

    Args:
        kind: "bumps", "slopes", "stairs" or "steps".
        difficulty: From 0, which is level, to 1.
        seed: The same seed gives the same terrain.
        size: The side of the square that it covers [m], from 4 to 32.
        friction: The coefficient of all its surfaces.
    """
    keys = {"kind": kind, "difficulty": difficulty, "seed": seed, "size": size, "mu": friction}
    return load_terrain({"ground": {"type": "generated", **keys}})


def _build(content: Mapping[str, Any], folder: Path, label: str, twice: list[str]) -> Terrain:
    shapes: dict[type[Shape], list[Any]] = {Plane: [], Box: [], HeightMap: []}
    ignored: list[str] = []
    for name, entries in content.items():
        if entries is None:  # a heading whose keys are commented out
            continue
        with located(name):
            for each in _element(entries, ignored).shapes(str(name), folder):
                shapes[type(each)].append(each)
        if len(shapes[Box]) > MAX_BOXES:
            raise InputError(f"has more than the limit of {MAX_BOXES} boxes and steps")
        if len(shapes[HeightMap]) > MAX_HEIGHT_MAPS:
            raise InputError(f"has more than the limit of {MAX_HEIGHT_MAPS} height maps")
    if not any(shapes.values()):
        raise InputError("has no shapes. A floor is `ground: {type: infinite-plane}`")
    slips = {"keys that their element's type lacks": ignored, "a second element named": twice}
    said = [f"{what}: {_listed(names)}" for what, names in slips.items() if names]
    warning = f"{label}: ignored {'; and '.join(said)}" if said else None
    return Terrain(tuple(shapes[Plane]), tuple(shapes[Box]), tuple(shapes[HeightMap]), warning)


def _element(entries: Any, ignored: list[str]) -> _Element:
    """Return one checked element, and add the keys that it has no use for to `ignored`."""
    types = ", ".join(_TYPES)
    if not isinstance(entries, Mapping):
        raise InputError(f"got {quoted(entries)}; expected indented keys, with a `type`: {types}")
    kind = next((value for key, value in entries.items() if match_name(key, ["type"])), None)
    if kind is None:
        raise InputError(f"type: is missing; expected one of {types}")
    model = _TYPES[choose("type", kind, _TYPES)]
    keys = [field.alias or name for name, field in model.model_fields.items()]
    known = {key: value for key, value in entries.items() if match_name(key, keys)}
    ignored += [str(key) for key in entries if key not in known]
    return validate(model, known)


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(map(quoted, names[:4])) + f" and {len(names) - 4} more" * (len(names) > 4)
