"""Reading a URDF's links and joints."""

import contextlib
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from cheetah.files.errors import InputError, choose, located, quoted
from cheetah.jit import Array
from cheetah.model.importing.document import XACRO
from cheetah.model.importing.packages import FileFinder
from cheetah.model.importing.tree import MAX_LINKS, Joint, Link, Shape, Tree
from cheetah.model.transforms import transform

_LARGEST = 1e6
_JOINT_TYPES = ("revolute", "continuous", "fixed", "prismatic", "floating", "planar")


def read_urdf(robot: Element, folder: Path) -> Tree:
    """Return the robot in a <robot> element, whose file is in `folder`."""
    if not 0 < (count := len(robot.findall("link"))) <= MAX_LINKS:
        raise InputError(f"has {count} links; expected 13 to {MAX_LINKS}")
    shapes = _ShapeReader(robot, folder)
    links = {name: _link(name, element, shapes) for name, element in _named(robot, "link").items()}
    parents: dict[str, str] = {}
    for name, element in _named(robot, "joint").items():
        with located(f"joint {quoted(name)}"):
            parent, child = (_end(element, tag, links) for tag in ("parent", "child"))
            if (other := parents.setdefault(child.name, name)) != name:
                raise InputError(f"its child is also that of {quoted(other)}. A URDF has no loops")
            parent.joints.append(_joint(name, element, child))
    roots = [link for name, link in links.items() if name not in parents]
    if len(roots) != 1:
        names = quoted([link.name for link in roots])
        raise InputError(f"the links without a parent are {names}; expected one, the root")
    if loop := sorted(links.keys() - {link.name for link in roots[0].descendants()}):
        raise InputError(f"the links {quoted(loop)} form a loop that does not hang from the root")
    others = {part.tag for part in robot} - {"link", "joint", "material"}
    return Tree(robot.get("name", ""), roots[0], [f"<{tag}>" for tag in sorted(others)])


class _ShapeReader:
    """Knows where a file's meshes are, and its materials by name."""

    def __init__(self, robot: Element, folder: Path) -> None:
        self._find = FileFinder(folder)
        given = [*robot.findall("link/visual/material"), *robot.findall("material")]
        self._materials = {each.get("name"): each for each in given if len(each)}

    def solids(self, link: Element, tag: str) -> list[Shape]:
        """Return the shapes of a link's <collision> or <visual> elements."""
        return [
            self._painted(shape, _child(part, "material"))
            for part in link.findall(tag)
            for solid in part.findall("geometry/*")
            if (shape := self._solid(solid, part))
        ]

    def _solid(self, solid: Element, part: Element) -> Shape | None:
        if solid.tag == "mesh":
            scale = _lenient(solid, "scale", np.ones(3))
            return Shape("mesh", _origin(part), scale, self._find(solid.get("filename", "")))
        if solid.tag == "box":
            size = np.abs(_numbers(solid, "size", None, 3))
        elif solid.tag in ("sphere", "cylinder", "capsule"):
            size = np.full(3, 2 * _amount(solid, "radius", None))
            size[2] = _amount(solid, "length") + (solid.tag != "cylinder") * size[2]
        else:
            return None
        return Shape(solid.tag, _origin(part), size)

    def _painted(self, shape: Shape, material: Element) -> Shape:
        if not len(material) and material.get("name"):
            material = self._materials.get(material.get("name"), material)
        rgba = _lenient(_child(material, "color"), "rgba", np.full(4, -1.0))
        texture = _child(material, "texture").get("filename")
        return replace(
            shape,
            color=rgba[:3].clip(max=1.0) if rgba.min() >= 0 else None,
            texture=self._find(texture) if texture and shape.file else None,
        )


def _named(robot: Element, tag: str) -> dict[str, Element]:
    elements: dict[str, Element] = {}
    for element in robot.findall(tag):
        if not (name := element.get("name")):
            raise InputError(f"a <{tag}> has no name")
        if elements.setdefault(name, element) is not element:
            raise InputError(f"{tag} {quoted(name)} is given twice. Keep one")
    return elements


def _end(joint: Element, tag: str, links: dict[str, Link]) -> Link:
    name = _child(joint, tag).get("link")
    if name not in links:
        raise InputError(f"<{tag} link>: got {quoted(name)}; expected the name of a link")
    return links[name]


def _link(name: str, element: Element, reader: _ShapeReader) -> Link:
    with located(f"link {quoted(name)}"):
        shapes = reader.solids(element, "collision")
        try:
            visuals = reader.solids(element, "visual")
        except InputError:
            if not shapes:  # as it would collide with these
                raise
            visuals = []
        if (inertial := element.find("inertial")) is None:
            return Link(name, shapes=shapes, visuals=visuals)
        pose = _origin(inertial)
        tensor = _child(inertial, "inertia")
        keys = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")
        inertia = np.reshape([_numbers(tensor, key, "0") for key in keys], (3, 3))
        mass = _amount(_child(inertial, "mass"), "value", None)
        R = pose[:3, :3]
        return Link(name, mass, pose[:3, 3], R @ inertia @ R.T, shapes, visuals)


def _joint(name: str, element: Element, child: Link) -> Joint:
    kind = choose("type", element.get("type"), _JOINT_TYPES)
    limit = _child(element, "limit")
    dynamics = _child(element, "dynamics")
    axis = _numbers(_child(element, "axis"), "xyz", "1 0 0", 3)
    lower, upper = (
        float(_numbers(limit, key, "0", unbounded=True)[0]) for key in ("lower", "upper")
    )
    joint = Joint(
        name,
        kind,
        child,
        _origin(element),
        axis / max(float(np.linalg.norm(axis)), 1e-300),
        (lower, upper) if kind in ("revolute", "prismatic") and (lower or upper) else None,
        effort=_rating(limit, "effort"),
        velocity=_rating(limit, "velocity"),
        damping=_amount(dynamics, "damping"),
        friction=_amount(dynamics, "friction"),
        mimics=element.find("mimic") is not None,
    )
    if joint.turns and not axis.any():
        raise InputError("<axis xyz>: got 0 0 0; expected a direction")
    if joint.turns and joint.limits and lower >= upper:
        raise InputError(f"<limit>: got lower {lower} and upper {upper}; expected lower < upper")
    return joint


def _rating(limit: Element, key: str) -> float | None:
    """Exporters write 0, −1 or a huge number for a limit that nobody gave them."""
    value = float(_numbers(limit, key, "0", unbounded=True)[0])
    return value if 0 < value <= 1e5 else None


def _child(element: Element, tag: str) -> Element:
    return next(iter(element.findall(tag)), Element(tag))


def _origin(element: Element) -> Array:
    origin = _child(element, "origin")
    return transform(_numbers(origin, "xyz", "0 0 0", 3), _numbers(origin, "rpy", "0 0 0", 3))


def _amount(element: Element, key: str, default: str | None = "0") -> float:
    if (value := float(_numbers(element, key, default)[0])) < 0:
        raise InputError(f"<{element.tag} {key}>: got {value}; expected at least 0")
    return value


def _lenient(element: Element, key: str, default: Array) -> Array:
    """Return numbers that no robot is refused for. One number stands for all."""
    for count in (len(default), 1):
        with contextlib.suppress(InputError):
            return np.resize(_numbers(element, key, None, count), len(default))
    return default


def _numbers(
    element: Element, key: str, default: str | None, count: int = 1, unbounded: bool = False
) -> Array:
    text = element.get(key, default)
    if text and ("${" in text or "$(" in text):
        raise InputError(f"<{element.tag} {key}>: got {quoted(text)}, so this {XACRO}")
    try:
        values = np.array((text or "").split(), dtype=float)
    except ValueError:
        values = np.zeros(0)
    if len(values) != count or not (np.abs(values) <= (np.inf if unbounded else _LARGEST)).all():
        expected = "a number" if count == 1 else f"{count} numbers with spaces between them"
        raise InputError(
            f"<{element.tag} {key}>: got {quoted(text)}; expected {expected}, "
            f"such as 0.25, up to {_LARGEST:g}"
        )
    return values
