"""The shapes that links collide with: a sphere or a box in place of each mesh."""

from dataclasses import replace

import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.importing.tree import Link, Shape
from cheetah.model.meshes import mesh_hull
from cheetah.model.transforms import transform, transform_points

_ROUND = 0.9  # the least radius of a mesh that is a ball ÷ its largest
_TIGHTER = 0.7  # of the volume of the box with the link's axes, for a turned one to be taken


def fit_shapes(root: Link, notes: list[str]) -> None:
    """Leave every link with primitives. One that has no shapes gets those it is drawn with.

    Meshes that are only drawn are large, so they are read only if nothing at all collides.
    """
    links = root.descendants()
    collides = any(link.shapes for link in links)
    faults: dict[str, None] = {}
    for link in links:
        given = link.shapes or [each for each in link.visuals if not (collides and each.file)]
        link.shapes = []
        for shape in given:
            try:
                link.shapes.append(_fitted(shape))
            except InputError as error:
                faults[str(error)] = None
    if faults:
        more = f" So are {len(faults) - 1} more." if len(faults) > 1 else ""
        notes.append(f"A mesh is left out of the collision shapes: {next(iter(faults))}.{more}")


def fitted(hull: Array, pose: Array) -> Shape:
    """Return the sphere or the box around points [m], (n, 3), whose frame is at `pose`."""
    points = transform_points(pose, hull)
    principal = np.linalg.eigh(np.cov(points.T))[1]
    principal[:, 2] = np.cross(principal[:, 0], principal[:, 1])
    tighter = np.ptp(points @ principal, axis=0).prod() < _TIGHTER * np.ptp(points, axis=0).prod()
    R = principal if tighter else np.eye(3)
    own = points @ R
    center = (own.min(axis=0) + own.max(axis=0)) / 2
    size = np.ptp(own, axis=0)
    radii = np.linalg.norm(own - center, axis=1)
    if min(radii.min(), size.min() / 2) > _ROUND * radii.max():
        return Shape("sphere", transform(R @ center), np.full(3, size.max()))
    return Shape("box", transform(R @ center, R), size, hull=own - center)


def _fitted(shape: Shape) -> Shape:
    if shape.file:
        return fitted(mesh_hull(shape.file) * shape.size, shape.pose)
    if shape.kind == "sphere" and np.ptp(shape.size):  # an ellipsoid
        return replace(shape, size=np.full(3, shape.size.mean()))
    return shape
