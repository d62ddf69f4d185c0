"""Reading STL, OBJ and DAE meshes, within limits."""

import contextlib
import hashlib
import io
import logging
import secrets
import warnings
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cheetah.files.errors import InputError, located
from cheetah.files.folders import cache_folder
from cheetah.jit import Array

SUFFIXES = (".stl", ".obj", ".dae")
MAX_MESH_BYTES = 64 * 2**20
MAX_TRIANGLES = 1_500_000
MAX_TEXTURE_PIXELS = 8192**2
_KEPT_FILES = 400  # in the cache

Arrays = dict[str, NDArray[Any]]


class Surface(NamedTuple):
    """The triangles of one material."""

    vertices: Array  # (n, 3) in the file's frame; in metres, if the file has a unit
    faces: NDArray[np.int64]  # (m, 3)
    color: Array | None  # (3,) from 0 to 1
    uv: Array | None  # (n, 2) places in the texture
    texture: Any  # a picture of Pillow's, or None


def check_mesh_file(path: Path) -> None:
    """Raise InputError if a mesh's file is missing, or too large."""
    try:
        size = path.stat().st_size if path.is_file() else None
    except (OSError, ValueError):
        size = None
    if size is None:
        raise InputError(f"{path} is missing")
    if size > MAX_MESH_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_MESH_BYTES // 2**20} MB")


def read_mesh(path: Path) -> list[Surface]:
    """Return a mesh's surfaces, or raise InputError with its name and the cause."""
    check_mesh_file(path)
    with located(path, " "):
        if path.suffix.lower() not in SUFFIXES:
            raise InputError("is no STL, OBJ or DAE file")
        try:
            surfaces = _surfaces(path)
        except InputError:
            raise
        except Exception as error:  # the parsers raise whatever a damaged file leads them to
            raise InputError(f"is broken: {' '.join(str(error).split())[:120]}") from None
        if not surfaces:
            raise InputError("is broken, or empty: it has no triangles")
        for vertices, faces, *_ in surfaces:
            if (
                not (np.abs(vertices) < 1e9).all()
                or faces.min() < 0
                or faces.max() >= len(vertices)
            ):
                raise InputError("is broken: a corner of a triangle is no finite point")
    return surfaces


def mesh_hull(path: Path) -> Array:
    """Return the corners (n, 3) of a mesh's convex hull."""

    def make() -> Arrays:
        from scipy.spatial import ConvexHull, QhullError

        points = np.vstack([surface.vertices for surface in read_mesh(path)])
        with contextlib.suppress(QhullError):  # a flat mesh keeps all its points
            points = points[ConvexHull(points).vertices]
        return {"corners": points}

    check_mesh_file(path)
    return cached("hull", [path], make)["corners"]


def cached(recipe: str, files: Iterable[Path], make: Callable[[], Arrays]) -> Arrays:
    """Return what `make` gives. It is kept on disk until the recipe or one of the files changes."""
    key = hashlib.sha256(repr([recipe, *map(_stamp, files)]).encode()).hexdigest()[:32]
    path = cache_folder() / "meshes" / f"{key}.npz"
    with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
        return dict(np.load(io.BytesIO(path.read_bytes())))
    arrays = make()
    with contextlib.suppress(OSError):  # a full disk only costs the time again
        path.parent.mkdir(exist_ok=True)
        for old in sorted(path.parent.iterdir(), key=lambda p: p.stat().st_mtime)[:-_KEPT_FILES]:
            old.unlink()
        draft = path.with_stem(secrets.token_hex(8))
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(path)
    return arrays


def _stamp(path: Path) -> tuple[object, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return (str(path),)
    return str(path), status.st_size, status.st_mtime_ns


def _surfaces(path: Path) -> list[Surface]:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)  # it prints tracebacks as warnings
    beside = trimesh.resolvers.FilePathResolver(str(path), allow_anywhere=True)
    with warnings.catch_warnings(action="ignore"):
        scene = trimesh.load_scene(str(path), resolver=beside, process=False)
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    meshes = [(pose, scene.geometry[name]) for pose, name in placed]
    meshes = [(pose, mesh) for pose, mesh in meshes if len(getattr(mesh, "faces", ()))]
    if (count := sum(len(mesh.faces) for _, mesh in meshes)) > MAX_TRIANGLES:
        raise InputError(f"has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}")
    surfaces = []
    for pose, mesh in meshes:
        unit = trimesh.units.unit_conversion(mesh.units, "meters") if mesh.units else 1.0
        vertices = unit * trimesh.transform_points(mesh.vertices, pose)
        faces = np.array(mesh.faces)[:, :: 1 if np.linalg.det(pose) > 0 else -1]
        surfaces.append(Surface(vertices, faces, *_paint(mesh.visual)))
    return surfaces


def _paint(visual: Any) -> tuple[Array | None, Array | None, Any]:
    if visual.kind != "texture":
        return (visual.main_color[:3] / 255 if visual.defined else None), None, None
    material = visual.material
    picture = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if picture and not 4 < picture.width * picture.height <= MAX_TEXTURE_PIXELS:
        picture = None  # trimesh puts 2 × 2 pixels where there is no material
    given = getattr(material, "baseColorFactor", None)
    if "kd" in getattr(material, "kwargs", {}):
        given = material.diffuse
    return None if given is None else given[:3] / 255, visual.uv, picture
