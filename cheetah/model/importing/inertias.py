"""Masses and inertias from the shapes, for a file that could not be used without them."""

import numpy as np

from cheetah.files.errors import InputError, quoted
from cheetah.jit import Array
from cheetah.model.importing.skeleton import Part, Skeleton
from cheetah.model.importing.tree import Link, Shape
from cheetah.model.transforms import transform

DENSITY = 1000.0  # [kg/m³] of a link without a mass, as MuJoCo takes it
_ROD_WIDTH = 0.15  # of its length, for a link with a mass and no shapes


def complete_inertias(skeleton: Skeleton, notes: list[str]) -> None:
    """Leave the file's values alone, unless the trunk or a shank would have no inertia."""
    needed = [skeleton.trunk, *(leg[2][1] for leg in skeleton.legs)]
    if not all(map(_has_inertia, needed)):
        _guess(skeleton, notes)
    for part in skeleton.parts:
        mass, _, inertia = part.mass_properties()
        name = quoted(part.links[0][0].name)
        if part in needed and not _has_inertia(part):
            raise InputError(
                f"link {name} has no {'inertia' if mass else 'mass or inertia'}, and no shape to "
                "guess it from. Give each link an <inertial> with its <mass> and <inertia>"
            )
        if np.linalg.eigvalsh(inertia)[0] < -1e-12:
            raise InputError(f"link {name}: its <inertia> is negative about some axis")


def _has_inertia(part: Part) -> bool:
    mass, _, inertia = part.mass_properties()
    return bool(mass > 0 and inertia.any())


def _guess(skeleton: Skeleton, notes: list[str]) -> None:
    without_mass = list[str]()
    without_inertia = list[str]()
    for part in skeleton.parts:
        weightless = not part.mass_properties()[0]
        for link, _ in part.links:
            if not (weightless or (link.mass and not link.inertia.any())):
                continue
            volume, center, spread = _solid(link.shapes or (_rod(link) if link.mass else []))
            if not volume:
                continue
            if weightless:
                link.mass = DENSITY * volume
                link.com = center
            link.inertia = link.mass * spread
            (without_mass if weightless else without_inertia).append(link.name)
    if without_mass:
        notes.append(
            f"No mass, so it is a guess from the shapes, at {DENSITY:g} kg/m³: "
            f"{', '.join(without_mass)}."
        )
    if without_inertia:
        notes.append(f"No inertia, so it is a guess from the shapes: {', '.join(without_inertia)}.")


def _rod(link: Link) -> list[Shape]:
    """Return a cylinder from a link's origin to its farthest joint, or past its centre of mass."""
    end = max([2 * link.com, *(joint.pose[:3, 3] for joint in link.joints)], key=np.linalg.norm)
    R = np.linalg.svd(end[None])[2][::-1].T
    size = np.linalg.norm(end) * np.array([_ROD_WIDTH, _ROD_WIDTH, 1.0])
    return [Shape("cylinder", transform(end / 2, R), size)]


def _solid(shapes: list[Shape]) -> tuple[float, Array, Array]:
    """Return the shapes' volume [m³], its centre [m], and the inertia about that ÷ mass [m²]."""
    links = []
    for shape in shapes:
        volume, squares = _volume_and_squares(shape)
        inertia = volume * np.diag(squares.sum() - squares)
        links.append((Link("", volume, inertia=inertia), shape.pose))
    volume, center, inertia = Part(links or [(Link(""), np.eye(4))], []).mass_properties()
    return volume, center, inertia / (volume or 1.0)


def _volume_and_squares(shape: Shape) -> tuple[float, Array]:
    """Return the volume [m³], and the mean of x², y² and z² in it. A capsule is a cylinder here."""
    box = float(shape.size.prod())
    if shape.kind == "box":
        return box, shape.size**2 / 12
    if shape.kind == "sphere":
        return box * np.pi / 6, shape.size**2 / 20
    return box * np.pi / 4, shape.size**2 / (16, 16, 12)
