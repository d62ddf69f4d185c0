"""What the legs do about ground that is not where it was expected.

A foot that meets it early stands on it at once. One that finds nothing is pressed down by its
planned force, and the estimator does not trust it until it lands. One that hits an edge draws back
and tries again higher, while the gait waits; and then all four step high for a while. A leg that is
left behind lifts before it is straight.
"""

import math

from cheetah.control.desired_state import DesiredState, level
from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import NEVER, Schedule, swing_time
from cheetah.gait.swing import LANDING, LIFTOFF
from cheetah.jit import Array, Integers, Record, dot, kernel, mat, shape, stage, vec
from cheetah.math.rotations import norm
from cheetah.model.kinematics import LegFrames
from cheetah.parameters import Parameters, parameter

_DESCENDING = 0.65  # progress through a swing from which a foot may land
_UNLOADED = 0.15  # progress by which the force of its last stance has faded
_SLOW = 2.0  # [m/s²] × reach is the squared speed below which no leg is left behind
_MAX_RETRIES = 2  # in one swing
# In units of the body's height:
_LEDGE = 0.12  # a step up or down that is worth being wary of
_MAX_WAIT_TRAVEL = 0.6  # of the body, while the gait waits for a foot
_WARY_TRAVEL = 2.5


class ReflexParameters(Parameters):
    """The stumbling reflex."""

    stumble_force: float = parameter(
        lambda robot: float(f"{0.12 * robot.weight:.2g}"),
        "Force against a swinging foot at which it tries again higher",
        "N",
        gt=0,
        le=1e6,
    )
    max_extension: float = parameter(
        0.95, "How far a trailing leg may stretch before it lifts, of its length", gt=0.5, le=2
    )


class _Memory(Record):
    stumble_force: float  # [N]
    reach: float  # [m] from hip to foot
    surprise: float  # [m] the most that the ground can be above where a foot is aimed
    retries: Integers = shape(4)  # in this swing
    descent: Array = shape(4)  # [m/s] the fastest in this swing
    wary_for: float  # [m] of further travel


class Reflexes:
    """Changes the schedule and the swings for what the feet feel."""

    def __init__(self, model: FloatingBaseModel) -> None:
        self._model, self.memory = model, _Memory()

    def configure(self, parameters: ReflexParameters) -> None:
        """Take new parameters."""
        self.memory.stumble_force, self.memory.surprise = parameters.stumble_force, math.inf
        self.memory.reach = parameters.max_extension * self._model.robot.leg_length

    def reset(self) -> None:
        """Expect level ground."""
        self.memory.wary_for = 0.0

    def react(self, contact: ContactState, desired: DesiredState, s: Schedule, feet: Feet) -> bool:
        """Return whether the schedule changed."""
        model = self._model
        return _react(model.frames, contact, model.dynamics, desired, self.memory, s, feet)


@stage
def _react(
    frames: LegFrames,
    contact: ContactState,
    d: Dynamics,
    desired: DesiredState,
    memory: _Memory,
    s: Schedule,
    feet: Feet,
) -> bool:
    changed, speed = False, norm(desired.v_heading)
    for leg in range(4):
        force, doubt, path = vec(contact.force[leg]), vec(contact.doubt[leg]), feet.path[leg]
        if s.in_stance[leg]:
            memory.retries[leg], memory.descent[leg] = 0, 0.0
            s.reach_time[leg] = _time_to_full_stretch(frames, d, leg, memory.reach)
            continue
        step = level(vec(path[LANDING]) - path[LIFTOFF])
        against = (-dot(force, step) - abs(dot(doubt, step))) / max(norm(step), 1e-3)
        # A foot that has met the ground stops, and its own impact explains any doubt.
        memory.descent[leg] = max(memory.descent[leg], -d.foot_velocity[leg, 2])
        stopped = abs(d.foot_velocity[leg, 2]) < 0.4 * memory.descent[leg]
        felt = force[2] - (0.0 if stopped else abs(doubt[2])) > max(contact.threshold, against)
        lagging = dot(vec(feet.position[leg]) - d.foot_position[leg], step) > 0.0
        felt = felt and d.foot_position[leg, 2] < path[LANDING, 2] + memory.surprise
        if s.progress[leg] > _DESCENDING and felt:
            s.in_stance[leg], s.elapsed[leg], changed = 1, 0.0, True
            if d.foot_position[leg, 2] > path[LANDING, 2] + _LEDGE * desired.height:
                memory.wary_for = _WARY_TRAVEL * desired.height
        elif s.progress[leg] > _UNLOADED and against > memory.stumble_force and lagging:
            can_wait = speed * swing_time(s, leg) < _MAX_WAIT_TRAVEL * desired.height
            if can_wait and memory.retries[leg] < _MAX_RETRIES:
                _try_again(d, leg, s, feet)
                memory.retries[leg] += 1
                memory.descent[leg] = 0.0
                memory.wary_for, changed = _WARY_TRAVEL * desired.height, True
    memory.wary_for = max(memory.wary_for - s.dt * max(speed, 0.5 * desired.height), 0.0)
    feet.wary = (
        memory.wary_for > 0.0 and speed * swing_time(s, 0) < _MAX_WAIT_TRAVEL * desired.height
    )
    return changed


@kernel
def _time_to_full_stretch(frames: LegFrames, d: Dynamics, leg: int, reach: float) -> float:
    """Return the time [s] until the body's travel takes a hip `reach` away from its foot."""
    R = mat(d.rotation)
    r, v = R @ (vec(frames.pivot[leg, 1]) - frames.foot[leg]), level(R @ d.nu[3:6])
    a, b, c = dot(v, v), dot(r, v), dot(r, r) - reach * reach
    if a < _SLOW * reach:
        return NEVER
    return max((-b + math.sqrt(max(b * b - a * c, 0.0))) / a, 0.0)


@kernel
def _try_again(d: Dynamics, leg: int, s: Schedule, feet: Feet) -> None:
    """Start the swing anew from where the foot is, and hold the gait back for as long."""
    duration = 1.3 * swing_time(s, leg)
    wait = duration - s.remaining[leg]
    for each in range(4):
        s.phase[each] = (s.phase[each] - wait / (s.period[each] * s.stretch)) % 1.0
    s.elapsed[leg], s.remaining[leg] = 0.0, duration
    feet.path[leg, LIFTOFF], feet.high_step[leg] = vec(d.foot_position[leg]), 1
