"""The force on each foot, and how far it can be trusted to be planted.

There is no sensor in a foot. Whatever moves a leg otherwise than its motors' torque would is the
ground: Jᵀ f = M ν̇ + h − τ in the leg's rows (Bledt et al., 2018, "Contact model fusion").
"""

from cheetah.control.leg_controller import LegData
from cheetah.dynamics.actuator import friction_torque
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.jit import (
    Array,
    Integers,
    Record,
    cross,
    kernel,
    mat,
    shape,
    stage,
    vec,
    vec3,
)
from cheetah.math.linalg import damped_solve
from cheetah.math.rotations import clip
from cheetah.model.multibody import Multibody
from cheetah.parameters import Parameters, parameter
from cheetah.records import Sensors

_UNKNOWN_DELAY = 0.008  # [s] between a command and its torque, at most
_LANDED_SPEED = 1.0  # [m/s] downward, which allows for an error in the estimate
_TRUST_WINDOW = 0.2  # the part of a stance, at each end, over which trust rises and falls


class ContactParameters(Parameters):
    """How a foot is felt to touch."""

    contact_force: float = parameter(
        lambda robot: float(f"{0.1 * robot.weight:.2g}"),
        "Estimated force at which a foot counts as touching",
        "N",
        gt=0,
        le=1e6,
    )
    contact_filter_time: float = parameter(
        lambda robot: round(0.05 * robot.time_scale, 3),
        "Time constant of the feet's estimated forces",
        "s",
        ge=0,
        le=1,
    )


class ContactState(Record):
    """What the controller plans for each foot, and what the foot feels."""

    dt: float  # [s]
    threshold: float  # [N]
    filter_time: float  # [s]
    phase: Array = shape(4)  # progress through the planned stance, from 0 to 1; 0 in swing
    force: Array = shape(4, 3)  # [N] from the ground, world frame
    doubt: Array = shape(4, 3)  # [N] how wrong `force` would be, were the torque to arrive late
    landed: Integers = shape(4)  # it has felt the ground since its stance began
    last_tau: Array = shape(4, 3)  # [N·m]


class ContactEstimator(Estimator):
    """Trusts a foot in the middle of its planned stance, once it has felt the ground."""

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        self._bodies, self._dynamics, self.state = (
            model.robot.bodies,
            model.dynamics,
            ContactState(),
        )
        self.state.dt = dt
        self.plant_all()

    def configure(self, parameters: ContactParameters) -> None:
        """Take new parameters."""
        self.state.threshold = parameters.contact_force
        self.state.filter_time = parameters.contact_filter_time

    def plant_all(self) -> None:
        """Trust all four feet, as at the start, until `state.phase` is next written."""
        self.state.phase[:], self.state.landed[:] = 0.5, 1

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _estimate_contact(self._bodies, self._dynamics, sensors, legs, self.state, estimate)


@stage
def _estimate_contact(
    bodies: Multibody,
    d: Dynamics,
    sensors: Sensors,
    legs: LegData,
    state: ContactState,
    estimate: StateEstimate,
) -> None:
    for leg in range(4):
        _update_force(bodies, d, sensors, legs, state, leg)
        phase = state.phase[leg]
        # A late command also looks like a force, so the foot must be sure of it, and have stopped.
        sure = state.force[leg, 2] - abs(state.doubt[leg, 2]) > state.threshold
        felt = sure and d.foot_velocity[leg, 2] > -_LANDED_SPEED
        state.landed[leg] = phase > 0.0 and (state.landed[leg] or felt)
        trust = clip(min(phase, 1.0 - phase) / _TRUST_WINDOW, 0.0, 1.0)
        estimate.contact[leg] = state.landed[leg] * trust


@kernel
def _update_force(
    bodies: Multibody, d: Dynamics, sensors: Sensors, legs: LegData, state: ContactState, leg: int
) -> None:
    """The model is still at the last tick, so it holds the start of the interval just past."""
    hip, qd = 6 + 3 * leg, vec(d.nu[6 + 3 * leg :])
    M = d.mass_matrix[hip:]
    alpha, qdd = (
        (vec(sensors.omega_body) - d.nu[:3]) / state.dt,
        (vec(legs.qd[leg]) - qd) / state.dt,
    )
    linear = sensors.accel_body - cross(d.nu[:3], d.nu[3:6])  # with gravity in it
    needed = M[:, :3] @ alpha + M[:, 3:6] @ linear + M[:, hip:] @ qdd + d.coriolis[hip:]
    friction = vec3(
        friction_torque(bodies, leg, 0, qd[0]),
        friction_torque(bodies, leg, 1, qd[1]),
        friction_torque(bodies, leg, 2, qd[2]),
    )
    tau = 0.5 * (vec(state.last_tau[leg]) + legs.tau[leg])
    tau_rate = (vec(legs.tau[leg]) - state.last_tau[leg]) / state.dt
    state.last_tau[leg] = vec(legs.tau[leg])
    force = damped_solve(mat(legs.jacobian[leg]).T, needed + friction - tau)
    blend = state.dt / (state.dt + state.filter_time)
    late = damped_solve(mat(legs.jacobian[leg]).T, _UNKNOWN_DELAY * tau_rate)
    state.doubt[leg] = state.doubt[leg] + blend * (d.rotation @ late - state.doubt[leg])
    state.force[leg] = state.force[leg] + blend * (d.rotation @ force - state.force[leg])
