"""What every physics engine offers: the true state, and a way to advance it."""

import numpy as np

from cheetah.jit import Array, Integers, Record, shape
from cheetah.model.multibody import LINK, Multibody, rpy_matrix
from cheetah.model.robot import Robot
from cheetah.records import LegCommands
from sim.parameters import SimulatorParameters
from sim.terrain import Terrain


class Truth(Record):
    """The robot's true state. An engine reads it before stepping, so anyone may change it."""

    position: Array = shape(3)  # [m] world
    quat: Array = shape(4)  # (w, x, y, z)
    v_world: Array = shape(3)  # [m/s]
    omega_body: Array = shape(3)  # [rad/s]
    q: Array = shape(4, 3)  # [rad]
    qd: Array = shape(4, 3)  # [rad/s]
    # Results of the last step.
    tau: Array = shape(4, 3)  # [N·m] the motors', after limits and before joint friction
    foot_force: Array = shape(4, 3)  # [N] from the terrain, world frame
    # Engines only ever set these, and the simulation clears them before each tick.
    foot_touched: Integers = shape(4)
    trunk_touched: bool


class Stand(Record):
    """The test stand: a spring and a damper that hold the trunk. See the `home_` parameters."""

    on: bool
    mass: float  # [kg] of the robot, with which its strength scales
    position: Array = shape(3)  # [m] world
    rotation: Array = shape(3, 3)
    kp_lin: float
    kd_lin: float
    kp_ang: float
    kd_ang: float


class Physics:
    """A robot in a world."""

    def __init__(self, bodies: Multibody, terrain: Terrain) -> None:
        self.bodies, self.terrain, self.truth = bodies, terrain, Truth()
        self.stand = Stand()
        self.stand.mass = bodies.trunk_mass + bodies.mass.sum()

    def configure(self, parameters: SimulatorParameters) -> None:
        """Take new parameters."""
        stand, p = self.stand, parameters
        stand.on, stand.rotation = p.go_home, rpy_matrix(p.home_rpy)
        stand.position[:] = p.home_pos
        stand.kp_lin, stand.kd_lin = p.home_kp_lin, p.home_kd_lin
        stand.kp_ang, stand.kd_ang = p.home_kp_ang, p.home_kd_ang

    def step(self, commands: LegCommands, dt: float, count: int) -> None:
        """Advance by `count` steps of dt seconds, with the boards acting on `commands`."""
        raise NotImplementedError


def true_bodies(robot: Robot, payload: float = 0.0, mass_scale: float = 1.0) -> Multibody:
    """Return the robot as it really is: scaled in mass, with a point mass [kg] at its centre."""
    bodies = Multibody()
    bodies.assign(robot.bodies)
    bodies.mass *= mass_scale
    bodies.inertia[:, :, LINK] *= mass_scale
    trunk = mass_scale * bodies.trunk_mass
    arm = bodies.trunk_corners.mean(axis=0) - bodies.trunk_com
    share = payload / (trunk + payload)
    spread = trunk * share * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    bodies.trunk_inertia = mass_scale * bodies.trunk_inertia + spread
    bodies.trunk_mass, bodies.trunk_com = trunk + payload, bodies.trunk_com + share * arm
    return bodies
