"""The MuJoCo model of a described robot on a terrain."""

from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import tostring

import mujoco
import numpy as np

from cheetah.jit import Array, Integers
from cheetah.math import GRAVITY
from cheetah.model.description import JOINT_KINDS, LEG_NAMES
from cheetah.model.mjcf import PADDING, SHINS, THIGHS, TIPS, TRUNK, add, robot_mjcf
from cheetah.model.multibody import LINK, Multibody
from sim.physics.mujoco.terrain import add_terrain
from sim.physics.self_collision import SELF_FRICTION, SelfContacts, overlap_notices, solid_pairs
from sim.physics.true_robot import TrueRobot
from sim.terrain import Terrain

_IMPEDANCE = (0.999, 0.999, 0.001, 0.5, 2.0)  # nearly rigid at any depth
_RECOVERY = 0.05  # the part of a penetration that one step undoes
_COLLIDES = {
    mujoco.mjtGeom.mjGEOM_PLANE: TIPS | TRUNK,
    mujoco.mjtGeom.mjGEOM_BOX: TIPS | TRUNK | THIGHS | SHINS,
    mujoco.mjtGeom.mjGEOM_HFIELD: TIPS | TRUNK | SHINS,
}


@dataclass
class MujocoScene:
    """An MjModel with one free joint and twelve hinges, and the sensors of `add_sensors`."""

    model: Any
    hinge: Integers  # (4, 3) the place of each of our joints among the hinges
    sign: Array  # (4, 3) our angle ÷ the hinge's
    foreign: bool = False  # its contacts and its step are its author's
    notices: list[str] = field(default_factory=list)


def build_world(true: TrueRobot, terrain: Terrain) -> MujocoScene:
    """Return the robot, whose shapes are padded, on a terrain that is lowered by as much."""
    root = robot_mjcf(true.bodies)
    option = add(root, "option", gravity=(0, 0, -GRAVITY), cone="elliptic", impratio=10)
    add(option, "flag", actuation="disable", island="disable")  # the boards are ours
    spec = mujoco.MjSpec.from_string(tostring(root, "unicode"))
    for geom, shape in add_terrain(spec, terrain, PADDING):
        geom.contype = 0
        geom.conaffinity = _COLLIDES[geom.type]
        geom.priority = 1
        geom.solimp = _IMPEDANCE
        geom.userdata = [shape.restitution]
    pairs = solid_pairs(true.robot)
    _add_self_collision(spec, true.bodies, pairs)
    legs, feet = ([f"{leg}_{part}" for leg in LEG_NAMES] for part in (JOINT_KINDS[0], "foot"))
    add_sensors(spec, "trunk", legs, feet)
    spec.nuser_geom = 1
    model = spec.compile()
    model.dof_damping[:] = 0.0
    model.jnt_solimp[:] = _IMPEDANCE
    model.dof_solimp[:] = _IMPEDANCE
    return MujocoScene(
        model,
        np.arange(12).reshape(4, 3),
        np.ones((4, 3)),
        notices=overlap_notices(true.robot, pairs),
    )


def set_time_step(model: Any, dt: float) -> None:
    """Make contacts, stops and friction as stiff as the step allows: one step ends an approach."""
    model.opt.timestep = dt
    for solref in (model.jnt_solref, model.geom_solref, model.pair_solref, model.dof_solref):
        solref[:] = -_RECOVERY / dt**2, -1 / dt
    model.geom_solref[:, 1] *= 1 + model.geom_user[:, 0]  # restitution


def add_sensors(spec: Any, trunk: str, legs: list[str], feet: list[str]) -> None:
    """Count the terrain's contacts with each foot, each leg and the whole robot, then its own.

    A foot's sensor also gives the force. `trunk` and `legs` name bodies, and `feet` geoms.
    """
    kinds = mujoco.mjtObj
    fields = mujoco.mjtConDataField
    found = 1 << int(fields.mjCONDATA_FOUND)
    force = 1 << int(fields.mjCONDATA_FORCE)
    world = (kinds.mjOBJ_BODY, "world")
    any_one = 0
    net_force = 3
    whole = kinds.mjOBJ_XBODY, trunk
    for first, second, data, reduction in (
        *((world, (kinds.mjOBJ_GEOM, foot), found | force, net_force) for foot in feet),
        *((world, (kinds.mjOBJ_XBODY, body), found, any_one) for body in (*legs, trunk)),
        (whole, whole, found, any_one),
    ):
        sensor = spec.add_sensor(type=mujoco.mjtSensor.mjSENS_CONTACT, intprm=[data, reduction, 1])
        (sensor.objtype, sensor.objname), (sensor.reftype, sensor.refname) = first, second


def _add_self_collision(spec: Any, bodies: Multibody, pairs: SelfContacts) -> None:
    """Add the shapes of `self_contact`, in its order and without padding, and their pairs."""
    kinds = mujoco.mjtGeom
    shapes = list[str]()

    def add_shape(body: str, kind: Any, **geometry: Any) -> None:
        shapes.append(name := f"own shape {len(shapes)}")
        spec.body(body).add_geom(name=name, type=kind, contype=0, conaffinity=0, **geometry)

    for leg, name in enumerate(LEG_NAMES):
        _, thigh, shin = (f"{name}_{kind}" for kind in JOINT_KINDS)
        knee = bodies.offset[leg, 2, LINK]
        foot = bodies.foot_offset[leg]
        for body, end, radius in (
            (thigh, knee, bodies.thigh_radius),
            (shin, foot, bodies.shin_radius),
        ):
            add_shape(body, kinds.mjGEOM_CAPSULE, fromto=(0, 0, 0, *end), size=(radius[leg], 0, 0))
        add_shape(shin, kinds.mjGEOM_SPHERE, pos=foot, size=(bodies.foot_shape_radius[leg], 0, 0))
    for box in range(bodies.trunk_boxes):
        center = bodies.trunk_box_center[box]
        half = bodies.trunk_box_half[box]
        add_shape("trunk", kinds.mjGEOM_BOX, pos=center, size=half)
    for first, second in np.argwhere(pairs.solid):
        pair = spec.add_pair(geomname1=shapes[first], geomname2=shapes[second], solimp=_IMPEDANCE)
        pair.friction[:2] = SELF_FRICTION
