"""Finding our joints, feet and IMU in somebody's MuJoCo model, whose only robot is body 1."""

from typing import Any

import mujoco
import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array, Integers
from cheetah.model.description import LEG_NAMES
from cheetah.model.robot import Robot

TRUNK = 1
_ALIKE = 0.7  # the cosine of the widest angle between a joint's axis there and here
_NEAR = 0.25  # of a leg's length, between a foot there and here


def find_joints(model: Any, robot: Robot) -> tuple[Integers, Array]:
    """Return the number (4, 3) of each of our joints, and our angle ÷ its angle.

    A joint is found by its name. If any name is missing, all are found by their places.
    """
    hinges = np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE)
    named = {model.joint(i).name: i for i in hinges}
    data = posed(model)
    frames = robot.frames(np.zeros((4, 3)))
    if all(name in named for name in robot.joint_names):
        joints = np.reshape([named[name] for name in robot.joint_names], (4, 3))
    else:
        joints = _by_place(model, hinges, data.xanchor, frames.pivot)
    if len(set(joints.flat)) != 12:
        missing = ", ".join(name for name in robot.joint_names if name not in named)
        raise InputError(
            f"it has no joints named {missing}, nor four legs where {robot.name} has its own"
        )
    alignment = np.vecdot(data.xaxis[joints], frames.axis)
    if abs(alignment.flat[worst := np.abs(alignment).argmin()]) < _ALIKE:
        raise InputError(
            f"its joint {model.joint(joints.flat[worst]).name} turns about another axis than "
            f"{robot.joint_names[worst]} of {robot.name}. Give the description of the same robot"
        )
    return joints, np.sign(alignment)


def find_feet(model: Any, robot: Robot, joints: Integers, signs: Array) -> list[int]:
    """Return each foot's geom: of the shank's solid ones, the nearest to our foot in a stance."""
    data = posed(model, model.jnt_qposadr[joints], signs * robot.stand_pose)
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    feet = []
    for leg, ours in enumerate(robot.foot_positions(robot.stand_pose)):
        shank = _subtree(model, model.jnt_bodyid[joints[leg, 2]])
        geoms = np.flatnonzero(solid & np.isin(model.geom_bodyid, shank))
        distances = np.linalg.norm(data.geom_xpos[geoms] - ours, axis=1)
        if not (distances - model.geom_rbound[geoms] < _NEAR * robot.leg_length).any():
            raise InputError(
                f"at the same joint angles, its leg {LEG_NAMES[leg]} has nothing that collides "
                f"where {robot.name} has its foot. Give the description of the same robot"
            )
        feet.append(int(geoms[distances.argmin()]))
    return feet


def find_imu(model: Any) -> Array | None:
    """Return the place [m] in the trunk frame of the accelerometer's site, or one named imu."""
    sites = [*model.sensor_objid[model.sensor_type == mujoco.mjtSensor.mjSENS_ACCELEROMETER]]
    sites += [i for i in range(model.nsite) if "imu" in model.site(i).name.lower()]
    on_trunk = [i for i in sites if model.body_weldid[model.site_bodyid[i]] == TRUNK]
    return posed(model).site_xpos[on_trunk[0]].copy() if on_trunk else None


def posed(model: Any, places: Integers | None = None, angles: Array | None = None) -> Any:
    """Return MjData whose world frame is the trunk's. Joints are at zero, or at `angles`."""
    data = mujoco.MjData(model)
    data.qpos[:] = 0.0
    data.qpos[3] = 1.0
    if places is not None:
        data.qpos[places] = angles
    mujoco.mj_kinematics(model, data)
    return data


def _by_place(model: Any, hinges: Integers, anchors: Array, pivots: Array) -> Integers:
    """Of the chains of three hinges from the trunk, return the nearest to each of our legs."""
    bodies = model.jnt_bodyid[hinges]
    below = {i: set(_subtree(model, body)) for i, body in zip(hinges, bodies, strict=True)}
    chains = [[i for i in hinges if body in below[i]] for body in bodies]
    legs = np.reshape([chain for chain in chains if len(chain) == 3], (-1, 3))
    if not len(legs):
        return np.zeros((4, 3), int)
    nearest: Integers = legs[
        np.abs(anchors[legs] - pivots[:, None]).sum(axis=(2, 3)).argmin(axis=1)
    ]
    return nearest


def _subtree(model: Any, root: int) -> list[int]:
    bodies = [root]
    for body in range(root + 1, model.nbody):
        if model.body_parentid[body] in bodies:
            bodies.append(body)
    return bodies
