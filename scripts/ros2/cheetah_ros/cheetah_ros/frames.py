"""Frames: the transform of each link, from the URDF.

robot_state_publisher cannot do this, since it must be given the URDF before it starts.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped

from cheetah_ros.messages import transform
from cheetah_ros.rotations import about, from_rpy, product


class _Joint(NamedTuple):
    name: str
    parent: str
    child: str
    position: Sequence[float]  # [m] in the parent's frame
    quat: Sequence[float]  # (w, x, y, z) at an angle of zero
    axis: Sequence[float]  # empty if it is fixed


class Frames:
    """The links of a URDF, with `prefix` before their names."""

    def __init__(self, urdf: str, prefix: str) -> None:
        root = ElementTree.fromstring(urdf)
        for path, key in (("link", "name"), ("joint/parent", "link"), ("joint/child", "link")):
            for element in root.findall(path):
                element.set(key, prefix + element.attrib[key])
        self.urdf = ElementTree.tostring(root, "unicode")
        self._joints = [_joint(each) for each in root.findall("joint")]

    def fixed(self, stamp: Time) -> list[TransformStamped]:
        """Return the transforms that never change."""
        return [
            transform(stamp, each.parent, each.child, each.position, each.quat)
            for each in self._joints
            if not each.axis
        ]

    def moving(self, stamp: Time, angles: Mapping[str, float]) -> list[TransformStamped]:
        """Return the others, at the joints' angles [rad]."""
        return [
            transform(stamp, parent, child, position, product(quat, about(axis, angles[name])))
            for name, parent, child, position, quat, axis in self._joints
            if axis
        ]


def _joint(element: ElementTree.Element) -> _Joint:
    parts = {each.tag: each.attrib for each in element}

    def numbers(tag: str, key: str) -> list[float]:
        return [float(word) for word in parts.get(tag, {}).get(key, "").split()]

    return _Joint(
        element.attrib["name"],
        parts["parent"]["link"],
        parts["child"]["link"],
        numbers("origin", "xyz"),
        from_rpy(numbers("origin", "rpy")),
        numbers("axis", "xyz"),
    )
