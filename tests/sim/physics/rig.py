"""A robot in an engine with no controller, and measurements that use none of the engines' code."""

import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah import FloatingBaseModel, RobotState, load_robot
from cheetah.records import LegCommands
from sim.parameters import SimulatorParameters
from sim.physics.engines import physics_engine
from sim.physics.true_robot import TrueRobot
from sim.start import Start
from sim.terrain import load_terrain
from sim.world.placement import place_robot

DT = 0.001
ROBOTS = ["mini-cheetah", "cheetah-3"]
NATIVE = ["impulse", "spring"]
ENGINES = [*NATIVE, "mujoco"]
FLOOR = {"floor": {"type": "infinite-plane"}}

_WAYS = np.array([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)])
_WAYS = _WAYS / np.linalg.norm(_WAYS, axis=1, keepdims=True)
_DEPTHS = np.array([0.5, 1, 2, 3, 4, 4.5, 5, 7, 10, 20]) / 1000


def box(size, position, **more):
    return {"type": "box", "position": position, **more} | dict(
        zip(("depth", "width", "height"), size, strict=True)
    )


class Rig:
    def __init__(
        self, engine="impulse", robot="mini-cheetah", terrain=None, seed=0, true=None, **start
    ):
        if engine == "mujoco":
            pytest.importorskip("mujoco")
        self.robot = load_robot(robot) if isinstance(robot, str) else robot
        self.terrain, self.commands = load_terrain(terrain), LegCommands()
        kind = physics_engine("mujoco" if engine == "mujoco" else "native")
        self.true = TrueRobot(self.robot, seed=seed, **true or {})
        self.physics = kind(self.true, self.terrain)
        self.truth = self.physics.truth
        self.configure(use_spring_damper=engine == "spring")
        place_robot(self.robot, self.terrain, Start(**start), seed, self.truth)
        self.physics.lift_clear()

    def configure(self, **changes):
        self.physics.configure(SimulatorParameters.for_robot(self.robot, **changes))

    def hold(self):
        """Make the legs stiff, at their present angles."""
        c = self.commands
        c.enable, c.q_des = True, self.truth.q
        c.kp, c.kd = 20 * self.robot.torque_limits, 0.3 * self.robot.torque_limits
        return self

    def put(self, row):
        """Take the pose in a row of a trace."""
        attitude = Rotation.from_euler("xyz", row[["roll", "pitch", "yaw"]].item())
        self.truth.position = row[["x", "y", "z"]].item()
        self.truth.quat = attitude.as_quat(scalar_first=True)
        self.truth.q = np.reshape([row[f"q{i}"] for i in range(12)], (4, 3))

    def run(self, seconds):
        self.physics.step(self.commands, DT, round(seconds / DT))
        return self

    @property
    def rotation(self):
        return Rotation.from_quat(self.truth.quat, scalar_first=True).as_matrix()

    def feet(self):
        return self.truth.position + self.robot.foot_positions(self.truth.q) @ self.rotation.T

    def momentum(self):
        """Return the linear momentum, and the angular about the centre of mass, in world axes."""
        t, R, model = self.truth, self.rotation, FloatingBaseModel(self.robot)
        model.set_state(RobotState(position=t.position, quat=t.quat, q=t.q))
        h = model.mass_matrix()[:6] @ np.hstack([t.omega_body, R.T @ t.v_world, t.qd.ravel()])
        linear = R @ h[3:]
        return linear, R @ h[:3] - np.cross(model.center_of_mass() - t.position, linear)

    def energy(self):
        """Return the kinetic energy of the motion about the centre of mass."""
        t, model = self.truth, FloatingBaseModel(self.robot)
        model.set_state(RobotState(position=t.position, quat=t.quat, q=t.q))
        nu, linear = (
            np.hstack([t.omega_body, t.v_world @ self.rotation, t.qd.ravel()]),
            self.momentum()[0],
        )
        return (nu @ model.mass_matrix() @ nu - linear @ linear / self.robot.mass) / 2

    def sinking(self, rods=True):
        return _sinking(self.robot, self.terrain, self.truth, rods)


def _sinking(robot, terrain, truth, rods):
    """Return the shortest way out [m] for the deepest point of trunk and shins, rounded down."""
    frames, corners = robot.frames(truth.q), robot.bodies.trunk_corners
    edges = np.array([(i, i | bit) for bit in (1, 2, 4) for i in range(8) if not i & bit])
    starts = np.vstack([corners[edges[:, 0]], frames.pivot[:, 2]])
    ends = np.vstack([corners[edges[:, 1]], frames.foot])
    points = np.linspace(starts, ends, 40 if rods else 2)
    R = Rotation.from_quat(truth.quat, scalar_first=True).as_matrix()
    points = truth.position + points.reshape(-1, 3) @ R.T

    def inside(p):
        return p[..., 2] < terrain.height_at(p[..., 0], p[..., 1])

    points, deepest = points[inside(points + np.array([0, 0, _DEPTHS[0]]))], 0.0
    for depth in _DEPTHS if len(points) else ():
        points = points[inside(points[:, None] + depth * _WAYS).all(axis=1)]
        if not len(points):
            break
        deepest = depth
    return deepest
