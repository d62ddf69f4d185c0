"""A robot's description as kernels read it."""

import math

import numpy as np

from cheetah.jit import Array, Record, shape
from cheetah.model.description import Actuator, Body, Description

LINK, ROTOR = 0, 1


class Multibody(Record):
    """The constants of a robot. At q = 0 every body's frame has the trunk's axes.

    Each joint moves two bodies, its LINK and its ROTOR, which both hang from the link before.
    Arrays of bodies are indexed [leg, joint, LINK or ROTOR].
    """

    trunk_mass: float  # [kg]
    trunk_com: Array = shape(3)  # [m]
    trunk_inertia: Array = shape(3, 3)  # [kg·m²] about its centre of mass
    trunk_corners: Array = shape(8, 3)  # [m]
    offset: Array = shape(4, 3, 2, 3)  # [m] of the body's pivot, from its parent's
    axis: Array = shape(4, 3, 2, 3)
    ratio: Array = shape(4, 3, 2)  # the body's angle ÷ the joint's
    mass: Array = shape(4, 3, 2)  # [kg]
    com: Array = shape(4, 3, 2, 3)  # [m] from its pivot
    inertia: Array = shape(4, 3, 2, 3, 3)  # [kg·m²] about its centre of mass
    foot_offset: Array = shape(4, 3)  # [m] from the knee
    foot_radius: Array = shape(4)  # [m]
    q_min: Array = shape(4, 3)  # [rad]
    q_max: Array = shape(4, 3)  # [rad]
    torque_limit: Array = shape(4, 3)  # [N·m] the board's
    peak_torque: Array = shape(4, 3)  # [N·m] the motor's, at the joint
    stall_torque: Array = shape(4, 3)  # [N·m] what the supply could drive at rest
    no_load_speed: Array = shape(4, 3)  # [rad/s] where back-EMF equals the supply
    damping: Array = shape(4, 3)  # [N·m·s/rad]
    friction: Array = shape(4, 3)  # [N·m]


def build_multibody(description: Description) -> Multibody:
    """Return the kernels' form of a description."""
    bodies, trunk = Multibody(), description.trunk
    bodies.trunk_mass = trunk.mass
    bodies.trunk_com, bodies.trunk_inertia = np.array(trunk.com), trunk.inertia_matrix
    signs = np.array([(x, y, z) for z in (1, -1) for y in (1, -1) for x in (1, -1)])
    bodies.trunk_corners = signs * trunk.size / 2 + trunk.box_center
    for i, leg in enumerate(description.legs.in_order()):
        parent = np.eye(3)
        for j, joint in enumerate(leg.joints):
            axis = np.divide(joint.axis, np.linalg.norm(joint.axis))
            if rotor := joint.rotor:
                at = (i, j, ROTOR)
                _place(
                    bodies, at, rotor, parent @ rotor.position, parent @ rpy_matrix(rotor.rpy), axis
                )
            offset, parent = parent @ joint.position, parent @ rpy_matrix(joint.rpy)
            _place(bodies, (i, j, LINK), joint.link, offset, parent, axis)
            bodies.ratio[i, j] = 1.0, joint.actuator.gear_ratio
            bodies.q_min[i, j], bodies.q_max[i, j] = joint.limits
            _set_actuator(bodies, (i, j), joint.actuator)
        bodies.foot_offset[i], bodies.foot_radius[i] = parent @ leg.foot.position, leg.foot.radius
    return bodies


def rpy_matrix(rpy: tuple[float, float, float]) -> Array:
    """Return Rz Ry Rx, in plain NumPy: reading a file must not wait for the compiler."""
    rotation = np.eye(3)
    for axis, angle in enumerate(rpy):
        plane, c, s = [(axis + 1) % 3, (axis + 2) % 3], math.cos(angle), math.sin(angle)
        rotation[plane] = np.array([[c, -s], [s, c]]) @ rotation[plane]
    return rotation


def _place(
    bodies: Multibody, at: tuple[int, int, int], body: Body, offset: Array, R: Array, axis: Array
) -> None:
    bodies.offset[at], bodies.axis[at] = offset, R @ axis
    bodies.mass[at], bodies.com[at] = body.mass, R @ body.com
    bodies.inertia[at] = R @ body.inertia_matrix @ R.T


def _set_actuator(bodies: Multibody, at: tuple[int, int], actuator: Actuator) -> None:
    bodies.torque_limit[at] = actuator.torque_limit
    bodies.damping[at], bodies.friction[at] = actuator.damping, actuator.friction
    bodies.peak_torque[at] = bodies.stall_torque[at] = actuator.torque_limit
    bodies.no_load_speed[at] = math.inf
    if motor := actuator.motor:
        joint_constant = actuator.gear_ratio * motor.torque_constant  # [N·m/A]
        bodies.peak_torque[at] = actuator.gear_ratio * motor.peak_torque
        bodies.stall_torque[at] = 1.5 * joint_constant * motor.voltage / motor.resistance
        bodies.no_load_speed[at] = motor.voltage / (2 * joint_constant)
