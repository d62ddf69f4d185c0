"""Which gait to run now, and how fast, given the one that was asked for."""

import contextlib
import math
from functools import partial
from pathlib import Path
from typing import Any, Self

import pydantic

from cheetah.control.desired_state import CommandParameters, DesiredState, level
from cheetah.estimation.estimate import StateEstimate
from cheetah.files.errors import choose, located
from cheetah.gait.gaits import AUTO, Gait, load_gaits
from cheetah.gait.scheduler import GaitScheduler, Schedule
from cheetah.gait.speed_limit import (
    SpeedLimit,
    SpeedLimiter,
    SpeedLimitParameters,
    is_off_reference,
    rated_speed,
)
from cheetah.jit import Record, kernel, stage
from cheetah.math.rotations import clip, norm
from cheetah.model.robot import Robot
from cheetah.parameters import parameter

_WHOLE_NUMBER = pydantic.TypeAdapter(int)
_NUMBERED_GAITS = {  # by cmpc_gait; any other number is a trot
    1: "bound",
    2: "pronk",
    3: "mixed_9_13",
    4: "stand",
    5: "flying_trot",
    6: "mixed_8_16",
    7: "mixed_8_16",
    8: "pace",
}
# Speeds in units of the height per time_scale, which is 1.7 m/s for the Mini Cheetah.
_SETTLED = 0.07
_PUSHED = 0.2
_THROWN = 1.0
_RUN_ABOVE = 1.4
_RUN_DOWN_TO = 1.2
_LEAST_STRETCH = 0.6  # of a gait's period
_CAUGHT = 0.5  # of _THROWN: the speed above the command at which a run ends
_LATERAL_ACCELERATION = 0.5  # of a trot's, in any other gait
_CHANGE_BELOW = 1.05  # × its limit: the speed at which a gait may begin
_FALLING = 1.8  # × the errors at which the robot slows: it trots until it has caught itself
_LONGEST_FLIGHT = 1.2  # × time_scale: the swing of a gait with less than one foot down
_TROTTING_TIME = 6.0  # × time_scale, after that
_SLOW, _FAST, _STAND, _RECOVERY, _TROT, _INTERIM = range(6)  # the gaits to choose from


class GaitParameters(SpeedLimitParameters, CommandParameters):
    """Which gait, and its period."""

    gait_file: Path | None = parameter(None, "A file of further gaits")
    gait: str = parameter("trot", "The gait; auto stands at rest, and picks one by speed")
    gait_period: float | None = parameter(
        None,
        "Time of one cycle; null for the gait's own, shortened at speed",
        "s",
        ge=0.1,
        le=5,
        within=lambda robot: (1.1 * robot.time_scale, 4.7 * robot.time_scale),
    )
    max_stance_sweep: float = parameter(
        lambda robot: round(0.95 * robot.leg_length, 2),
        "How far the body may travel over a standing foot before the period shortens",
        "m",
        gt=0,
        le=20,
        within=lambda robot: (0.5 * robot.leg_length, 1.5 * robot.leg_length),
    )
    cmpc_gait: int | None = parameter(
        None, "Sets gait by Cheetah-Software's number; add 10 for world_frame_command", ge=0, le=19
    )

    _gaits: dict[str, Gait] = pydantic.PrivateAttr(default_factory=dict)

    @property
    def gaits(self) -> dict[str, Gait]:
        """The standard gaits and those of gait_file, which was read when it was set."""
        return self._gaits

    @classmethod
    def implied_changes(cls, changes: Any) -> dict[str, Any]:
        with contextlib.suppress(pydantic.ValidationError):  # which the field itself explains
            number = _WHOLE_NUMBER.validate_python(changes.get("cmpc_gait"))
            gait = _NUMBERED_GAITS.get(number % 10, "trot")
            return {"gait": gait, "world_frame_command": number >= 10}
        return {"cmpc_gait": None} if "gait" in changes else {}

    def choices(self, robot: Robot) -> dict[str, list[str]]:
        return {"gait": [AUTO, *self._gaits]}

    @pydantic.model_validator(mode="after")
    def _check_gait(self, info: pydantic.ValidationInfo) -> Self:
        if info.context:
            with located("gait_file"):
                self._gaits = load_gaits(info.context, self.gait_file)
            with located("gait"):
                self.__dict__["gait"] = choose("gait", self.gait, [AUTO, *self._gaits])
        return self


class _SpeedState(Record):
    settled_speed: float  # [m/s] below this the robot may stand
    pushed_speed: float  # [m/s] above this it must step
    thrown_speed: float  # [m/s] above the command, at which it must run to catch itself
    trotting_time: float  # [s]
    # Of the gait that was asked for:
    auto: bool
    period: float  # [s]
    max_sweep: float  # [m]
    max_turn: float  # [m/s²] speed × yaw rate
    lateral_share: float  # as in DesiredState
    # Of the gait in force:
    standing: bool
    as_asked: bool
    running_speed: float  # [m/s] above which `auto` runs
    # Of the robot:
    thrown: bool
    trot_for: float  # [s] more, to catch itself
    calm_for: float  # [s] that it has been settled, and asked to stand


class GaitSelector:
    """A robot that is asked to stand steps until it has stopped, and again if it is pushed."""

    def __init__(self, robot: Robot, scheduler: GaitScheduler, limiter: SpeedLimiter) -> None:
        self.limiter = limiter
        self._robot = robot
        self._scheduler = scheduler
        self._state = _SpeedState()
        self._unit = robot.speed_scale
        self._state.trotting_time = _TROTTING_TIME * robot.time_scale
        self._state.settled_speed = _SETTLED * self._unit
        self._state.pushed_speed = _PUSHED * self._unit
        self._state.thrown_speed = _THROWN * self._unit
        self._request: tuple[Any, ...] = ()
        self._choose = partial(_choose_gait, limiter.limit, self._state, scheduler.schedule)
        self.active: Gait | None = None

    def configure(self, p: GaitParameters, own: Gait | None = None) -> None:
        """Take new parameters. `own` takes the place of any gait that they name, but a stand."""
        self._state.max_sweep = math.inf if p.gait_period else p.max_stance_sweep
        if self._request != (request := (p.gait_file, p.gait, p.gait_period, own)):
            self._request = request
            self._find_gaits(p, own)
        sweep = p.max_stance_sweep / (1.0 if p.gait_period else _LEAST_STRETCH)
        trotting = _is_trot(self._slow)
        self._state.lateral_share = 1.0 if trotting else _LATERAL_ACCELERATION
        self._state.max_turn = self._state.lateral_share * p.max_turn_acceleration
        limit = self.limiter.limit
        limit.rated = p.speed_limit_factor * rated_speed(self._robot, self._fast, sweep)
        limit.trotting = trotting
        limit.world_frame_command = p.world_frame_command

    def _find_gaits(self, p: GaitParameters, own: Gait | None) -> None:
        gaits = p.gaits
        auto = p.gait == AUTO
        self._trot = gaits["trot"]
        self._always_stands = not auto and gaits[p.gait].stands
        slow = own or gaits["trot" if auto or self._always_stands else p.gait]
        fast = gaits["flying_trot"] if auto and not own else slow
        self._stand = gaits["stand"]
        self._recovery = gaits["flying_trot"]
        self._slow, self._fast = (
            gait.scaled(p.gait_period / max(gait.period)) if p.gait_period else self._feasible(gait)
            for gait in (slow, fast)
        )
        self._state.auto = auto
        self._state.period = self._slow.period[0]
        self._set_active(self.active)

    def _feasible(self, gait: Gait) -> Gait:
        """Return the gait, but quicker if it is mostly flight and the body would drop too far."""
        swing = max((1 - duty) * time for duty, time in zip(gait.duty, gait.period, strict=True))
        longest = _LONGEST_FLIGHT * self._robot.time_scale
        return gait.scaled(longest / swing) if sum(gait.duty) < 1 and swing > longest else gait

    def reset(self) -> None:
        """Start from a settled stance."""
        self._set_active(None)
        self._state.calm_for = math.inf
        self._state.trot_for = 0.0
        self._scheduler.reset()
        self.limiter.reset()

    def update(self, estimate: StateEstimate, desired: DesiredState, halt: bool) -> None:
        """Choose the gait for this tick. While it is to stand, zero the command."""
        if halt := halt or self._always_stands:
            desired.command[:] = 0.0
        self.limiter.update(estimate, desired)
        gait = self._choices[self._choose(estimate, desired, halt)]
        if gait is not self.active:
            self._set_active(gait)
            self._scheduler.set_gait(gait)
            if gait is self._stand:  # or it would crawl the last centimetre against its friction
                desired.position[:2] = estimate.position[:2]

    def _set_active(self, gait: Gait | None) -> None:
        self.active = gait
        state = self._state
        state.standing = gait is self._stand
        state.as_asked = gait in (self._slow, self._fast)
        state.running_speed = (_RUN_DOWN_TO if gait is self._fast else _RUN_ABOVE) * self._unit
        interim = gait if gait and not state.standing else self._trot
        self._choices = self._slow, self._fast, self._stand, self._recovery, self._trot, interim


def _is_trot(gait: Gait) -> bool:
    """Return whether the two diagonal pairs take turns."""
    front_right, front_left, hind_right, hind_left = gait.touchdown
    return front_right == hind_left != front_left == hind_right


@stage
def _choose_gait(
    limit: SpeedLimit,
    state: _SpeedState,
    s: Schedule,
    estimate: StateEstimate,
    desired: DesiredState,
    halt: bool,
) -> int:
    """Stretch the period for the speed, and return which of the gaits to run."""
    desired.lateral_share = state.lateral_share
    _watch_motion(estimate, desired, halt or limit.too_hot, s.dt, state)
    speed = norm(desired.v_heading)
    longest_stance = 0.0
    for leg in range(4):
        longest_stance = max(longest_stance, s.duty[leg] * s.period[leg])
    s.stretch = clip(state.max_sweep / (longest_stance * speed + 1e-9), _LEAST_STRETCH, 1.0)

    if state.calm_for > state.period:
        return _STAND
    if state.thrown:
        return _RECOVERY
    if state.trot_for > 0.0:
        return _TROT
    too_fast = max(limit.usage, speed * abs(desired.path_rate) / state.max_turn) > _CHANGE_BELOW
    if too_fast and not state.as_asked:
        return _INTERIM  # until it has slowed
    return _FAST if state.auto and speed > state.running_speed else _SLOW


@kernel
def _watch_motion(
    estimate: StateEstimate, desired: DesiredState, halt: bool, dt: float, state: _SpeedState
) -> None:
    """Note whether the robot is falling, at rest, or thrown."""
    falling = is_off_reference(estimate, desired, _FALLING) and not state.standing
    state.trot_for = state.trotting_time if falling else state.trot_for - dt

    resting = halt or (state.auto and norm(desired.command) == 0.0)
    speed = max(norm(level(estimate.v_world)), norm(desired.v_heading))
    still = speed < (state.pushed_speed if state.standing else state.settled_speed)
    state.calm_for = state.calm_for + dt if resting and still and desired.yaw_rate == 0.0 else 0.0

    jump = norm(level(estimate.v_world) - level(desired.velocity))
    excess = norm(desired.v_heading) - norm(level(desired.command))
    state.thrown = jump > state.thrown_speed or (
        state.thrown and excess > _CAUGHT * state.thrown_speed
    )
