"""A robot as ROS 2 has it, for the node and for bags."""

import copy
import os
from pathlib import Path
from xml.etree import ElementTree

from cheetah.model.exporting.urdf import urdf_of
from cheetah.model.mjcf import add
from cheetah.model.robot import Robot

BASE_LINK = "base_link"  # the trunk's frame, under the name that navigation expects


def robot_description(robot: Robot) -> str:
    """Return a URDF whose root is BASE_LINK, and which names its meshes by URL.

    If one of their files is missing, the robot is drawn with its collision shapes.
    """
    root = urdf_of(robot, Path("/"))
    named = root.findall(".//*[@filename]")
    if not all(os.path.isfile(f"/{each.get('filename')}") for each in named):  # noqa: PTH113
        for link in root.findall("link"):
            _draw_collision_shapes(link)
    for each in named:
        each.set("filename", Path("/", each.attrib["filename"]).as_uri())
    root.insert(0, ElementTree.Element("link", name=BASE_LINK))  # ROS wants a root with no mass
    mount = add(root, "joint", name="trunk_mount", type="fixed")
    add(mount, "parent", link=BASE_LINK)
    add(mount, "child", link="trunk")
    add(mount, "origin", xyz=(0, 0, 0), rpy=(0, 0, 0))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode")


def _draw_collision_shapes(link: ElementTree.Element) -> None:
    for visual in link.findall("visual"):
        link.remove(visual)
    for collision in link.findall("collision"):
        ElementTree.SubElement(link, "visual").extend(copy.deepcopy(collision))
