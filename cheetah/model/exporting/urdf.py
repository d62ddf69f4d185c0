"""Writing a URDF."""

import os
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from cheetah.jit import Array
from cheetah.model.exporting.links import robot_links
from cheetah.model.importing.tree import Joint, Link, Shape
from cheetah.model.mjcf import add
from cheetah.model.robot import Robot
from cheetah.model.transforms import matrix_rpy

LEFT_OUT = "the rotors' spin, the poses, the motors' curves and heat, the battery, the parameters"
_NO_SPEED_LIMIT = 1000.0  # [rad/s] as the format demands one


def urdf_of(robot: Robot, folder: Path) -> Element:
    """Return the <robot> element of a file in `folder`."""
    root = Element("robot", name=robot.name)
    links = robot_links(robot).descendants()
    has_visuals = any(link.visuals for link in links)
    for link in links:
        element = add(root, "link", name=link.name)
        _add_inertial(element, link)
        for shape in link.visuals if has_visuals else link.shapes:
            visual = _add_shape(element, "visual", shape, folder)
            _add_material(visual, f"{link.name}_{len(element)}", shape, folder)
        for shape in link.shapes:
            _add_shape(element, "collision", shape, folder)
        for joint in link.joints:
            _add_joint(root, link, joint)
    return root


def _add_inertial(element: Element, link: Link) -> None:
    if link.mass or link.inertia.any():
        inertial = add(element, "inertial")
        add(inertial, "origin", xyz=link.com)
        add(inertial, "mass", value=link.mass)
        entries = zip(*np.triu_indices(3), strict=True)
        add(
            inertial,
            "inertia",
            **{f"i{'xyz'[i]}{'xyz'[j]}": link.inertia[i, j] for i, j in entries},
        )


def _add_joint(root: Element, parent: Link, joint: Joint) -> None:
    element = add(root, "joint", name=joint.name, type=joint.kind)
    add(element, "parent", link=parent.name)
    add(element, "child", link=joint.child.name)
    _add_origin(element, joint.pose)
    if joint.limits and joint.effort:
        lower, upper = joint.limits
        speed = joint.velocity or _NO_SPEED_LIMIT
        add(element, "axis", xyz=joint.axis)
        add(element, "limit", lower=lower, upper=upper, effort=joint.effort, velocity=speed)
        add(element, "dynamics", damping=joint.damping, friction=joint.friction)


def _add_shape(link: Element, tag: str, shape: Shape, folder: Path) -> Element:
    element = add(link, tag)
    _add_origin(element, shape.pose)
    geometry = add(element, "geometry")
    if shape.file:
        add(geometry, "mesh", filename=os.path.relpath(shape.file, folder), scale=shape.size)
    elif shape.kind == "box":
        add(geometry, "box", size=shape.size)
    elif shape.kind == "sphere":
        add(geometry, "sphere", radius=shape.size[0] / 2)
    else:  # a URDF has no capsules
        add(geometry, "cylinder", radius=shape.size[0] / 2, length=shape.size[2])
    return element


def _add_material(visual: Element, name: str, shape: Shape, folder: Path) -> None:
    if shape.color is not None or shape.texture:
        material = add(visual, "material", name=name)
        if shape.color is not None:
            add(material, "color", rgba=[*shape.color, 1.0])
        if shape.texture:
            add(material, "texture", filename=os.path.relpath(shape.texture, folder))


def _add_origin(element: Element, pose: Array) -> None:
    add(element, "origin", xyz=pose[:3, 3], rpy=np.add(matrix_rpy(pose[:3, :3]), 0.0))
