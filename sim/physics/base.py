"""What every physics engine offers: the true state, and a way to advance it."""

from cheetah.jit import Array, Integers, Record, shape
from cheetah.model.multibody import rpy_matrix
from cheetah.records import LegCommands
from sim.parameters import SimulatorParameters
from sim.physics.true_robot import TrueRobot
from sim.terrain import Terrain


class Truth(Record):
    """The robot's true state. An engine reads it before stepping, so anyone may change it."""

    position: Array = shape(3)  # [m] world
    quat: Array = shape(4)  # (w, x, y, z)
    v_world: Array = shape(3)  # [m/s]
    omega_body: Array = shape(3)  # [rad/s]
    q: Array = shape(4, 3)  # [rad]
    qd: Array = shape(4, 3)  # [rad/s]
    push: Array = shape(3)  # [N] world frame, at the trunk's centre of mass
    push_moment: Array = shape(3)  # [N·m] world frame
    # Results of the last step.
    tau: Array = shape(4, 3)  # [N·m] the motors', after limits and before joint friction
    foot_force: Array = shape(4, 3)  # [N] from the terrain, world frame
    motor_temperature: Array = shape(4, 3)  # [°C]
    battery_voltage: float  # [V]
    # Engines only ever set these, and the simulation clears them before each tick.
    foot_touched: Integers = shape(4)
    trunk_touched: bool
    self_touched: bool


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

    def __init__(self, true: TrueRobot, terrain: Terrain) -> None:
        self.bodies = true.bodies
        self.motors = true.motors
        self.terrain = terrain
        self.truth = Truth()
        self.stand = Stand()
        self.mass = self.stand.mass = float(self.bodies.trunk_mass + self.bodies.mass.sum())  # [kg]
        self.notices: list[str] = []  # what the user should know of how it was built

    def configure(self, parameters: SimulatorParameters) -> None:
        """Take new parameters."""
        stand = self.stand
        p = parameters
        stand.on = p.go_home
        stand.rotation = rpy_matrix(p.home_rpy)
        stand.position[:] = p.home_pos
        stand.kp_lin = p.home_kp_lin
        stand.kd_lin = p.home_kd_lin
        stand.kp_ang = p.home_kp_ang
        stand.kd_ang = p.home_kd_ang

    def lift_clear(self) -> None:
        """Raise a robot that was just placed, if it has shapes that its description lacks."""

    def step(self, commands: LegCommands, dt: float, count: int) -> None:
        """Advance by `count` steps of dt seconds, with the boards acting on `commands`."""
        raise NotImplementedError
