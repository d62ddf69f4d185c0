"""The robot's mass with whatever it carries."""

from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Record, stage
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, parameter

_LIGHTEST, _HEAVIEST = 0.6, 3.0  # × the description's mass


class LoadParameters(Parameters):
    """How quickly a payload is noticed."""

    mass_filter_time: float = parameter(
        lambda robot: round(2 * robot.time_scale, 2),
        "Time constant of the estimated mass",
        "s",
        gt=0,
        le=1e6,
    )


class Load(Record):
    """Newton's law along the vertical, with both sides averaged over a few steps."""

    own_mass: float  # [kg]
    blend: float
    support: float  # [N] of the ground on the feet
    specific_force: float  # [m/s²]
    mass: float  # [kg]


class MassEstimator:
    """Weighs the robot by the forces on its feet."""

    def __init__(self, robot: Robot, dt: float) -> None:
        self.load, self._dt = Load(), dt
        self.load.own_mass = self.load.mass = robot.mass

    def reset(self) -> None:
        """Start from rest, with the mass last found."""
        self.load.support, self.load.specific_force = self.load.mass * GRAVITY, GRAVITY

    def configure(self, parameters: LoadParameters) -> None:
        """Take new parameters."""
        self.load.blend = self._dt / (self._dt + parameters.mass_filter_time)

    def update(self, contact: ContactState, estimate: StateEstimate) -> None:
        """Update `load.mass`."""
        _weigh(contact, estimate, self.load)


@stage
def _weigh(contact: ContactState, estimate: StateEstimate, load: Load) -> None:
    support = contact.force[0, 2] + contact.force[1, 2] + contact.force[2, 2] + contact.force[3, 2]
    load.support += load.blend * (support - load.support)
    load.specific_force += load.blend * (estimate.accel_world[2] - load.specific_force)
    mass = load.support / max(load.specific_force, 0.5 * GRAVITY)
    load.mass = clip(mass, _LIGHTEST * load.own_mass, _HEAVIEST * load.own_mass)
