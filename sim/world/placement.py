"""Putting the robot in the world."""

import math

import numpy as np

from cheetah.jit import Array
from cheetah.model.inverse_kinematics import inverse_kinematics
from cheetah.model.multibody import rpy_matrix
from cheetah.model.robot import Robot
from sim.physics.base import Truth
from sim.physics.self_collision import solid_pairs, touches_itself
from sim.start import Start
from sim.terrain import Terrain

_ROLL = {"back": math.pi, "side": math.pi / 2}
_HOME_DROP = 0.38  # of the robot's height
_SAG = 1.25  # of ab/ad's angle in the resting pose, when it lies limp
_DRAWS = 100  # of the legs' angles in a drop
_STEEPEST = 0.6  # [rad] the most that the trunk leans with the ground


def place_robot(robot: Robot, terrain: Terrain, start: Start, seed: int, truth: Truth) -> None:
    """Set `truth` to the robot at rest on the terrain, or for a drop, above it."""
    position, R = _stance_frame(robot, terrain, start)
    q = _sagging_pose(robot) if start.pose == "lying" else robot.rest_pose
    clearance = 0.0
    if start.pose == "standing":
        feet = position + _footprint(robot, R)
        feet[:, 2] = _ground(terrain, feet) + robot.bodies.foot_radius / R[2, 2]
        q, _ = inverse_kinematics(robot.bodies, (feet - position) @ R, robot.stand_pose)
    elif start.pose == "drop":
        random = np.random.default_rng([seed, 1])
        roll, yaw = random.uniform(-math.pi, math.pi, 2)
        pitch = math.asin(random.uniform(-1, 1))  # every attitude alike
        R = rpy_matrix((roll, pitch, start.yaw + yaw))
        q = _random_pose(robot, random)
        clearance = 0.5 * robot.stand_height
    else:
        R = R @ rpy_matrix((_ROLL.get(start.pose, 0.0), 0.0, 0.0))
    _put_robot(robot, position, R, q, truth)
    truth.position[2] += clearance - _height_above(robot, terrain, truth.position, R, truth.q)


def place_at_home(robot: Robot, terrain: Terrain, truth: Truth) -> None:
    """Set `truth` to the robot in its stance, level and at rest, a little above the origin."""
    position = np.zeros(3)
    level = np.eye(3)
    position[2] = _HOME_DROP * robot.stand_height
    position[2] -= _height_above(robot, terrain, np.zeros(3), level, robot.stand_pose)
    _put_robot(robot, position, level, robot.stand_pose, truth)


def _sagging_pose(robot: Robot) -> Array:
    """Return the resting pose with the legs spread further, unless the trunk is in their way."""
    q = np.clip(robot.rest_pose * (_SAG, 1, 1), robot.bodies.q_min, robot.bodies.q_max)
    return robot.rest_pose if touches_itself(robot, q, solid_pairs(robot)) else q


def _random_pose(robot: Robot, random: np.random.Generator) -> Array:
    """Return joint angles within 1 rad of the stance, at which the robot does not touch itself."""
    pairs = solid_pairs(robot)
    bodies = robot.bodies
    for _ in range(_DRAWS):
        q = np.clip(robot.stand_pose + random.uniform(-1, 1, (4, 3)), bodies.q_min, bodies.q_max)
        if not touches_itself(robot, q, pairs):
            return q
    return robot.stand_pose


def _put_robot(robot: Robot, position: Array, R: Array, q: Array, truth: Truth) -> None:
    """Set `truth` to the robot at rest in a pose."""
    truth.clear()
    truth.position = position
    truth.q = np.clip(q, robot.bodies.q_min, robot.bodies.q_max)
    # Davenport's matrix, plus the identity, is 4 q qᵀ.
    spin = (R - R.T)[(2, 0, 1), (1, 2, 0)]
    K = np.block([[np.trace(R), spin], [spin[:, None], R + R.T - np.trace(R) * np.eye(3)]])
    row = (K + np.eye(4))[np.argmax(np.diag(K))]
    truth.quat = row / math.copysign(float(np.linalg.norm(row)), row[0])


def _height_above(robot: Robot, terrain: Terrain, position: Array, R: Array, q: Array) -> float:
    """Return how far [m] the robot in a pose could be lowered before it touches the terrain."""
    frames = robot.frames(q)
    corners = robot.bodies.trunk_corners
    pairs = [(i, i | bit) for bit in (1, 2, 4) for i in range(8) if not i & bit]
    starts = np.vstack([corners[[i for i, _ in pairs]], frames.foot])
    ends = np.vstack([corners[[j for _, j in pairs]], frames.pivot[:, 2]])
    lines = position + np.linspace(starts, ends, 101).reshape(-1, 3) @ R.T
    around = np.array([(0, 0), *((math.cos(a), math.sin(a)) for a in np.arange(8) * math.pi / 4)])
    sole = [(*(s * d), -math.sqrt(1 - s * s * (d @ d))) for s in (0.2, 0.4, 0.7) for d in around]
    soles = (
        position + frames.foot @ R.T + np.array(sole)[:, None] * robot.bodies.foot_radius[:, None]
    )
    points = np.vstack([lines, soles.reshape(-1, 3)])
    return float(np.min(points[:, 2] - _ground(terrain, points)))


def _stance_frame(robot: Robot, terrain: Terrain, start: Start) -> tuple[Array, Array]:
    """Return the trunk's pose at nominal height over the plane that fits the ground at the feet."""
    position = np.array([*start.position, 0.0])
    heading = rpy_matrix((0.0, 0.0, start.yaw))
    R = heading
    for _ in range(3):  # leaning moves the feet
        feet = _footprint(robot, R)
        plan = np.column_stack([(feet @ heading)[:, :2], np.ones(4)])
        ahead, left, height = np.linalg.lstsq(plan, _ground(terrain, position + feet))[0]
        lean = np.clip(
            [math.atan2(left, math.hypot(1, ahead)), -math.atan(ahead)], -_STEEPEST, _STEEPEST
        )
        R = rpy_matrix((lean[0], lean[1], start.yaw))
    position[2] = height + robot.stand_height
    return position, R


def _footprint(robot: Robot, R: Array) -> Array:
    """Return the feet's places from the trunk. Legs stay upright on a slope, to share the load."""
    return robot.stance_feet[:, :2] @ R.T[:2]


def _ground(terrain: Terrain, points: Array) -> Array:
    """Return the terrain's height under points. A void counts as the lowest ground beside it."""
    heights = terrain.height_at(points[:, 0], points[:, 1])
    solid = np.isfinite(heights)
    return np.where(solid, heights, heights[solid].min() if solid.any() else 0.0)
