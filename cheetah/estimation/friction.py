"""The friction that the ground really has, learnt from slips."""

from cheetah.control.force_limits import ForceLimits
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.ground import Ground
from cheetah.jit import Array, Record, cross, dot, shape, stage, vec, vec3
from cheetah.math.rotations import norm
from cheetah.model.similarity import similar
from cheetah.parameters import parameter

_LEARNING_TIME = 0.06  # × the robot's time_scale
_LEAST_SLIDE = 0.12  # likewise: longer than a soft foot gives, or noise lasts
_LEAST_FRICTION = 0.04
_PRESSED = 2.5  # × the force of a touch: a lighter foot's forces tell nothing


class FrictionParameters(ForceLimits):
    """How slips lower the friction that is planned with."""

    sliding_speed: float = parameter(
        lambda robot: round(0.15 * robot.stand_height / robot.time_scale, 2),
        "Speed at which a loaded foot counts as sliding",
        "m/s",
        gt=0,
        le=1e3,
        times=(0.25, 20),
    )
    friction_recovery: float = parameter(
        similar(0.3, s=-1),
        "How fast the planned friction rises again after a slip",
        "1/s",
        ge=0,
        le=1e3,
        within=(0, 5),
    )


class FrictionEstimate(Record):
    """The friction coefficient to plan with."""

    dt: float  # [s]
    sliding_speed: float  # [m/s]
    recovery: float  # [1/s]
    most: float
    friction: float
    blend: float  # toward what a sliding foot shows, on each tick
    least_slide: float  # [s]
    foot_radius: Array = shape(4)  # [m]
    velocity: Array = shape(4, 3)  # [m/s] of each sole along the ground, smoothed
    slide: Array = shape(4)  # [s] for which it has been sliding
    observed: Array = shape(4)  # the coefficient, by this slide


class FrictionEstimator:
    """Lowers the friction at once when a foot slides, and raises it again slowly."""

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        self.state = FrictionEstimate()
        self._dynamics = model.dynamics
        self.state.dt = dt
        robot = model.robot
        self.state.blend = dt / (dt + _LEARNING_TIME * robot.time_scale)
        self.state.least_slide = _LEAST_SLIDE * robot.time_scale
        self.state.foot_radius = robot.bodies.foot_radius

    def configure(self, parameters: FrictionParameters) -> None:
        """Take new parameters."""
        self.state.most = parameters.friction
        self.state.recovery = parameters.friction_recovery
        self.state.sliding_speed = parameters.sliding_speed

    def reset(self) -> None:
        """Forget past slips."""
        self.state.friction = self.state.most

    def update(self, contact: ContactState, estimate: StateEstimate, ground: Ground) -> None:
        """Update `state.friction`."""
        update_friction(contact, estimate, self._dynamics, ground, self.state)


@stage
def update_friction(
    contact: ContactState,
    estimate: StateEstimate,
    d: Dynamics,
    ground: Ground,
    state: FrictionEstimate,
) -> None:
    """A sliding foot shows the coefficient, as its force along the ground ÷ that on it."""
    n = vec(ground.normal)
    friction = min(state.friction + state.dt * state.recovery, state.most)
    for leg in range(4):
        spin = d.rotation @ vec(d.link_omega[leg, 2])
        v = d.foot_velocity[leg] - cross(spin, state.foot_radius[leg] * n)  # a round foot rolls
        v = state.velocity[leg] + state.blend * (v - dot(v, n) * n - state.velocity[leg])
        force = vec(contact.force[leg])
        normal_force = dot(force, n)
        along = force - normal_force * n
        if estimate.contact[leg] < 1.0 or normal_force < _PRESSED * contact.threshold:
            state.velocity[leg] = vec3(0.0, 0.0, 0.0)
            state.slide[leg] = 0.0
            continue
        # Friction is against the slide. An error in the estimate has no such direction.
        sliding = -dot(along, v) > state.sliding_speed * norm(along)
        # A wrong force is more often too small, so the largest of a slide counts.
        observed = max(
            norm(along) / normal_force, state.observed[leg] if state.slide[leg] else _LEAST_FRICTION
        )
        state.velocity[leg] = v
        state.observed[leg] = observed
        state.slide[leg] = state.slide[leg] + state.dt if sliding else 0.0
        if state.slide[leg] > state.least_slide:
            friction += state.blend * (min(observed, state.most) - friction)
    state.friction = friction
