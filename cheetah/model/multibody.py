"""A robot's description as kernels read it."""

import math

import numpy as np

from cheetah.jit import Array, Record, shape
from cheetah.math import GRAVITY
from cheetah.model import typical
from cheetah.model.description import MAX_TRUNK_BOXES, Actuator, Body, Box, Description, Leg

LINK = 0
ROTOR = 1
# An armature is a rotor that is geared so high, and so light, that only its own joint feels it.
_ARMATURE_GEARS = 2.0**30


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
    axis: Array = shape(4, 3, 2, 3)  # unit vectors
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
    continuous_torque: Array = shape(4, 3)  # [N·m] holds the winding at `max_temperature`
    thermal_time: Array = shape(4, 3)  # [s]
    max_temperature: Array = shape(4, 3)  # [°C]
    copper_loss: Array = shape(4, 3)  # [W/(N·m)²] a winding's heat ÷ its torque squared
    battery_voltage: float  # [V] at which `stall_torque` and `no_load_speed` hold
    battery_resistance: float  # [Ω]
    battery_capacity: float  # [W·h]
    imu_position: Array = shape(3)  # [m] trunk frame
    # The shapes with which the robot meets itself: capsules from hip to knee to foot, and boxes.
    thigh_radius: Array = shape(4)  # [m]
    shin_radius: Array = shape(4)  # [m]
    foot_shape_radius: Array = shape(4)  # [m] of a sphere, even where `foot_radius` is 0
    trunk_boxes: int
    trunk_box_center: Array = shape(MAX_TRUNK_BOXES, 3)  # [m]
    trunk_box_half: Array = shape(MAX_TRUNK_BOXES, 3)  # [m] half of each edge


def build_multibody(description: Description) -> Multibody:
    """Return the kernels' form of a description."""
    bodies = Multibody()
    trunk = description.trunk
    bodies.trunk_mass = trunk.mass
    bodies.trunk_com = np.array(trunk.com)
    bodies.trunk_inertia = trunk.inertia_matrix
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
            offset = parent @ joint.position
            parent = parent @ rpy_matrix(joint.rpy)
            _place(bodies, (i, j, LINK), joint.link, offset, parent, axis)
            bodies.ratio[i, j] = 1.0, joint.actuator.gear_ratio
            if armature := joint.actuator.armature:
                bodies.ratio[i, j, ROTOR] = _ARMATURE_GEARS
                bodies.axis[i, j, ROTOR] = bodies.axis[i, j, LINK]
                bodies.inertia[i, j, ROTOR] = np.eye(3) * armature / _ARMATURE_GEARS**2
            bodies.q_min[i, j], bodies.q_max[i, j] = joint.limits
            _set_actuator(bodies, (i, j), joint.actuator)
        bodies.foot_offset[i] = parent @ leg.foot.position
        bodies.foot_radius[i] = leg.foot.radius
        _set_leg_shapes(bodies, i, leg)
    boxes = trunk.shapes or [Box(size=trunk.size, center=trunk.box_center)]
    bodies.trunk_boxes = len(boxes)
    bodies.trunk_box_center[: len(boxes)] = [box.center for box in boxes]
    bodies.trunk_box_half[: len(boxes)] = np.divide([box.size for box in boxes], 2)
    bodies.imu_position[:] = description.sensors.imu_position
    _set_supply(bodies, description)
    return bodies


def rpy_matrix(rpy: tuple[float, float, float]) -> Array:
    """Return Rz Ry Rx, in plain NumPy: reading a file must not wait for the compiler."""
    rotation = np.eye(3)
    for axis, angle in enumerate(rpy):
        plane = [(axis + 1) % 3, (axis + 2) % 3]
        c = math.cos(angle)
        s = math.sin(angle)
        rotation[plane] = np.array([[c, -s], [s, c]]) @ rotation[plane]
    return rotation


def _place(
    bodies: Multibody, at: tuple[int, int, int], body: Body, offset: Array, R: Array, axis: Array
) -> None:
    bodies.offset[at] = offset
    bodies.axis[at] = R @ axis
    bodies.mass[at] = body.mass
    bodies.com[at] = R @ body.com
    bodies.inertia[at] = R @ body.inertia_matrix @ R.T


def _set_actuator(bodies: Multibody, at: tuple[int, int], actuator: Actuator) -> None:
    bodies.torque_limit[at] = actuator.torque_limit
    bodies.damping[at] = actuator.damping
    bodies.friction[at] = actuator.friction
    bodies.peak_torque[at] = bodies.stall_torque[at] = actuator.torque_limit
    bodies.no_load_speed[at] = math.inf
    if motor := actuator.motor:
        joint_constant = actuator.gear_ratio * motor.torque_constant  # [N·m/A]
        bodies.peak_torque[at] = actuator.gear_ratio * motor.peak_torque
        bodies.stall_torque[at] = 1.5 * joint_constant * motor.voltage / motor.resistance
        bodies.no_load_speed[at] = motor.voltage / (2 * joint_constant)
        bodies.copper_loss[at] = motor.resistance / (1.5 * joint_constant**2)
    peak = min(actuator.torque_limit, bodies.peak_torque[at])
    if actuator.speed_limit and actuator.speed_limit < bodies.no_load_speed[at]:
        stall = peak / (1 - actuator.full_torque_share)
        bodies.stall_torque[at] = min(stall, bodies.stall_torque[at]) if motor else stall
        bodies.no_load_speed[at] = actuator.speed_limit
    bodies.continuous_torque[at] = actuator.continuous_torque or typical.CONTINUOUS_TORQUE * peak
    bodies.thermal_time[at] = actuator.thermal_time
    bodies.max_temperature[at] = actuator.max_temperature


def _set_leg_shapes(bodies: Multibody, i: int, leg: Leg) -> None:
    thigh, shin = np.linalg.norm([leg.joints[2].position, leg.foot.position], axis=1)
    bodies.thigh_radius[i] = leg.shapes.thigh or typical.THIGH_RADIUS * thigh
    bodies.shin_radius[i] = leg.shapes.shin or typical.SHIN_RADIUS * shin
    bodies.foot_shape_radius[i] = leg.shapes.foot or leg.foot.radius or typical.FOOT_RADIUS * shin


def _set_supply(bodies: Multibody, description: Description) -> None:
    battery = description.battery
    mass = bodies.trunk_mass + bodies.mass.sum()
    power = mass * GRAVITY * math.sqrt(GRAVITY * description.stand_height)  # [W]
    motors = [joint.actuator.motor for leg in description.legs.in_order() for joint in leg.joints]
    rated = max((motor.voltage for motor in motors if motor), default=typical.BATTERY_VOLTAGE)
    bodies.battery_voltage = battery.voltage or rated
    resistance = bodies.battery_voltage**2 / (typical.SHORT_CIRCUIT_POWER * power)
    bodies.battery_resistance = resistance if battery.resistance is None else battery.resistance
    bodies.battery_capacity = battery.capacity or typical.BATTERY_CAPACITY * mass
    loss = typical.CONTINUOUS_HEAT * power / bodies.continuous_torque**2
    bodies.copper_loss = np.where(bodies.copper_loss > 0, bodies.copper_loss, loss)
