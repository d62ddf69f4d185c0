"""A URDF's links and joints, as numbers. A pose is a 4×4 matrix, from a frame to its parent."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np

from cheetah.files.errors import InputError, choose, located, quoted
from cheetah.jit import Array
from cheetah.model.transforms import transform
from cheetah.model.urdf.document import XACRO

MAX_LINKS = 2000
_LARGEST = 1e6
_JOINT_TYPES = ("revolute", "continuous", "fixed", "prismatic", "floating", "planar")


@dataclass(frozen=True)
class Shape:
    """A sphere, box, cylinder or capsule, by the box around it."""

    kind: str
    pose: Array
    size: Array  # [m] (3,)


@dataclass(eq=False)
class Link:
    """A link, in its own frame."""

    name: str
    mass: float  # [kg]
    com: Array  # [m]
    inertia: Array  # [kg·m²] (3, 3), about `com`
    shapes: list[Shape]  # those that it collides with, or else those that it is drawn with
    joints: list["Joint"] = field(default_factory=list)  # to its children


@dataclass(eq=False)
class Joint:
    """A joint. What the file leaves out, or leaves at an exporter's zero, is None."""

    name: str
    kind: str
    child: Link
    pose: Array
    axis: Array
    limits: tuple[float, float] | None  # [rad]
    effort: float | None  # [N·m]
    velocity: float | None  # [rad/s]
    damping: float  # [N·m·s/rad]
    friction: float  # [N·m]
    mimics: bool

    @property
    def turns(self) -> bool:
        """Whether it is a revolute joint that moves by itself."""
        return self.kind in ("revolute", "continuous") and not self.mimics


def read_tree(robot: Element) -> Link:
    """Return the root link, from which all others hang."""
    if not 0 < (count := len(robot.findall("link"))) <= MAX_LINKS:
        raise InputError(f"has {count} links; expected 13 to {MAX_LINKS}")
    links = {name: _link(name, element) for name, element in _named(robot, "link").items()}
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
    reached = list(roots)
    for link in reached:
        reached += [joint.child for joint in link.joints]
    if loop := sorted(links.keys() - {link.name for link in reached}):
        raise InputError(f"the links {quoted(loop)} form a loop that does not hang from the root")
    return roots[0]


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


def _link(name: str, element: Element) -> Link:
    with located(f"link {quoted(name)}"):
        shapes = _shapes(element, "collision") or _shapes(element, "visual")
        if (inertial := element.find("inertial")) is None:
            return Link(name, 0.0, np.zeros(3), np.zeros((3, 3)), shapes)
        pose = _origin(inertial)
        tensor = _child(inertial, "inertia")
        keys = ("ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz")
        inertia = np.reshape([_numbers(tensor, key, "0") for key in keys], (3, 3))
        mass = _amount(_child(inertial, "mass"), "value", None)
        R = pose[:3, :3]
        return Link(name, mass, pose[:3, 3], R @ inertia @ R.T, shapes)


def _shapes(link: Element, tag: str) -> list[Shape]:
    shapes = []
    for part in link.findall(tag):
        for solid in part.findall("geometry/*"):
            if solid.tag == "box":
                size = np.abs(_numbers(solid, "size", None, 3))
            elif solid.tag in ("sphere", "cylinder", "capsule"):
                size = np.full(3, 2 * _amount(solid, "radius", None))
                size[2] = _amount(solid, "length") + (solid.tag != "cylinder") * size[2]
            else:
                continue
            shapes.append(Shape(solid.tag, _origin(part), size))
    return shapes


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
        (lower, upper) if kind == "revolute" and (lower or upper) else None,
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
