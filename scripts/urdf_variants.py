"""URDFs of robots that nobody built: a shipped robot, resized, reshaped and written another way."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from cheetah import load_robot
from cheetah.jit import Array
from cheetah.model.description import JOINT_KINDS, LEG_NAMES, Body, Leg
from cheetah.model.mjcf import add

_LEVEL = Rotation.identity()


@dataclass(frozen=True)
class Variant:
    """How a URDF differs from the shipped robot `base`, whose rotors it lacks."""

    base: str = "go1"
    # Another robot:
    mass: float | None = None  # [kg] at the same density, and as strong for its size
    knees_forward: tuple[str, ...] = ()  # the legs' names
    offset_knees: bool = False  # knees outboard of the thighs, and feet off the shanks' line
    continuous: bool = False  # no joint has a range
    effort: float | None = None  # [N·m] of every joint
    foot: Literal["link", "sphere", "rod", "bare link"] = "link"  # the last two have no radius
    clutter: bool = False  # a massless root, meshes, a sensor, and rotors on fixed joints
    # The same robot in other words:
    renamed: bool = False
    reordered: bool = False
    flipped_axes: bool = False
    turned_frames: bool = False
    seed: int = 0

    def write(self, path: Path) -> Path:
        """Save the URDF, and return its path."""
        root = _Writer(self).root
        ElementTree.indent(root)
        ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
        return path


class _Writer:
    """Takes vectors in the base's frames and size, and writes them in the variant's."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._random = np.random.default_rng(variant.seed)
        self._links: dict[str, tuple[Element, Rotation]] = {}
        self.root = Element("robot", name="variant")
        robot = load_robot(variant.base)
        trunk = robot.description.trunk
        own_mass = trunk.mass + sum(joint.link.mass for leg in robot.legs for joint in leg.joints)
        self._scale = ((variant.mass or own_mass) / own_mass) ** (1 / 3)
        self._link("trunk", trunk, _LEVEL)
        self._shape("trunk", trunk.box_center, "box", size=self._scale * np.array(trunk.size))
        for name, leg in zip(LEG_NAMES, robot.legs, strict=True):
            self._leg(name, leg)
        if variant.clutter:
            self._link("base", None, _LEVEL)
            self._joint("base", "trunk", "fixed", (0, 0, 0))
            self._link("lidar", Body(mass=0.1, inertia=(1e-4, 1e-4, 1e-4, 0, 0, 0)))
            self._joint("trunk", "lidar", "continuous", (0.15, 0.01, 0.07))
            for link, _ in self._links.values():
                add(add(add(link, "visual"), "geometry"), "mesh", filename="package://lost.dae")
        if variant.reordered:
            self.root[:] = [self.root[i] for i in self._random.permutation(len(self.root))]

    def _leg(self, name: str, leg: Leg) -> None:
        variant = self._variant
        parent = "trunk"
        outward = np.sign(leg.joints[0].position[1])
        way = -1 if name in variant.knees_forward else 1
        knee_offset = variant.offset_knees * np.array([0.0, 0.03 * outward, 0.0])
        for j, (kind, joint) in enumerate(zip(JOINT_KINDS, leg.joints, strict=True)):
            child = f"{name}_{kind}"
            sign = self._random.choice([1, -1]) ** variant.flipped_axes
            self._link(child, joint.link)
            position = joint.position + (j == 2) * knee_offset
            turns = "continuous" if variant.continuous else "revolute"
            element = self._joint(parent, child, turns, position)
            add(element, "axis", xyz=self._local(child, sign * np.array(joint.axis)) / self._scale)
            effort = variant.effort or joint.actuator.torque_limit * self._scale**4
            lower, upper = np.sort(sign * (way if j else 1) * np.array(joint.limits))
            add(element, "limit", lower=lower, upper=upper, effort=effort, velocity=30)
            if variant.clutter:
                self._link(f"{child}_rotor", Body(mass=0.02, inertia=(2e-5, 1e-5, 1e-5, 0, 0, 0)))
                self._joint(parent, f"{child}_rotor", "fixed", 0.3 * position)
            parent = child
        foot_offset = variant.offset_knees * np.array([0.05 * way, -0.01 * outward, 0.0])
        self._foot(parent, leg.foot.position + foot_offset, self._scale * (leg.foot.radius or 0.01))

    def _foot(self, shank: str, position: Array, radius: float) -> None:
        kind = self._variant.foot
        foot = f"{shank}_foot"
        if kind == "sphere":
            self._shape(shank, position, "sphere", radius=radius)
        elif kind == "rod":
            along, _ = Rotation.align_vectors(position, (0, 0, 1))
            length = self._scale * np.linalg.norm(position)
            self._shape(shank, position / 2, "cylinder", along, radius=radius / 2, length=length)
        else:
            self._link(foot, None)
            self._joint(shank, foot, "fixed", position)
            if kind == "link":
                self._shape(foot, (0, 0, 0), "sphere", radius=radius)

    def _link(self, name: str, body: Body | None, frame: Rotation | None = None) -> None:
        if frame is None:
            frame = Rotation.random(rng=self._random) if self._variant.turned_frames else _LEVEL
        alias = f"part{self._random.integers(10**9)}" if self._variant.renamed else name
        self._links[name] = (link := add(self.root, "link", name=alias)), frame
        if body:
            inertial = add(link, "inertial")
            self._origin(inertial, name, body.com, _LEVEL)
            add(inertial, "mass", value=body.mass * self._scale**3)
            keys = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
            entries = np.multiply(body.inertia, self._scale**5)
            add(inertial, "inertia", **dict(zip(keys, entries, strict=True)))

    def _joint(self, parent: str, child: str, kind: str, position: Array) -> Element:
        (above, _), (below, frame) = self._links[parent], self._links[child]
        joint = add(self.root, "joint", name=f"{below.get('name')}_joint", type=kind)
        add(joint, "parent", link=above.get("name"))
        add(joint, "child", link=below.get("name"))
        self._origin(joint, parent, position, frame)
        return joint

    def _shape(
        self, link: str, position: Array, kind: str, turn: Rotation = _LEVEL, **size: Array
    ) -> None:
        collision = add(self._links[link][0], "collision")
        self._origin(collision, link, position, turn)
        add(add(collision, "geometry"), kind, **size)

    def _origin(self, element: Element, link: str, position: Array, turn: Rotation) -> None:
        rpy = (self._links[link][1].inv() * turn).as_euler("xyz")
        add(element, "origin", xyz=self._local(link, position), rpy=rpy)

    def _local(self, link: str, vector: Array) -> Array:
        return self._scale * self._links[link][1].inv().apply(vector)


ALL_LEGS = LEG_NAMES
HIND_LEGS = LEG_NAMES[2:]
REWORDED = {"renamed": True, "reordered": True, "flipped_axes": True, "turned_frames": True}
VARIANTS = {
    "2.5 kg": Variant(mass=2.5),
    "5 kg, no foot link": Variant("a1", mass=5, foot="sphere", renamed=True),
    "25 kg, cluttered": Variant("go2", mass=25, clutter=True, reordered=True),
    "55 kg": Variant(mass=55),
    "Reworded": Variant(**REWORDED),
    "Knees forward": Variant("a1", knees_forward=ALL_LEGS, flipped_axes=True),
    "Hind knees forward": Variant("go2", knees_forward=HIND_LEGS, foot="rod"),
    "Offset knees": Variant(offset_knees=True, turned_frames=True),
    "Continuous joints": Variant(continuous=True, foot="bare link"),
    "2.5 kg, efforts of 1000 N·m": Variant("mini-cheetah", mass=2.5, effort=1000, continuous=True),
    "55 kg, all at once": Variant(
        mass=55, knees_forward=HIND_LEGS, offset_knees=True, foot="sphere", clutter=True, **REWORDED
    ),
}
