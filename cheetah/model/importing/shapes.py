"""A foot's sphere, a link's radius and the trunk's boxes, from the shapes in a file."""

from typing import NamedTuple

import numpy as np

from cheetah.files.errors import InputError, quoted
from cheetah.jit import Array
from cheetah.model.description import MAX_TRUNK_BOXES
from cheetah.model.importing.skeleton import Part
from cheetah.model.importing.tree import Shape
from cheetah.model.transforms import transform_points

POINT = 1e-6  # [m] the radius of a sphere that stands for a point
_ROUND = 0.85  # a wheel's least radius ÷ its largest
_TIP = 0.12  # of a shank's length: the part of its mesh that is the foot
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
    half_width: float | None = None  # [m] of a wheel


class FoundTrunk(NamedTuple):
    """Boxes with the trunk's axes, and what they were found from."""

    size: Array  # [m] of the box that meets the terrain
    center: Array  # [m]
    boxes: list[tuple[Array, Array]]  # the size and centre of those that the legs meet, if others
    source: str


def find_foot(shank: Part, knee_axis: Array, thigh_length: float) -> FoundFoot:
    """Return the wheel or sphere at the shank's end; or else a link, a shape's end, or a guess."""

    def lever(foot: FoundFoot) -> float:
        return float(np.linalg.norm(np.cross(knee_axis, foot.position)))

    spheres = [
        FoundFoot(shape.pose[:3, 3], _radius(shape), "its sphere")
        for shape in shank.shapes
        if shape.kind == "sphere"
    ]
    wheels = _wheels(shank)
    tips = [_tip(shape, knee_axis) for shape in shank.shapes if shape.hull is not None]
    links = [FoundFoot(pose[:3, 3], 0.0, f"the link {link.name}") for link, pose in shank.links]
    ends = [
        FoundFoot(end, 0.0, f"the end of the shank's {shape.kind}")
        for shape in shank.shapes
        if shape.kind != "sphere" and shape.hull is None
        for end in _ends(shape)
    ]
    farthest = max(map(lever, wheels + spheres + tips + links + ends))
    if farthest > _SHORTEST_SHANK * thigh_length:
        for kind in (wheels, spheres, tips, links, ends):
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


def find_trunk(trunk: Part, hips: Array, leg_length: float) -> FoundTrunk:
    """Return the box around the trunk's main shapes, and a box for each if they are several."""
    if shapes := sorted(trunk.shapes, key=lambda shape: -shape.size.prod()):
        main = [each for each in shapes if each.size.prod() >= _MAIN_SHAPE * shapes[0].size.prod()]
        lows = np.array([-shape.reach(-np.eye(3)) for shape in main])
        highs = np.array([shape.reach(np.eye(3)) for shape in main])
        low = lows.min(axis=0)
        high = highs.max(axis=0)
        if (high - low > (0.4, 0.4, 0.0) * np.ptp(hips, axis=0)).all():
            sizes = highs - lows
            boxes = list(zip(sizes, (lows + highs) / 2, strict=True))
            several = 1 < len(boxes) <= MAX_TRUNK_BOXES and sizes.all()
            return FoundTrunk(high - low, (low + high) / 2, boxes if several else [], "its shapes")
    size = np.maximum(np.ptp(hips, axis=0), leg_length / 4)
    return FoundTrunk(size, hips.mean(axis=0), [], "a guess: it spans the hips")


def _radius(sphere: Shape) -> float:
    radius = float(sphere.size[0] / 2)
    return radius if radius > POINT else 0.0


def _wheels(shank: Part) -> list[FoundFoot]:
    """Return a sphere for each locked joint whose shapes are round about its axis."""
    wheels = []
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    for link, pose in shank.links:
        for joint in link.joints:
            if not (joint.turns and (shapes := Part.merged(joint.child, ()).shapes)):
                continue
            across = np.linalg.svd(joint.axis[None])[2][1:]
            spokes = np.column_stack([np.cos(angles), np.sin(angles)]) @ across
            ways = np.vstack([joint.axis, -joint.axis, spokes])
            out, back, *radii = np.max([shape.reach(ways) for shape in shapes], axis=0)
            if min(radii) > _ROUND * max(radii):
                hub = transform_points(pose @ joint.pose, joint.axis * (out - back) / 2)
                half_width = min((out + back) / 2, max(radii)) or None
                wheels.append(FoundFoot(hub, max(radii), f"the wheel on {joint.name}", half_width))
    return wheels


def _tip(shape: Shape, knee_axis: Array) -> FoundFoot:
    """Return the sphere that fills the end of a mesh, farthest from the knee."""
    assert shape.hull is not None
    points = transform_points(shape.pose, shape.hull)
    across = points - np.outer(points @ knee_axis, knee_axis)
    distances = np.linalg.norm(across, axis=1)
    length = max(float(distances.max()), POINT)
    end = distances >= (1 - _TIP) * distances.max()
    outward = across[distances.argmax()] / length
    axes = np.array([np.cross(knee_axis, outward), knee_axis])
    sideways = points[end] @ axes.T
    radius = min(float(np.ptp(sideways[:, 0])) / 2, _TIP * length)
    middle = (sideways.min(axis=0) + sideways.max(axis=0)) / 2 @ axes
    return FoundFoot(middle + (length - radius) * outward, radius, "the end of the shank's mesh")


def _ends(shape: Shape) -> tuple[Array, Array]:
    along = int(shape.size.argmax()) if shape.kind == "box" else 2
    half = shape.pose[:3, along] * shape.size[along] / 2
    return shape.pose[:3, 3] + half, shape.pose[:3, 3] - half
