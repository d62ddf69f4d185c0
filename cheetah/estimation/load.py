"""The robot's mass with whatever it carries, and where its centre is.

Both are in the units of commanded torque, so to the controller a weak robot is a heavy one.
"""

from cheetah.dynamics.equations import Dynamics, angular_momentum
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array, Record, cross, mat, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip, shortened
from cheetah.parameters import Parameters, parameter

_LIGHTEST, _HEAVIEST = 0.6, 3.0  # × the description's mass
_LEAST_SUPPORT = 0.5 * GRAVITY  # [m/s²] less is a fall, in which nothing can be weighed
_FARTHEST = 0.2  # of the standing height, from the described centre of mass


class LoadParameters(Parameters):
    """How quickly a payload is noticed."""

    mass_filter_time: float = parameter(
        lambda robot: round(2 * robot.time_scale, 2),
        "Time constant of the estimated mass",
        "s",
        gt=0,
        le=1e6,
        times=(0.5, 100),
    )


class Load(Record):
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
    mass: float  # [kg]
    com_offset: Array = shape(3)  # [m] trunk axes, from where a load at the trunk's centre has it


class MassEstimator:
    """Weighs the robot, and finds its centre of mass, by the forces on its feet."""

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        self.load, self._dynamics, robot = Load(), model.dynamics, model.robot
        self.load.dt = dt
        self.load.own_mass = self.load.mass = robot.mass
        self.load.own_com, self.load.farthest = (
            robot.bodies.trunk_com,
            _FARTHEST * robot.stand_height,
        )

    def reset(self) -> None:
        """Start from rest, with the load last found."""
        self.load.support, self.load.specific_force = self.load.mass * GRAVITY, GRAVITY
        self.load.momentum = 0.0

    def configure(self, parameters: LoadParameters) -> None:
        """Take new parameters."""
        self.load.blend = self.load.dt / (self.load.dt + parameters.mass_filter_time)

    def update(self, contact: ContactState, estimate: StateEstimate) -> None:
        """Update `load.mass` and `load.com_offset`."""
        _weigh(contact, estimate, self._dynamics, self.load)


@stage
def _weigh(contact: ContactState, estimate: StateEstimate, d: Dynamics, load: Load) -> None:
    R, share = mat(d.rotation), load.own_mass / load.mass
    com = d.position + R @ (share * vec(d.com) + (1.0 - share) * vec(load.own_com))
    support, moment = 0.0, vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        support += contact.force[leg, 2]
        moment = moment + cross(d.foot_position[leg] - com, contact.force[leg])
    momentum = R @ angular_momentum(d)
    unexplained = (moment - (momentum - load.momentum) / load.dt) @ R
    load.momentum[:] = momentum

    load.support += load.blend * (support - load.support)
    load.specific_force += load.blend * (estimate.accel_world[2] - load.specific_force)
    mass = load.support / max(load.specific_force, _LEAST_SUPPORT)
    load.mass = clip(mass, _LIGHTEST * load.own_mass, _HEAVIEST * load.own_mass)
    # offset × weight = moment. A second lag takes the ripple of the steps out of it.
    load.moment[:] = load.moment + load.blend * (unexplained - load.moment)
    offset = vec3(-load.moment[1], load.moment[0], 0.0) / (load.mass * GRAVITY)
    offset = load.com_offset + load.blend * (offset - load.com_offset)
    load.com_offset[:] = shortened(offset, load.farthest)
