"""Writing an MJCF file. Its robot collides with a scene's floor, and not with itself."""

import os
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from cheetah.jit import Array
from cheetah.model.exporting.links import robot_links
from cheetah.model.importing.tree import Joint, Link, Shape
from cheetah.model.mjcf import add, add_inertial
from cheetah.model.robot import Robot

LEFT_OUT = "DAE meshes, the motors' speeds, curves and heat, the battery, the parameters"
_MESHES = (".stl", ".obj")
_HIDDEN = 3  # a group that MuJoCo's viewer does not show


def mjcf_of(robot: Robot, folder: Path) -> Element:
    """Return the <mujoco> element of a file in `folder`."""
    return _Writer(robot, folder).root


class _Writer:
    def __init__(self, robot: Robot, folder: Path) -> None:
        self.root = root = Element("mujoco", model=robot.name)
        self._folder = folder
        self._joints: list[Joint] = []
        trunk = robot_links(robot)
        visuals = [shape for link in trunk.descendants() for shape in link.visuals]
        self._shows_visuals = bool(visuals) and all(map(_can_hold, visuals))
        add(root, "compiler", angle="radian", inertiafromgeom="false")
        add(add(root, "default"), "geom", conaffinity=0)
        self._assets = add(root, "asset")
        body = add(add(root, "worldbody"), "body", name="trunk", pos=(0, 0, robot.stand_height))
        add(body, "freejoint")
        self._fill(body, trunk)
        motors = add(root, "actuator")
        for joint in self._joints:
            limits = np.multiply((-1, 1), joint.effort or 0.0)
            add(motors, "motor", name=joint.name, joint=joint.name, ctrlrange=limits)
        sensors = add(root, "sensor")
        for kind in ("gyro", "accelerometer"):
            add(sensors, kind, name=kind, site="imu")
        keys = add(root, "keyframe")
        belly = -robot.bodies.trunk_corners[:, 2].min()
        poses = ("home", robot.stand_height, robot.stand_pose), ("rest", belly, robot.rest_pose)
        for name, height, pose in poses:
            angles = robot.joint_signs * pose.ravel()
            add(keys, "key", name=name, qpos=[0, 0, height, 1, 0, 0, 0, *angles])

    def _fill(self, body: Element, link: Link) -> None:
        add_inertial(body, [(link.mass, link.com, link.inertia)])
        for shape in link.shapes:
            self._add_solid(body, shape, shape.pose)
        for shape in filter(_can_hold, link.visuals):
            self._add_visual(body, shape)
        for joint in link.joints:
            if joint.limits:
                self._add_joint(body, joint)
            else:
                add(body, "site", name=joint.child.name, pos=joint.pose[:3, 3], group=_HIDDEN)
                for shape in joint.child.shapes:
                    self._add_solid(body, shape, joint.pose).set("name", joint.child.name)

    def _add_joint(self, parent: Element, joint: Joint) -> None:
        body = add(parent, "body", name=joint.child.name, **_placed(joint.pose))
        add(
            body,
            "joint",
            name=joint.name,
            axis=joint.axis,
            range=joint.limits or (),
            armature=joint.armature,
            damping=joint.damping,
            frictionloss=joint.friction,
        )
        self._joints.append(joint)
        self._fill(body, joint.child)

    def _add_solid(self, body: Element, shape: Shape, pose: Array) -> Element:
        group = _HIDDEN if self._shows_visuals else 0
        return add(body, "geom", **_primitive(shape), **_placed(pose), group=group)

    def _add_visual(self, body: Element, shape: Shape) -> None:
        name = f"visual{len(self._assets)}"
        if shape.file:
            add(
                self._assets,
                "mesh",
                name=name,
                file=self._relative(shape.file),
                scale=shape.size,
                inertia="shell",
            )
        form: dict[str, Any] = {"type": "mesh", "mesh": name} if shape.file else _primitive(shape)
        if shape.texture and shape.texture.suffix.lower() == ".png":
            add(self._assets, "texture", name=name, type="2d", file=self._relative(shape.texture))
            add(self._assets, "material", name=name, texture=name)
            form["material"] = name
        if shape.color is not None:
            form["rgba"] = [*shape.color, 1.0]
        add(body, "geom", **form, **_placed(shape.pose), contype=0, group=2)

    def _relative(self, file: Path) -> str:
        return os.path.relpath(file, self._folder)


def _can_hold(shape: Shape) -> bool:
    if shape.file:
        return shape.file.suffix.lower() in _MESHES and shape.file.is_file()
    return bool(shape.size.min() > 0)


def _primitive(shape: Shape) -> dict[str, Any]:
    radius, _, half = shape.size / 2
    if shape.kind == "sphere" and np.ptp(shape.size):
        return {"type": "ellipsoid", "size": shape.size / 2}
    sizes = {"sphere": radius, "cylinder": (radius, half), "capsule": (radius, half - radius)}
    return {"type": shape.kind, "size": sizes.get(shape.kind, shape.size / 2)}


def _placed(pose: Array) -> dict[str, Array]:
    quat = Rotation.from_matrix(pose[:3, :3]).as_quat(scalar_first=True)
    return {"pos": pose[:3, 3], "quat": quat}
