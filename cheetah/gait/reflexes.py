"""What the legs do about ground that is not where it was expected.

A foot that meets it early stands on it at once. One that finds nothing is pressed down by its
planned force, and the estimator does not trust it until it lands. One that hits an edge draws back
and tries again higher, while the gait waits; and then all four step high for a while. A leg that is
left behind lifts before it is straight.
"""

import math
from functools import partial

from cheetah.control.desired_state import DesiredState, level
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState, certain_force
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.delay import DelayState
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import NEVER, Schedule, swing_time
from cheetah.gait.swing import LANDING, LIFTOFF
from cheetah.jit import Integers, Record, dot, kernel, mat, shape, stage, vec
from cheetah.math import GRAVITY
from cheetah.math.rotations import norm
from cheetah.model.kinematics import LegFrames
from cheetah.parameters import Parameters, parameter

_DESCENDING = 0.6  # progress through a swing from which a foot may land
_UNLOADED = 0.15  # progress by which the force of its last stance has faded
_NEAR_GROUND = 0.8  # progress from which a foot may touch level ground
_SLOW = 0.2 * GRAVITY  # [m/s²] × reach is the squared speed below which no leg is left behind
_MAX_RETRIES = 2  # in one swing
_RETRY_TIME = 1.3  # × that of a swing
_SIDEWAYS_WEIGHT = 2.0  # of the trunk's speed. In a fast side step, feet drag and legs meet
_BLOCKED = 0.5  # of its planned speed, below which a foot may have hit something
# In units of the body's height:
_LEAST_LAG = 0.02  # of a foot that has hit something, behind its path
_LEDGE = 0.12  # a step up or down after which the feet step high
_MAX_WAIT_TRAVEL = 0.6  # of the body, while the gait waits for a foot
_HIGH_STEP_TRAVEL = 2.5
_SLOWEST = 0.09  # × speed_scale: the travel that counts for stepping in place


class ReflexParameters(Parameters):
    """The stumbling reflex."""

    stumble_force: float = parameter(
        lambda robot: float(f"{0.12 * robot.weight:.2g}"),
        "Force against a swinging foot at which it tries again higher",
        "N",
        gt=0,
        le=1e6,
        times=(0.5, 100),
    )
    max_extension: float = parameter(
        0.95,
        "How far a trailing leg may stretch before it lifts, of its length",
        gt=0.5,
        le=2,
        within=(0.85, 2),
    )
    liftoff_lead: float = parameter(
        lambda robot: round(0.1 * robot.time_scale, 3),
        "How long before that it lifts, for its knee to stop and turn back",
        "s",
        ge=0,
        le=lambda robot: 0.3 * robot.time_scale,
    )


class _ReflexState(Record):
    stumble_force: float  # [N]
    reach: float  # [m] from hip to foot
    lead: float  # [s]
    max_ground_error: float  # [m] the most that the ground can be above where a foot is aimed
    retries: Integers = shape(4)  # in this swing
    high_step_travel: float  # [m] of further travel
    slowest: float  # [m/s]


class Reflexes:
    """Changes the schedule and the swings for the measured contacts.

    The feet are judged as they were measured. `model` is the prediction, which the plan is for.

    Attributes:
        react: Call it on each tick. It returns whether the schedule changed.
    """

    def __init__(
        self,
        estimator: StateEstimatorContainer,
        model: FloatingBaseModel,
        desired: DesiredState,
        s: Schedule,
        feet: Feet,
    ) -> None:
        self._robot = model.robot
        self.state = _ReflexState()
        self.state.slowest = _SLOWEST * model.robot.speed_scale
        measured = estimator.contact.state, estimator.contact.delay, estimator.model.dynamics
        predicted = model.frames, model.dynamics
        self.react = partial(_react, *measured, *predicted, self.state, desired, s, feet)

    def configure(self, parameters: ReflexParameters) -> None:
        """Take new parameters."""
        self.state.stumble_force = parameters.stumble_force
        self.state.max_ground_error = math.inf
        self.state.lead = parameters.liftoff_lead
        self.state.reach = parameters.max_extension * self._robot.leg_length

    def reset(self) -> None:
        """Expect level ground."""
        self.state.high_step_travel = 0.0


@stage
def _react(
    contact: ContactState,
    delay: DelayState,
    measured: Dynamics,
    frames: LegFrames,
    d: Dynamics,
    state: _ReflexState,
    desired: DesiredState,
    s: Schedule,
    feet: Feet,
) -> bool:
    changed = False
    speed = max(norm(desired.v_heading), _SIDEWAYS_WEIGHT * abs(measured.nu[4]))
    height = desired.height
    for leg in range(4):
        if s.in_stance[leg]:
            state.retries[leg] = 0
            s.reach_time[leg] = _time_to_full_stretch(frames, d, leg, state.reach) - state.lead
            continue
        contact.free[leg] = _UNLOADED < s.progress[leg] < _NEAR_GROUND
        if not delay.known:
            continue
        path = feet.path[leg]
        progress = (s.elapsed[leg] - delay.delay) / (s.elapsed[leg] + s.remaining[leg])
        step = level(vec(path[LANDING]) - path[LIFTOFF])
        ahead = step / max(norm(step), _LEAST_LAG * height)
        against = certain_force(contact, leg, -ahead)
        above = measured.foot_position[leg, 2] - path[LANDING, 2]
        held = contact.touching[leg] != 0 and contact.force[leg, 2] > against
        lag = dot(vec(feet.position[leg]) - d.foot_position[leg], ahead)
        slowed = dot(measured.foot_velocity[leg] - _BLOCKED * vec(feet.velocity[leg]), ahead) < 0.0
        # The floor drags a foot less than it carries it. An edge does the opposite.
        blocked = (
            against > max(state.stumble_force, contact.force[leg, 2])
            and slowed
            and lag > _LEAST_LAG * height
        )
        if progress > _DESCENDING and held and above < state.max_ground_error:
            s.in_stance[leg] = 1
            s.elapsed[leg] = 0.0
            changed = True
            if above > _LEDGE * height:
                state.high_step_travel = _HIGH_STEP_TRAVEL * height
        elif progress > _UNLOADED and blocked:
            can_wait = speed * swing_time(s, leg) < _MAX_WAIT_TRAVEL * height
            supported = (s.in_stance[0] and s.in_stance[3]) or (s.in_stance[1] and s.in_stance[2])
            state.high_step_travel = _HIGH_STEP_TRAVEL * height
            if can_wait and supported and state.retries[leg] < _MAX_RETRIES:
                _try_again(measured, leg, s, feet)
                state.retries[leg] += 1
                changed = True
    state.high_step_travel = max(state.high_step_travel - s.dt * max(speed, state.slowest), 0.0)
    feet.high_stepping = (
        state.high_step_travel > 0.0 and speed * swing_time(s, 0) < _MAX_WAIT_TRAVEL * height
    )
    return changed


@kernel
def _time_to_full_stretch(frames: LegFrames, d: Dynamics, leg: int, reach: float) -> float:
    """Return the time [s] until the body's travel takes a hip `reach` away from its foot."""
    R = mat(d.rotation)
    r = R @ (vec(frames.pivot[leg, 1]) - frames.foot[leg])
    v = level(R @ d.nu[3:6])
    a = dot(v, v)
    b = dot(r, v)
    c = dot(r, r) - reach * reach
    if a < _SLOW * reach:
        return NEVER
    return max((-b + math.sqrt(max(b * b - a * c, 0.0))) / a, 0.0)


@kernel
def _try_again(d: Dynamics, leg: int, s: Schedule, feet: Feet) -> None:
    """Start the swing anew from where the foot is, and hold the gait back for as long."""
    duration = _RETRY_TIME * swing_time(s, leg)
    wait = duration - s.remaining[leg]
    for each in range(4):
        s.phase[each] = (s.phase[each] - wait / (s.period[each] * s.stretch)) % 1.0
    s.elapsed[leg] = 0.0
    s.remaining[leg] = duration
    feet.path[leg, LIFTOFF] = vec(d.foot_position[leg])
    feet.high_step[leg] = 1
