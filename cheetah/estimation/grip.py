"""The friction that the ground really has, learnt from slips."""

from cheetah.control.force_limits import ForceLimits
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.ground import Ground
from cheetah.jit import Array, Record, dot, shape, stage, vec
from cheetah.math.rotations import norm
from cheetah.parameters import parameter

_LEARNING_TIME = 0.01  # [s]
_LEAST_FRICTION = 0.04
_PRESSED = 2.5  # × the force of a touch: a lighter foot's forces tell nothing


class GripParameters(ForceLimits):
    """How slips lower the friction that is planned with."""

    sliding_speed: float = parameter(
        lambda robot: round(0.15 * robot.stand_height / robot.time_scale, 2),
        "Speed at which a loaded foot counts as sliding",
        "m/s",
        gt=0,
        le=1e3,
    )
    friction_recovery: float = parameter(
        0.3, "How fast the planned friction rises again after a slip", "1/s", ge=0, le=1e3
    )


class Grip(Record):
    """The friction coefficient to plan with."""

    dt: float  # [s]
    sliding_speed: float  # [m/s]
    recovery: float  # [1/s]
    most: float
    friction: float
    first_velocity: Array = shape(4, 3)  # [m/s] of each foot when it was last not fully trusted


class GripEstimator:
    """Lowers the friction at once when a foot slides, and raises it again slowly."""

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        self.state, self._dynamics = Grip(), model.dynamics
        self.state.dt = dt

    def configure(self, parameters: GripParameters) -> None:
        """Take new parameters."""
        self.state.most, self.state.recovery = parameters.friction, parameters.friction_recovery
        self.state.sliding_speed = parameters.sliding_speed

    def reset(self) -> None:
        """Forget past slips."""
        self.state.friction = self.state.most

    def update(self, contact: ContactState, estimate: StateEstimate, ground: Ground) -> None:
        """Update `state.friction`."""
        _update(contact, estimate, self._dynamics, ground, self.state)


@stage
def _update(
    contact: ContactState, estimate: StateEstimate, d: Dynamics, ground: Ground, grip: Grip
) -> None:
    """A sliding foot shows the coefficient, as its force along the ground ÷ that on it."""
    n, friction = vec(ground.normal), min(grip.friction + grip.dt * grip.recovery, grip.most)
    for leg in range(4):
        force, v = vec(contact.force[leg]), vec(d.foot_velocity[leg])
        if estimate.contact[leg] < 1.0:
            grip.first_velocity[leg] = v
        # An error in the estimated velocity also moves a foot, but not faster and faster.
        pressing, gained = dot(force, n), v - grip.first_velocity[leg]
        speed = min(norm(v - dot(v, n) * n), norm(gained - dot(gained, n) * n))
        sliding = speed > grip.sliding_speed and dot(force - pressing * n, v) < 0.0
        if sliding and pressing > _PRESSED * contact.threshold:
            shown = max(norm(force - pressing * n) / pressing, _LEAST_FRICTION)
            friction += min(shown - friction, 0.0) * grip.dt / (grip.dt + _LEARNING_TIME)
    grip.friction = friction
