"""A robot as a MuJoCo model (MJCF).

The joints are in our order and have our signs, after one free joint. A rotor's mass and inertia
join the link that carries it, and its spin is the joint's armature.
"""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

from cheetah.jit import Array
from cheetah.model.description import JOINT_KINDS, LEG_NAMES
from cheetah.model.multibody import LINK, ROTOR, Multibody

__all__ = ["add", "robot_mjcf"]

PADDING = 0.005  # [m] around every shape of the robot, as MuJoCo has no points or lines
# The bits of `contype`. A world's shape collides with those that its `conaffinity` has.
TIPS = 1
TRUNK = 2
THIGHS = 4
SHINS = 8

_Mass = tuple[float, Array, Array]  # mass, its centre, and the inertia about that


def robot_mjcf(bodies: Multibody, name: str = "robot") -> Element:
    """Return the <mujoco> element of a robot in an empty world, with a motor on each joint.

    Its shapes are "trunk" and, for each leg such as FR, "FR_thigh", "FR_knee", "FR_shin" and
    "FR_foot". They do not collide with each other.
    """
    root = Element("mujoco", model=name)
    add(
        root,
        "compiler",
        angle="radian",
        inertiafromgeom="false",
        boundmass=1e-9,
        boundinertia=1e-12,
    )
    add(add(root, "default"), "geom", conaffinity=0)
    trunk = add(add(root, "worldbody"), "body", name="trunk")
    motors = add(root, "actuator")
    add(trunk, "freejoint")
    rotors = [_rotor(bodies, leg, 0) for leg in range(4)]
    add_inertial(trunk, [(bodies.trunk_mass, bodies.trunk_com, bodies.trunk_inertia), *rotors])
    middle = bodies.trunk_corners.mean(axis=0)
    half = np.ptp(bodies.trunk_corners, axis=0) / 2
    add(trunk, "geom", name="trunk", type="box", pos=middle, size=half + PADDING, contype=TRUNK)
    for leg in range(4):
        _add_leg(bodies, leg, trunk, motors)
    return root


def add(parent: Element, tag: str, **attributes: ArrayLike) -> Element:
    """Append an element whose attributes are text, numbers or arrays."""
    texts = {key: " ".join(map(str, np.ravel(value).tolist())) for key, value in attributes.items()}
    return SubElement(parent, tag, texts)


def _add_leg(bodies: Multibody, leg: int, trunk: Element, motors: Element) -> None:
    links = [trunk]
    for j, kind in enumerate(JOINT_KINDS):
        name = f"{LEG_NAMES[leg]}_{kind}"
        at = (leg, j, LINK)
        links.append(link := add(links[-1], "body", name=name, pos=bodies.offset[at]))
        carried = [_rotor(bodies, leg, j + 1)] if j < 2 else []
        add_inertial(link, [(bodies.mass[at], bodies.com[at], bodies.inertia[at]), *carried])
        spin = bodies.ratio[leg, j, ROTOR] * bodies.axis[leg, j, ROTOR]
        add(
            link,
            "joint",
            name=name,
            axis=bodies.axis[at],
            range=(bodies.q_min[leg, j], bodies.q_max[leg, j]),
            armature=spin @ bodies.inertia[leg, j, ROTOR] @ spin,
            damping=bodies.damping[leg, j],
            frictionloss=bodies.friction[leg, j],
        )
        limit = bodies.torque_limit[leg, j]
        add(motors, "motor", name=name, joint=name, ctrlrange=(-limit, limit))

    thigh = links[2]
    shin = links[3]
    prefix = LEG_NAMES[leg]
    knee = bodies.offset[leg, 2, LINK]
    foot = bodies.foot_offset[leg]
    radius = bodies.foot_radius[leg]
    _add_rod(thigh, f"{prefix}_thigh", knee, THIGHS)
    add(thigh, "geom", name=f"{prefix}_knee", pos=knee, size=PADDING, contype=TIPS)
    _add_rod(shin, f"{prefix}_shin", foot, SHINS)
    add(shin, "geom", name=f"{prefix}_foot", pos=foot, size=radius + PADDING, contype=TIPS)


def _add_rod(link: Element, name: str, end: Array, kind: int) -> None:
    """Add a capsule that stops just short of the spheres at its ends, so that they touch first."""
    inset = end * min(2 * PADDING / max(float(np.linalg.norm(end)), 1e-9), 0.25)
    add(
        link,
        "geom",
        name=name,
        type="capsule",
        fromto=[inset, end - inset],
        size=PADDING,
        contype=kind,
    )


def _rotor(bodies: Multibody, leg: int, j: int) -> _Mass:
    at = leg, j, ROTOR
    return bodies.mass[at], bodies.offset[at] + bodies.com[at], bodies.inertia[at]


def add_inertial(link: Element, parts: Sequence[_Mass]) -> None:
    """Append the <inertial> of several masses: each a mass, its centre, and its inertia."""
    mass = sum(m for m, _, _ in parts)
    com = np.sum([m * center for m, center, _ in parts], axis=0) / max(mass, 1e-12)
    inertia = np.zeros((3, 3))
    for m, center, own in parts:
        arm = center - com
        inertia += own + m * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    moments, axes = np.linalg.eigh(inertia)
    # MuJoCo refuses moments that no real body has. Raise the lesser two as little as will do.
    moments[:2] += max(moments[2] * (1 + 1e-9) - moments[0] - moments[1], 0.0) / 2
    add(link, "inertial", mass=mass, pos=com, diaginertia=np.abs(moments), xyaxes=axes.T[:2])
