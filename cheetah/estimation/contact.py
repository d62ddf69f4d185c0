"""The force on each foot, and how far it can be trusted to be planted.

Whatever moves a leg otherwise than its motors' torque would is the ground: Jᵀ f = M ν̇ + h − τ in
the leg's rows (Bledt et al., 2018, "Contact model fusion"). An error of the model looks the same,
so the errors are learnt in the air, and `certain_force` leaves out what the rest could explain.
"""

import math
from functools import partial

from cheetah.control.leg_controller import LegData
from cheetah.dynamics.actuator import delivered_torque
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.delay import (
    DelayState,
    acting_free,
    acting_torque,
    compare_commands,
    make_delay_state,
    remember_command,
    update_delay,
)
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.estimation.leg_errors import (
    LegErrors,
    begin_swing,
    friction_direction,
    learn_leg,
    make_leg_errors,
)
from cheetah.jit import (
    Array,
    Integers,
    Mat3,
    Record,
    Vec3,
    cross,
    dot,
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

_TRUST_WINDOW = 0.2  # the part of a stance, at each end, over which trust rises and falls
_INERTIA_ERROR = 2.0  # × the model's: the most that a leg's inertia may be wrong by
_SIGMAS = 2.0  # of the noise in a force, which a touch must exceed
_LARGEST_NOISE = 3.0  # × contact_force: more than this in a swing is a collision
_STILL_SPEED = 0.3  # × the robot's speed_scale: allows for an error in the estimated velocity
_RISING = 0.4  # of that
_LASTING = 0.25  # × its time_scale
_NOISE_TIME = 3.0  # × its time_scale, of swinging


class ContactParameters(Parameters):
    """The thresholds of contact detection."""

    contact_force: float = parameter(
        lambda robot: float(f"{0.1 * robot.weight:.2g}"),
        "Estimated force at which a foot counts as touching",
        "N",
        gt=0,
        le=1e6,
        times=(0.3, 3),
    )
    contact_filter_time: float = parameter(
        lambda robot: round(0.05 * robot.time_scale, 3),
        "Time constant of the feet's estimated forces",
        "s",
        ge=0,
        le=1,
        times=(0.25, 4),
    )


class ContactState(Record):
    """What the controller plans for each foot, and what is measured."""

    dt: float  # [s]
    threshold: float  # [N]
    filter_time: float  # [s]
    still_speed: float  # [m/s] downward, below which a foot may be standing
    lasting: float  # [s] for which no error of the model fakes a force
    noise_blend: float  # share of a new sample in `noise`
    # Written by the controller.
    phase: Array = shape(4)  # progress through the planned stance, from 0 to 1; 0 in swing
    free: Integers = shape(4)  # this tick's command is for a foot well clear of the ground
    # Results. Forces are in the world frame.
    tau: Array = shape(4, 3)  # [N·m] the motors' mean over the last tick
    force: Array = shape(4, 3)  # [N] from the ground
    inertial: Array = shape(4, 2, 3)  # [N] what accelerates the leg, after one lag and after two
    noise: Array = shape(4)  # [N²] the mean square of `force` in the air, on each axis
    rising: Array = shape(4)  # [m/s] the foot's speed upward, smoothed
    held_for: Array = shape(4)  # [s] that a force has certainly held it up
    touching: Integers = shape(4)  # contact is detected now
    landed: Integers = shape(4)  # contact was detected since its stance began
    measured_tau: Array = shape(4, 3)  # [N·m] on the last tick


class ContactEstimator(Estimator):
    """Trusts a foot in the middle of its planned stance, once contact is detected.

    `delay` and `errors` are what it has learnt about this robot.
    """

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        robot = model.robot
        self.state = ContactState()
        self.state.dt = dt
        self.state.still_speed = _STILL_SPEED * robot.speed_scale
        self.state.lasting = _LASTING * robot.time_scale
        self.state.noise_blend = dt / (dt + _NOISE_TIME * robot.time_scale)
        self.delay = make_delay_state(robot, dt)
        self.errors = make_leg_errors(robot, dt)
        self._estimate_contact = partial(
            _estimate_contact, robot.bodies, model.dynamics, self.delay, self.errors, self.state
        )
        self.plant_all()

    def configure(self, parameters: ContactParameters) -> None:
        """Take new parameters."""
        self.state.threshold = parameters.contact_force
        self.state.filter_time = parameters.contact_filter_time

    def plant_all(self) -> None:
        """Trust all four feet, as at the start, until `state.phase` is next written."""
        self.state.phase[:] = 0.5
        self.state.landed[:] = 1

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        self._estimate_contact(sensors, legs, estimate)


@kernel
def certain_force(state: ContactState, leg: int, direction: Vec3) -> float:
    """Return the force on a foot along a unit vector [N], less what a wrong model could fake.

    An inertia that the model lacks looks like a force against the foot's acceleration. A foot that
    meets something is slowed by it instead, so the force and the acceleration agree.
    """
    early = dot(state.inertial[leg, 0], direction)
    late = dot(state.inertial[leg, 1], direction)
    faked = _INERTIA_ERROR * max(-early, -late, 0.0) + _SIGMAS * math.sqrt(state.noise[leg])
    return dot(state.force[leg], direction) - faked


@kernel
def _detect_touch(state: ContactState, d: Dynamics, leg: int) -> None:
    """A foot is on the ground if it has stopped, on something that certainly holds it up.

    At the top of a swing it has stopped too, but it was rising. And the estimated velocity may be
    wrong, so a force that lasts is believed whatever the foot seems to do.
    """
    blend = state.dt / (state.dt + state.filter_time)
    vz = d.foot_velocity[leg, 2]
    state.rising[leg] += blend * (vz - state.rising[leg])
    held = certain_force(state, leg, vec3(0.0, 0.0, 1.0)) > state.threshold
    state.held_for[leg] = state.held_for[leg] + state.dt if held else 0.0
    stopped = vz > -state.still_speed and state.rising[leg] < _RISING * state.still_speed
    state.touching[leg] = held and (stopped or state.held_for[leg] > state.lasting)


@stage
def _estimate_contact(
    bodies: Multibody,
    d: Dynamics,
    delay: DelayState,
    errors: LegErrors,
    state: ContactState,
    sensors: Sensors,
    legs: LegData,
    estimate: StateEstimate,
) -> None:
    remember_command(delay, legs, state.free)
    measured = False
    for leg in range(4):
        measured = measured or dot(sensors.tau[leg], sensors.tau[leg]) > 0.0
    for leg in range(4):
        _update_force(bodies, d, sensors, legs, delay, errors, state, leg, measured)
        _detect_touch(state, d, leg)
        phase = state.phase[leg]
        state.landed[leg] = phase > 0.0 and (state.landed[leg] or state.touching[leg])
        trust = clip(min(phase, 1.0 - phase) / _TRUST_WINDOW, 0.0, 1.0)
        estimate.contact[leg] = state.landed[leg] * trust
        state.free[leg] = 0
    update_delay(delay)


@kernel
def _update_force(
    bodies: Multibody,
    d: Dynamics,
    sensors: Sensors,
    legs: LegData,
    delay: DelayState,
    errors: LegErrors,
    state: ContactState,
    leg: int,
    measured: bool,
) -> None:
    """The model is still at the last tick, so it holds the start of the interval just past."""
    hip = 6 + 3 * leg
    M = d.mass_matrix[hip:]
    alpha = (vec(sensors.omega_body) - d.nu[:3]) / state.dt
    linear = sensors.accel_body - cross(d.nu[:3], d.nu[3:6])  # with gravity in it
    qdd = (vec(legs.qd[leg]) - d.nu[hip:]) / state.dt
    qd = 0.5 * (vec(legs.qd[leg]) + d.nu[hip:])
    q = legs.q[leg] - 0.5 * state.dt * qd
    direction = friction_direction(errors, qd)
    modelled = M[:, :3] @ alpha + M[:, 3:6] @ linear + M[:, hip:] @ qdd + d.coriolis[hip:]
    modelled = modelled + bodies.damping[leg] * qd + bodies.friction[leg] * direction
    needed = modelled + errors.inertia[leg] * qdd + errors.friction[leg] * direction

    if measured:
        tau = 0.5 * (vec(state.measured_tau[leg]) + sensors.tau[leg])
        state.measured_tau[leg] = vec(sensors.tau[leg])
    else:
        asked = acting_torque(delay, leg, q, qd)
        tau = vec3(
            delivered_torque(bodies, leg, 0, asked[0], qd[0]),
            delivered_torque(bodies, leg, 1, asked[1], qd[1]),
            delivered_torque(bodies, leg, 2, asked[2], qd[2]),
        )
    state.tau[leg] = tau
    compare_commands(delay, leg, q, qd, tau if measured else needed, measured)

    J = mat(d.rotation) @ legs.jacobian[leg]
    _filter_forces(state, leg, J, needed - tau, M[:, hip:] @ qdd + errors.inertia[leg] * qdd)
    if acting_free(delay, leg) and delay.known:
        learn_leg(errors, leg, qd, qdd, tau - modelled)
        square = dot(state.force[leg], state.force[leg]) / 3.0
        square = min(square, (_LARGEST_NOISE * state.threshold) ** 2)
        state.noise[leg] += state.noise_blend * (square - state.noise[leg])
    else:
        begin_swing(errors, leg)


@kernel
def _filter_forces(state: ContactState, leg: int, J: Mat3, outer: Vec3, inertial: Vec3) -> None:
    """Follow the forces at the foot that stand for two joint torques [N·m]."""
    blend = state.dt / (state.dt + state.filter_time)
    lags = state.inertial[leg]
    state.force[leg] = state.force[leg] + blend * (damped_solve(J.T, outer) - state.force[leg])
    lags[0] = lags[0] + blend * (damped_solve(J.T, inertial) - lags[0])
    lags[1] = lags[1] + blend * (vec(lags[0]) - lags[1])
