"""A robot's description as a Pinocchio model, for timing and checking ours against."""

from typing import Any

import numpy as np
import pinocchio as pin

from cheetah.model.description import Body
from cheetah.model.robot import Robot


def pinocchio_model(robot: Robot) -> Any:
    """Return the free-floating robot without its rotors, and with a frame `foot0` to `foot3`."""
    model = pin.Model()
    trunk = model.addJoint(0, pin.JointModelFreeFlyer(), pin.SE3.Identity(), "trunk")
    model.appendBodyToJoint(trunk, _inertia(robot.description.trunk), pin.SE3.Identity())
    for i, leg in enumerate(robot.legs):
        parent = trunk
        for j, joint in enumerate(leg.joints):
            kind = _revolute(joint.axis)
            placement = _placement(joint.position, joint.rpy)
            parent = model.addJoint(parent, kind, placement, robot.joint_names[3 * i + j])
            model.appendBodyToJoint(parent, _inertia(joint.link), pin.SE3.Identity())
        foot = _placement(leg.foot.position, (0.0, 0.0, 0.0))
        model.addFrame(pin.Frame(f"foot{i}", parent, foot, pin.FrameType.OP_FRAME))
    return model


def _revolute(axis: tuple[float, ...]) -> Any:
    """Choose the joint as Pinocchio's URDF parser does: those along +x, +y or +z are faster."""
    aligned = {
        (1, 0, 0): pin.JointModelRX,
        (0, 1, 0): pin.JointModelRY,
        (0, 0, 1): pin.JointModelRZ,
    }
    for direction, kind in aligned.items():
        if axis == direction:
            return kind()
    return pin.JointModelRevoluteUnaligned(np.divide(axis, np.linalg.norm(axis)))


def _placement(position: tuple[float, ...], rpy: tuple[float, ...]) -> Any:
    return pin.SE3(pin.rpy.rpyToMatrix(*rpy), np.array(position))


def _inertia(body: Body) -> Any:
    return pin.Inertia(body.mass, np.array(body.com), body.inertia_matrix)
