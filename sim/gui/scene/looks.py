"""A robot's visuals as triangles, at four levels of detail. They are made once, and cached."""

import collections
import contextlib
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from cheetah.files.errors import InputError
from cheetah.model.meshes import (
    MAX_TEXTURE_PIXELS,
    Arrays,
    Surface,
    cached,
    check_mesh_file,
    read_mesh,
)
from robot.process.messages import Message
from sim.gui.scene import solids
from sim.gui.scene.simplify import Faces, clustered, collapsed, corner_normals, welded
from sim.gui.scene.solids import NOTHING, Array, Vertices

FINE = 0  # for a picture at rest, and for videos
MEDIUM = 1
LIGHT = 2
COARSE = 3  # for the shadow and the estimate
TRIANGLES = (200_000, 30_000, 12_000, 3_000)  # of a whole robot, at each level
MAX_ROBOT_TRIANGLES = 5_000_000  # in all of its files
_RECIPE = "looks 3"  # a new one makes the cache start afresh
_FEWEST = 100  # triangles of a surface
_SIDES = (32, 16, 12, 8)  # of a round primitive, at each level
_UNPAINTED = (0.62, 0.65, 0.7)
_LARGEST = 20.0  # × a leg's length: a mesh beyond that has the wrong unit
_PALETTE = 6  # colours that stand for a texture
_SAMPLES = np.array([(4, 1, 1), (1, 4, 1), (1, 1, 4), (2, 2, 2), (1, 2.5, 2.5)]) / 6  # in a face


class Looks(NamedTuple):
    """What the 13 links are drawn with, each in its frame as Multibody has it."""

    levels: list[list[Vertices]]  # [level][link]
    lacking: list[bool]  # whether the link needs a stand-in, as a mesh of it could not be read
    faults: list[str]


class _Patch(NamedTuple):
    """Triangles of one colour."""

    points: Array
    faces: Faces
    color: Array | None


def load_looks(visuals: list[list[Message]], size: float) -> Looks:
    """Return the looks of a robot with legs of `size` [m], from the topic `world`."""
    named = {each[key] for link in visuals for each in link for key in ("file", "texture")}
    files = [Path(name) for name in sorted(filter(None, named))]
    recipe = repr([_RECIPE, TRIANGLES, visuals, size])
    # A folder changes when a material's file or a texture is put into it.
    stamped = [*files, *sorted({file.parent for file in files})]
    made = cached(recipe, stamped, lambda: _make(visuals, size)) if files else _make(visuals, size)
    levels = [
        [made[f"{level} {link}"] for link in range(len(visuals))] for level in range(len(TRIANGLES))
    ]
    return Looks(levels, made["lacking"].tolist(), made["faults"].tolist())


def _make(visuals: list[list[Message]], size: float) -> Arrays:
    uses = [each for link in visuals for each in link if each["file"]]
    meshes, faults = _read_all(uses, size)
    lighter = _lighten(meshes, [each for each in uses if _key(each) in meshes])
    drawn = []
    for link in visuals:
        parts = [_placed(*part, each) for each in link for part in lighter.get(_key(each), ())]
        drawn.append(np.concatenate([NOTHING, *parts]))
    made: Arrays = {}
    for level, (most, sides) in enumerate(zip(TRIANGLES, _SIDES, strict=True)):
        drawn = clustered(drawn, most if level else 2 * most)  # edges may not have collapsed
        for number, link in enumerate(visuals):
            parts = [_primitive(each, sides) for each in link if not each["file"]]
            made[f"{level} {number}"] = np.concatenate([drawn[number], *parts])
    # Among meshes, a link with no visuals is meant to be unseen.
    lacking = [
        any(each["file"] and _key(each) not in meshes for each in link) or not (link or meshes)
        for link in visuals
    ]
    return made | {"lacking": np.array(lacking), "faults": np.array(faults, str)}


def _key(visual: Message) -> tuple[Any, ...]:
    return visual["file"], visual["texture"], visual["own_colors"]


def _read_all(uses: list[Message], size: float) -> tuple[dict[Any, list[_Patch]], list[str]]:
    meshes: dict[Any, list[_Patch]] = {}
    faults = []
    count = 0
    for key, visual in {_key(each): each for each in uses}.items():
        path = Path(visual["file"])
        try:
            if count > MAX_ROBOT_TRIANGLES:
                limit = f"the limit of {MAX_ROBOT_TRIANGLES:,} triangles in a robot"
                raise InputError(f"{path} comes after {limit}")
            surfaces = read_mesh(path)
            count += sum(len(each.faces) for each in surfaces)
            reach = max(np.abs(each.vertices * visual["size"]).max() for each in surfaces)
            if reach > _LARGEST * size:
                raise InputError(f"{path} is {reach:.3g} m large. Give it a scale, such as 0.001")
        except InputError as error:
            faults.append(str(error))
            continue
        texture = _texture(visual["texture"], faults)
        patches = [patch for each in surfaces for patch in _patches(each, texture, visual)]
        meshes[key] = [patch for patch in patches if len(patch.faces)]
    return meshes, list(dict.fromkeys(faults))


def _texture(name: str | None, faults: list[str]) -> Image.Image | None:
    if not name:
        return None
    try:
        check_mesh_file(Path(name))
        with warnings.catch_warnings(action="ignore"), Image.open(name) as picture:
            if picture.width * picture.height <= MAX_TEXTURE_PIXELS:
                return picture.convert("RGB")
    except InputError as error:
        faults.append(str(error))
        return None
    except (OSError, ValueError, Image.DecompressionBombError):
        pass
    faults.append(f"{name} is no picture of up to {MAX_TEXTURE_PIXELS:,} pixels")
    return None


def _patches(surface: Surface, texture: Image.Image | None, visual: Message) -> list[_Patch]:
    """A texture becomes a few plain colours, each with the triangles that mostly have it."""
    points, faces, color, uv, own = surface
    picture = texture or (own if visual["own_colors"] else None)
    if picture and uv is not None and len(uv) == len(points) and np.isfinite(uv).all():
        with contextlib.suppress(OSError):  # a picture that is cut short
            pixels = np.asarray(picture.convert("RGB"))
            across, up = (_SAMPLES @ uv[faces] % 1).transpose(2, 0, 1)
            rows = ((1 - up) * (picture.height - 1)).round().astype(int)
            seen = pixels[rows, (across * (picture.width - 1)).round().astype(int)]
            row = Image.fromarray(np.median(seen, axis=1).astype(np.uint8)[None])
            few = row.quantize(_PALETTE, Image.Quantize.MAXCOVERAGE, kmeans=1)
            shades = np.asarray(few)[0]
            palette = np.reshape(few.getpalette() or [], (-1, 3)) / 255
            return [
                _Patch(*welded(points, faces[shades == shade]), palette[shade])
                for shade in np.unique(shades)
            ]
    return [_Patch(*welded(points, faces), color if visual["own_colors"] else None)]


def _lighten(
    meshes: dict[Any, list[_Patch]], uses: list[Message]
) -> dict[Any, list[tuple[Vertices, Array | None]]]:
    """Share the finest level's triangles among the patches, by their size and by their detail."""
    counts = collections.Counter(map(_key, uses))
    scales = {_key(each): np.abs(each["size"]) for each in uses}
    weights = {
        key: [_weight(patch, scales[key]) for patch in patches] for key, patches in meshes.items()
    }
    total = sum(counts[key] * sum(each) for key, each in weights.items()) or 1.0
    lighter = collections.defaultdict(list)
    for key, patches in meshes.items():
        for (points, faces, color), weight in zip(patches, weights[key], strict=True):
            most = max(int(TRIANGLES[FINE] * weight / total), _FEWEST)
            points, faces = collapsed(points, faces, most)
            lighter[key].append(
                (solids.vertices(points[faces], corner_normals(points, faces)), color)
            )
    return lighter


def _weight(patch: _Patch, scale: Array) -> float:
    a, b, c = (patch.points[patch.faces] * scale).transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()
    return float(np.sqrt(area * len(a)))


def _primitive(visual: Message, sides: int) -> Vertices:
    size = np.abs(visual["size"])
    if visual["shape"] == "capsule":
        solid = solids.capsule(size[0] / 2, size[2] - size[0], sides)
        return _placed(solid, None, visual | {"size": (1, 1, 1)})
    of_unit_size = {
        "box": solids.cube(),
        "sphere": solids.placed(solids.sphere(sides), np.eye(3), (0, 0, 0), 1, 0.5),
        "cylinder": solids.placed(
            solids.cylinder(sides), np.eye(3), (0, 0, -0.5), 1, (0.5, 0.5, 1)
        ),
    }
    return _placed(of_unit_size[visual["shape"]], None, visual | {"size": size})


def _placed(solid: Vertices, color: Array | None, visual: Message) -> Vertices:
    pose = np.array(visual["pose"])
    mirror = np.where(np.less(visual["size"], 0), -1.0, 1.0)
    paint = visual["color"] or _UNPAINTED if color is None else color
    moved = solids.placed(solid, pose[:3, :3] * mirror, pose[:3, 3], (*paint, 1), visual["size"])
    return moved.reshape(-1, 3, 10)[:, :: int(mirror.prod())].reshape(-1, 10)
