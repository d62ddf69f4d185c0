"""The robot's mass with whatever it carries, where its centre is, and any external force.

All are in the units of commanded torque, so to the controller a weak robot is a heavy one.
"""

from cheetah.dynamics.equations import Dynamics, angular_momentum
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array, Record, cross, mat, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip, shortened
from cheetah.parameters import Parameters, parameter

_LIGHTEST = 0.6  # × the description's mass
_HEAVIEST = 3.0  # × the description's mass
_LEAST_SUPPORT = 0.5 * GRAVITY  # [m/s²] less is a fall, in which nothing can be weighed
_MAX_DISTURBANCE = 0.4 * GRAVITY  # [m/s²] feet cannot hold more, so more is a blow
_FARTHEST = 0.2  # of the standing height, from the described centre of mass


class MassParameters(Parameters):
    """How quickly a payload is noticed."""

    mass_filter_time: float = parameter(
        lambda robot: round(2 * robot.time_scale, 2),
        "Time constant of the estimated mass",
        "s",
        gt=0,
        le=1e6,
        times=(0.5, 100),
    )


class MassEstimate(Record):
    """Newton's and Euler's laws, with both sides averaged over a few steps."""

    dt: float  # [s]
    own_mass: float  # [kg]
    own_com: Array = shape(3)  # [m] of the described trunk
    farthest: float  # [m]
    blend: float
    support: float  # [N] of the ground on the feet
    specific_force: float  # [m/s²]
    momentum: Array = shape(3)  # [N·m·s] angular, world frame, on the last tick
    moment: Array = shape(3)  # [N·m] trunk axes: that of the feet, less what turned the robot
    accel_world: Array = shape(3)  # [m/s²] specific force, lagging as the feet's forces do
    unexplained: Array = shape(3)  # [m/s²] the part of it that the feet did not give
    disturbance: Array = shape(3)  # [m/s²] world frame, level: a steady external force ÷ `mass`
    mass: float  # [kg]
    com_offset: Array = shape(3)  # [m] trunk axes, from where a load at the trunk's centre has it


class MassEstimator:
    """Weighs the robot, and finds its centre of mass, by the forces on its feet."""

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        self.load = MassEstimate()
        self._dynamics = model.dynamics
        robot = model.robot
        self.load.dt = dt
        self.load.own_mass = self.load.mass = robot.mass
        self.load.own_com = robot.bodies.trunk_com
        self.load.farthest = _FARTHEST * robot.stand_height

    def reset(self) -> None:
        """Start from rest, with the load last found."""
        self.load.support = self.load.mass * GRAVITY
        self.load.specific_force = GRAVITY
        self.load.momentum[:] = 0.0
        self.load.accel_world[:] = 0.0
        self.load.unexplained[:] = 0.0
        self.load.disturbance[:] = 0.0

    def configure(self, parameters: MassParameters) -> None:
        """Take new parameters."""
        self.load.blend = self.load.dt / (self.load.dt + parameters.mass_filter_time)

    def update(self, contact: ContactState, estimate: StateEstimate) -> None:
        """Update `load.mass`, `com_offset` and `disturbance`."""
        update_mass(contact, estimate, self._dynamics, self.load, False)


@stage
def update_mass(
    contact: ContactState, estimate: StateEstimate, d: Dynamics, load: MassEstimate, paused: bool
) -> None:
    """Advance `load` by one tick. While `paused`, the forces are not to be learnt from."""
    blend = 0.0 if paused else load.blend
    R = mat(d.rotation)
    share = load.own_mass / load.mass
    com = d.position + R @ (share * vec(d.com) + (1.0 - share) * vec(load.own_com))
    force = moment = vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        force = force + contact.force[leg]
        moment = moment + cross(d.foot_position[leg] - com, contact.force[leg])
    momentum = R @ angular_momentum(d)
    unexplained = (moment - (momentum - load.momentum) / load.dt) @ R
    load.momentum[:] = momentum

    load.support += blend * (force[2] - load.support)
    load.specific_force += blend * (estimate.accel_world[2] - load.specific_force)
    mass = load.support / max(load.specific_force, _LEAST_SUPPORT)
    load.mass = clip(mass, _LIGHTEST * load.own_mass, _HEAVIEST * load.own_mass)
    # offset × weight = moment. A second lag takes the ripple of the steps out of it.
    load.moment[:] = load.moment + blend * (unexplained - load.moment)
    offset = vec3(-load.moment[1], load.moment[0], 0.0) / (load.mass * GRAVITY)
    offset = load.com_offset + blend * (offset - load.com_offset)
    load.com_offset[:] = shortened(offset, load.farthest)

    lag = contact.dt / (contact.dt + contact.filter_time)
    load.accel_world[:] = load.accel_world + lag * (vec(estimate.accel_world) - load.accel_world)
    rest = load.accel_world - force / load.mass
    rest = shortened(vec3(rest[0], rest[1], 0.0), 2.0 * _MAX_DISTURBANCE)
    load.unexplained[:] = load.unexplained + blend * (rest - load.unexplained)
    disturbance = load.disturbance + blend * (vec(load.unexplained) - load.disturbance)
    load.disturbance[:] = shortened(disturbance, _MAX_DISTURBANCE)
