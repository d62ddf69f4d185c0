"""Putting the robot in the world."""

import math

import numpy as np

from cheetah.jit import Array, Record, shape, stage
from cheetah.math.rotations import rotation_from_rpy, store_quat
from cheetah.model.robot import Robot
from sim.physics.base import Truth
from sim.scenario import Start

_ROLL = {"back": math.pi, "side": math.pi / 2}


class _Attitude(Record):
    rpy: Array = shape(3)
    rotation: Array = shape(3, 3)


@stage
def _orient(attitude: _Attitude, truth: Truth) -> None:
    R = rotation_from_rpy(attitude.rpy[0], attitude.rpy[1], attitude.rpy[2])
    attitude.rotation[:] = R
    store_quat(R, truth.quat)


def place_robot(robot: Robot, start: Start, seed: int, truth: Truth) -> None:
    """Set `truth` to the robot at rest on the ground, or for a drop, above it."""
    truth.clear()
    attitude, clearance = _Attitude(), 0.0
    attitude.rpy = np.array([_ROLL.get(start.pose, 0.0), 0.0, start.yaw])
    truth.q = robot.stand_pose if start.pose == "standing" else robot.rest_pose
    if start.pose == "lying":  # limp legs sag outward
        truth.q[:, 0] *= 1.25
    if start.pose == "drop":
        random = np.random.default_rng([seed, 1])
        roll, yaw = random.uniform(-math.pi, math.pi, 2)
        attitude.rpy += roll, math.asin(random.uniform(-1, 1)), yaw  # every attitude alike
        truth.q = robot.stand_pose + random.uniform(-1, 1, (4, 3))
        clearance = 0.5 * robot.stand_height
    truth.q = np.clip(truth.q, robot.bodies.q_min, robot.bodies.q_max)
    _orient(attitude, truth)
    frames, up = robot.frames(truth.q), attitude.rotation[2]
    soles = frames.foot @ up - robot.bodies.foot_radius
    lowest = min(
        soles.min(), (frames.pivot[:, 2] @ up).min(), (robot.bodies.trunk_corners @ up).min()
    )
    truth.position[:] = *start.position, clearance - lowest
