"""A foot's sphere, a link's radius and the trunk's box, from a URDF. Meshes are never opened."""

from typing import NamedTuple

import numpy as np

from cheetah.files.errors import InputError, quoted
from cheetah.jit import Array
from cheetah.model.urdf.elements import Shape
from cheetah.model.urdf.skeleton import Part

_AT_THE_END = 0.85  # of the distance from the knee to the farthest thing on the shank
# Of the thigh, where its length has to be judged:
_SHORTEST_SHANK = 0.4
_LONGEST_SHANK = 1.6
_MAIN_SHAPE = 1 / 3  # of the largest one's volume: anything less is a head, a handle or a sensor
# Of a link's length: the least and the most of its rod:
_ROD_LENGTH = 0.25
_ROD_WIDTH = 0.3


class FoundFoot(NamedTuple):
    """A sphere in the shank's frame, and what it was found from."""

    position: Array  # [m]
    radius: float  # [m]
    source: str


def find_foot(shank: Part, knee_axis: Array, thigh_length: float) -> FoundFoot:
    """Return the sphere at the shank's end; or else a link there, a shape's end, or a guess."""

    def lever(foot: FoundFoot) -> float:
        return float(np.linalg.norm(np.cross(knee_axis, foot.position)))

    spheres = [
        FoundFoot(shape.pose[:3, 3], shape.size[0] / 2, "its sphere")
        for shape in shank.shapes
        if shape.kind == "sphere"
    ]
    links = [FoundFoot(pose[:3, 3], 0.0, f"the link {link.name}") for link, pose in shank.links]
    ends = [
        FoundFoot(end, 0.0, f"the end of the shank's {shape.kind}")
        for shape in shank.shapes
        if shape.kind != "sphere"
        for end in _ends(shape)
    ]
    farthest = max(map(lever, spheres + links + ends))
    if farthest > _SHORTEST_SHANK * thigh_length:
        for kind in (spheres, links, ends):
            if kind and lever(foot := max(kind, key=lever)) + foot.radius >= _AT_THE_END * farthest:
                return foot
    _, com, _ = shank.mass_properties()
    rod = FoundFoot(2 * com, 0.0, "a guess: twice the shank's centre of mass")
    if lever(rod) < 0.05 * thigh_length:
        raise InputError(
            f"link {quoted(shank.links[0][0].name)}: nothing shows where its foot is. "
            "Add a collision sphere there, or a link on a fixed joint"
        )
    if _SHORTEST_SHANK < lever(rod) / thigh_length < _LONGEST_SHANK:
        return rod
    source = "a guess: as far from the knee as the hip is, toward the shank's centre of mass"
    return FoundFoot(rod.position * thigh_length / lever(rod), 0.0, source)


def find_radius(link: Part, end: Array) -> float | None:
    """Return the radius [m] that fits in a link's longest rod, if it has one. `end` is its tip."""
    length = np.linalg.norm(end)
    rods = [
        shape.size
        for shape in link.shapes
        if shape.size.max() > _ROD_LENGTH * length
        and 0 < shape.size.min() < _ROD_WIDTH * length
        and abs(np.subtract(*_ends(shape)) @ end) > 0.5 * shape.size.max() * length
        and shape.kind != "sphere"
    ]
    return float(max(rods, key=np.max).min() / 2) if rods else None


def find_box(trunk: Part, hips: Array, leg_length: float) -> tuple[Array, Array, str]:
    """Return the size and the centre of the trunk's box [m], and what it was found from."""
    if shapes := trunk.shapes:
        largest = max(shape.size.prod() for shape in shapes)
        main = [shape for shape in shapes if shape.size.prod() >= _MAIN_SHAPE * largest]
        centers = np.array([shape.pose[:3, 3] for shape in main])
        halves = np.array([np.abs(shape.pose[:3, :3]) @ shape.size / 2 for shape in main])
        low = (centers - halves).min(axis=0)
        high = (centers + halves).max(axis=0)
        if (high - low > (0.4, 0.4, 0.0) * np.ptp(hips, axis=0)).all():
            return high - low, (low + high) / 2, "its shapes"
    size = np.maximum(np.ptp(hips, axis=0), leg_length / 4)
    return size, hips.mean(axis=0), "a guess: it spans the hips"


def _ends(shape: Shape) -> tuple[Array, Array]:
    along = int(shape.size.argmax()) if shape.kind == "box" else 2
    half = shape.pose[:3, along] * shape.size[along] / 2
    return shape.pose[:3, 3] + half, shape.pose[:3, 3] - half
