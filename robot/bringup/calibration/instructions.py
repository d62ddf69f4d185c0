"""What calibration asks a person to do with a leg, put in words from the robot's geometry."""

import math
from typing import NamedTuple

import numpy as np

from cheetah.model.robot import Robot
from robot.drivers.base import Array

_LEGS = ("front right", "front left", "hind right", "hind left")
_WANTED = (45, 90, 90)  # [°] for ab/ad, hip and knee, which the eye judges well
_WAYS = (("backward", "forward"), ("to the robot's right", "to the robot's left"), ("down", "up"))
_PARTS = ("Swing the whole leg", "Swing the thigh", "Bend only the knee")
_SMALL_ANGLE = 0.01  # [rad] that nobody could set by hand


class Move(NamedTuple):
    """A turn of one joint, away from the reference pose."""

    turn: float  # [rad]
    request: str


def reference_pose(robot: Robot) -> Array:
    """Return the angles (12,) nearest to zero that the joints can reach."""
    return np.clip(0.0, robot.bodies.q_min, robot.bodies.q_max).ravel()


def reference_request(robot: Robot, leg: int) -> str:
    """Ask for one leg in the reference pose."""
    pose = reference_pose(robot).reshape(4, 3)
    frames, (abad, hip, knee) = robot.frames(pose), np.degrees(pose[leg])
    x, _, z = frames.pivot[leg, 2] - frames.pivot[leg, 1]
    if abad or hip or abs(math.atan2(x, -z)) > _SMALL_ANGLE:
        shape = f"at {abad:.0f}°, {hip:.0f}° and {knee:.0f}°, as the robot's description has it"
    elif knee:
        shape = "with the thigh straight down, and the knee stretched against its stop"
    elif abs(robot.straight_knee[leg]) > _SMALL_ANGLE:
        shape = "with the thigh straight down, and the knee at the zero of the robot's description"
    else:
        shape = "stretched and straight down, as seen from the side and from the front"
    return f"Hold the {_LEGS[leg]} leg {shape}."


def move_of(robot: Robot, joint: int) -> Move:
    """Return a move of one of JOINTS: toward its resting angle, if there is room that way."""
    (leg, kind), pose, bodies = divmod(joint, 3), reference_pose(robot), robot.bodies
    room = {1: bodies.q_max.flat[joint] - pose[joint], -1: pose[joint] - bodies.q_min.flat[joint]}
    way = 1 if robot.rest_pose.flat[joint] >= pose[joint] else -1
    wanted = _WANTED[kind]
    way = way if room[way] >= min(math.radians(wanted), room[-way]) else -way
    degrees = min(wanted, 15 * int(math.degrees(room[way]) / 15) or math.degrees(room[way]))
    frames = robot.frames(pose)
    point, name = (frames.foot[leg], "foot") if kind == 2 else (frames.pivot[leg, 2], "knee")
    motion = way * np.cross(frames.axis[leg, kind], point - frames.pivot[leg, kind])
    axis = int(np.abs(motion).argmax())
    request = (
        f"{_PARTS[kind]} {degrees:.0f}° from there, so that the {name} starts "
        f"{_WAYS[axis][int(motion[axis] > 0)]}, and hold it."
    )
    return Move(way * math.radians(degrees), request)
