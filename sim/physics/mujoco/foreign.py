"""Somebody's MJCF robot, as its author wrote it, on our terrain and in a condition."""

from typing import Any

import mujoco
import numpy as np

from cheetah.files.errors import located
from cheetah.jit import Array, Integers
from cheetah.model.description import LEG_NAMES
from cheetah.model.importing.mujoco_model import compiled, torque_limits
from sim.physics.mujoco.file import read_robot
from sim.physics.mujoco.match import TRUNK, find_feet, find_imu, find_joints
from sim.physics.mujoco.terrain import add_terrain
from sim.physics.mujoco.world import MujocoScene, add_sensors
from sim.physics.true_robot import TrueRobot
from sim.terrain import Terrain

_EVERYTHING = 2**31 - 1  # as a `conaffinity`


def load_world(true: TrueRobot, terrain: Terrain) -> MujocoScene:
    """Return the world of `true.mjcf`, and give `true.bodies` that file's joints and IMU."""
    assert true.mjcf
    with located(true.mjcf):
        notices = list[str]()
        spec, trunk = read_robot(true.mjcf, notices)
        model = compiled(spec)
        joints, signs = find_joints(model, true.robot)
        feet = [spec.geoms[i] for i in find_feet(model, true.robot, joints, signs)]
        _take_joints(model, joints, signs, true)
        if (imu := find_imu(model)) is not None:
            true.bodies.imu_position = imu
        ours = [spec.joints[i] for i in joints.flat]
        armature = true.rotor_inertia(model.dof_armature[model.jnt_dofadr[joints]])
        for joint, inertia in zip(ours, armature.flat, strict=True):
            joint.armature = inertia
        _set_masses(spec, model, trunk, true)
        _lock_others(spec, joints, notices)
        _add_ground(spec, terrain, feet[0])
        legs = [joint.parent for joint in ours[::3]]
        for leg, body, foot in zip(LEG_NAMES, legs, feet, strict=True):
            body.name = body.name or f"the leg {leg}"
            foot.name = foot.name or f"the foot of {leg}"
        add_sensors(spec, trunk.name, [body.name for body in legs], [foot.name for foot in feet])
        spec.option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_SENSOR)
        hinges = np.argsort(np.argsort(joints.ravel())).reshape(4, 3)
        return MujocoScene(compiled(spec), hinges, signs, foreign=True, notices=notices)


def _take_joints(model: Any, joints: Integers, signs: Array, true: TrueRobot) -> None:
    """The torque-speed curve and the heat stay the description's, as MJCF has neither."""
    bodies = true.bodies
    limits = torque_limits(model)[joints]
    bodies.torque_limit = np.where(np.isfinite(limits), limits, bodies.torque_limit)
    bodies.peak_torque = np.where(np.isfinite(limits), limits, bodies.peak_torque)
    bodies.damping[:] = 0.0  # MuJoCo applies the file's
    own = model.dof_frictionloss[model.jnt_dofadr[joints]]
    bodies.friction = np.maximum(own, true.errors["friction"])
    ranges = np.sort(signs[..., None] * model.jnt_range[joints], axis=2)
    bodies.q_min = np.where(model.jnt_limited[joints], ranges[..., 0], bodies.q_min)
    bodies.q_max = np.where(model.jnt_limited[joints], ranges[..., 1], bodies.q_max)


def _set_masses(spec: Any, model: Any, trunk: Any, true: TrueRobot) -> None:
    """Write out every body's inertia, however the file gave it, and add the scenario's changes."""
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    spec.compiler.settotalmass = -1
    for body in spec.bodies[TRUNK:]:
        body.explicitinertial = True
        body.fullinertia[0] = np.nan
        body.ialt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        body.mass = true.mass_scale * model.body_mass[body.id]
        body.inertia = true.mass_scale * model.body_inertia[body.id]
        body.ipos = model.body_ipos[body.id]
        body.iquat = model.body_iquat[body.id]
    trunk.ipos = trunk.ipos + true.com_error
    if true.payload_mass:
        payload = trunk.add_body(pos=true.payload_position, explicitinertial=True, ipos=(0, 0, 0))
        payload.mass = true.payload_mass


def _lock_others(spec: Any, joints: Integers, notices: list[str]) -> None:
    """Our boards and sensors take the place of the file's, and only the legs' joints move."""
    others = [joint for i, joint in enumerate(spec.joints) if i and i not in joints]
    if others:
        names = ", ".join(joint.name or "one with no name" for joint in others)
        notices.append(f"The MJCF file's joints that are no leg's three are locked: {names}.")
    for element in (*spec.sensors, *spec.actuators, *others):
        spec.delete(element)


def _add_ground(spec: Any, terrain: Terrain, foot: Any) -> None:
    """Contacts follow the file's parameters, but a foot grips no better than the terrain allows."""
    for geom, shape in add_terrain(spec, terrain):
        geom.contype = geom.conaffinity = _EVERYTHING
        if shape.friction < foot.friction[0]:
            geom.priority = foot.priority + 1
            geom.friction[1:] = foot.friction[1:]
            geom.solref = foot.solref
            geom.solimp = foot.solimp
            geom.condim = max(foot.condim, 3) if shape.friction else 1
