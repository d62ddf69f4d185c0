"""A robot as the links and joints that both formats have."""

from pathlib import Path

import numpy as np

from cheetah.jit import Array
from cheetah.model import description as described
from cheetah.model.importing.shapes import POINT
from cheetah.model.importing.skeleton import Part
from cheetah.model.importing.tree import Joint, Link, Shape
from cheetah.model.robot import Robot
from cheetah.model.transforms import transform

MARK = "Written by cheetah-robot export"


def robot_links(robot: Robot) -> Link:
    """Return the trunk, from which the legs hang. Joints have their source file's signs.

    A rotor's mass and inertia join the link that carries it, and its spin is the joint's armature.
    """
    trunk = _link(robot, 0, robot.description.trunk, [leg.joints[0] for leg in robot.legs])
    trunk.shapes = _trunk_boxes(robot.description.trunk)
    imu = transform(robot.description.sensors.imu_position)
    trunk.joints.append(Joint("imu_mount", "fixed", Link("imu"), imu))
    bodies = robot.bodies
    for i, leg in enumerate(robot.legs):
        links = [trunk]
        for j, joint in enumerate(leg.joints):
            links.append(_link(robot, 1 + 3 * i + j, joint.link, list(leg.joints[j + 1 : j + 2])))
            links[j].joints.append(_joint(robot, i, j, links[-1]))
        _, _, thigh, shank = links
        foot = np.array(leg.foot.position)
        thigh.shapes = [_rod(np.array(leg.joints[2].position), bodies.thigh_radius[i], 0.0)]
        shank.shapes = [_rod(foot, bodies.shin_radius[i], 3 * bodies.shin_radius[i])]
        ball = Shape("sphere", np.eye(4), np.full(3, 2 * (leg.foot.radius or POINT)))
        name = f"{described.LEG_NAMES[i]}_foot"
        shank.joints.append(
            Joint(f"{name}_mount", "fixed", Link(name, shapes=[ball]), transform(foot))
        )
    return trunk


def _link(robot: Robot, index: int, body: described.Body, carried: list[described.Joint]) -> Link:
    rotors = [joint.rotor for joint in carried if joint.rotor]
    members = [(body, np.eye(4)), *((each, transform(each.position, each.rpy)) for each in rotors)]
    masses = [(Link("", b.mass, np.array(b.com), b.inertia_matrix), pose) for b, pose in members]
    name = described.LINK_NAMES[index]
    visuals = [_shape(each) for each in robot.description.visuals.get(name, ())]
    return Link(f"{name}_link" if index else name, *Part(masses, []).mass_properties(), [], visuals)


def _joint(robot: Robot, leg: int, j: int, child: Link) -> Joint:
    joint = robot.legs[leg].joints[j]
    bodies = robot.bodies
    actuator = joint.actuator
    axis = np.divide(joint.axis, np.linalg.norm(joint.axis))
    spin = axis @ joint.rotor.inertia_matrix @ axis if joint.rotor else 0.0
    lower, upper = sorted(joint.sign * end for end in joint.limits)
    speed = bodies.no_load_speed[leg, j]
    return Joint(
        robot.joint_names[3 * leg + j],
        "revolute",
        child,
        transform(joint.position, joint.rpy),
        joint.sign * axis,
        (lower, upper),
        effort=min(actuator.torque_limit, bodies.peak_torque[leg, j]),
        velocity=speed if np.isfinite(speed) else None,
        damping=actuator.damping,
        friction=actuator.friction,
        armature=actuator.armature + actuator.gear_ratio**2 * float(spin),
    )


def _trunk_boxes(trunk: described.Trunk) -> list[Shape]:
    """Return the boxes that the legs meet, if they span the one that meets the terrain; or that."""
    outline = Shape("box", transform(trunk.box_center), np.array(trunk.size))
    boxes = [Shape("box", transform(box.center), np.array(box.size)) for box in trunk.shapes]
    ways = np.vstack([np.eye(3), -np.eye(3)])
    spans = boxes and np.allclose(
        np.max([box.reach(ways) for box in boxes], 0), outline.reach(ways)
    )
    return boxes if spans else [outline]


def _rod(end: Array, radius: float, short: float) -> Shape:
    """Return a cylinder from the origin that stops `short` [m] of `end`, to let a foot touch."""
    length = np.linalg.norm(end)
    kept = max(length - short, length / 2)
    R = np.linalg.svd(end[None])[2][::-1].T
    R[:, 0] = np.cross(R[:, 1], R[:, 2])
    middle = end * kept / (2 * length)
    return Shape("cylinder", transform(middle, R), np.array([2 * radius, 2 * radius, kept]))


def _shape(visual: described.Visual) -> Shape:
    return Shape(
        visual.shape,
        transform(visual.position, visual.rpy),
        np.array(visual.size),
        Path(visual.file) if visual.file else None,
        Path(visual.texture) if visual.texture else None,
        None if visual.color is None else np.array(visual.color),
        visual.own_colors,
    )
