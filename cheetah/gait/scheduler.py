"""GaitScheduler: which feet are down now, and when that will change."""

from cheetah.gait.gaits import Gait
from cheetah.jit import Array, Integers, Record, kernel, shape, stage

__all__ = ["GaitScheduler"]

NEVER = 1e6  # [s]
_EPSILON = 1e-9  # so that rounding cannot move an event by a tick
_SHORTEST_SWING = 0.7  # of the gait's own: with less time than that, a foot waits for the next
_LONGEST_SWING = 1.3  # of the gait's own, for a foot that had to lift early
_SHORTEST_STANCE = 0.4
_PUSH_OFF = 0.8  # of a stance, which the body needs before it leaves the ground
_STANCE_MISMATCH = 0.2  # what a stance of the wrong length costs, against a swing
_JOIN_POINTS = 100  # of a cycle, at which a new gait may be joined


class Schedule(Record):
    """The gait, and each leg's place in it."""

    dt: float  # [s]
    period: Array = shape(4)  # [s] the gait's own
    stretch: float  # the period in force ÷ the gait's own
    duty: Array = shape(4)
    touchdown: Array = shape(4)
    phase: Array = shape(4)  # from 0 to 1; the gait lands the foot at 0
    in_stance: Integers = shape(4)
    elapsed: Array = shape(4)  # [s] since the leg last landed or lifted
    remaining: Array = shape(4)  # [s] until it next does
    reach_time: Array = shape(4)  # [s] until a standing leg runs out of length
    progress: Array = shape(4)  # through this stance or swing, from 0 to 1
    stance_phase: Array = shape(4)  # `progress` in stance, 0.5 while standing, 0 in swing


class GaitScheduler:
    """Steps the legs through a gait, which may change at any moment.

    A swing, once begun, keeps its duration. A stance ends when the gait next has room for a swing.

    Args:
        dt: The time between ticks [s].

    Attributes:
        schedule: Each leg's timing. `schedule.in_stance` (4,) says which feet are down.
    """

    def __init__(self, dt: float) -> None:
        self.schedule = Schedule()
        self.schedule.dt = dt
        self.reset()

    def reset(self) -> None:
        """Stand on all four feet."""
        s = self.schedule
        s.reach_time[:] = NEVER
        s.period[:] = 1.0
        s.stretch = 1.0
        s.duty[:] = 1.0
        s.phase[:] = 0.0
        s.in_stance[:] = 1
        s.elapsed[:] = NEVER
        s.remaining[:] = NEVER
        s.stance_phase[:] = 0.5

    def set_gait(self, gait: Gait) -> None:
        """Change to `gait`, at the point of its cycle that is most like what the legs are doing."""
        s = self.schedule
        s.period[:] = gait.period
        s.duty[:] = gait.duty
        s.touchdown[:] = gait.touchdown
        _join_cycle(s)

    def step(self) -> bool:
        """Advance by one tick. Return whether a foot landed or lifted."""
        return step_schedule(self.schedule)


@kernel
def stance_time(s: Schedule, leg: int) -> float:
    """Return the duration of a stance [s]."""
    return s.duty[leg] * s.period[leg] * s.stretch


@kernel
def swing_time(s: Schedule, leg: int) -> float:
    """Return the duration of a swing [s]."""
    return (1.0 - s.duty[leg]) * s.period[leg] * s.stretch


@kernel
def _until_touchdown(s: Schedule, leg: int, after: float) -> float:
    """Return the time [s] from now to the gait's first touchdown of a leg later than `after`."""
    period = s.period[leg] * s.stretch
    return after + ((-s.phase[leg] - after / period - _EPSILON) % 1.0 + _EPSILON) * period


@kernel
def _next_liftoff(s: Schedule, leg: int, earliest: float) -> float:
    """Return the time [s] until a leg's first lift-off that is no sooner than `earliest`."""
    if s.duty[leg] >= 1.0:
        return NEVER
    landing = _until_touchdown(s, leg, earliest + _SHORTEST_SWING * swing_time(s, leg))
    return max(landing - swing_time(s, leg), earliest)


@kernel
def stance_interval(s: Schedule, leg: int, index: int) -> tuple[float, float]:
    """Return the start and end of a leg's stance [s from now]: 0 is its current or coming one."""
    if s.in_stance[leg]:
        start = -s.elapsed[leg]
        end = s.remaining[leg]
    else:
        start = s.remaining[leg]
        end = _next_liftoff(s, leg, start + _SHORTEST_STANCE * stance_time(s, leg))
    if s.duty[leg] == 0.0 and (index > 0 or not s.in_stance[leg]):
        return NEVER, NEVER
    if index == 0:
        return start, end
    start = _until_touchdown(s, leg, end) + (index - 1) * s.period[leg] * s.stretch
    return start, start + stance_time(s, leg)


@stage
def step_schedule(s: Schedule) -> bool:
    """Advance by one tick. Return whether a foot landed or lifted."""
    changed = False
    for leg in range(4):
        s.phase[leg] = (s.phase[leg] + s.dt / (s.period[leg] * s.stretch)) % 1.0
        s.elapsed[leg] += s.dt
        s.remaining[leg] -= s.dt
        if s.duty[leg] == 0.0 and not s.in_stance[leg] and s.remaining[leg] <= s.elapsed[leg]:
            s.elapsed[leg] = s.remaining[leg] = 0.5 * swing_time(s, leg)  # held at its apex
        if not s.in_stance[leg] and s.remaining[leg] < _EPSILON:
            s.in_stance[leg] = 1
            s.elapsed[leg] = 0.0
            changed = True
        if s.in_stance[leg]:
            earliest = max(_SHORTEST_STANCE * stance_time(s, leg) - s.elapsed[leg], 0.0)
            s.remaining[leg] = _next_liftoff(s, leg, earliest)
            if s.duty[leg] < 1.0:
                s.remaining[leg] = min(s.remaining[leg], max(s.reach_time[leg], earliest))
            if s.remaining[leg] < _EPSILON:
                s.in_stance[leg] = 0
                s.elapsed[leg] = 0.0
                s.reach_time[leg] = NEVER
                changed = True
                landing = _until_touchdown(s, leg, _SHORTEST_SWING * swing_time(s, leg))
                s.remaining[leg] = min(landing, _LONGEST_SWING * swing_time(s, leg))
        s.progress[leg] = s.elapsed[leg] / (s.elapsed[leg] + s.remaining[leg])
        s.stance_phase[leg] = _stance_phase(s, leg)
    return changed


@kernel
def _stance_phase(s: Schedule, leg: int) -> float:
    """Return progress through stance. A stance longer than the gait's own lingers at 0.5."""
    if not s.in_stance[leg]:
        return 0.0
    stance = max(stance_time(s, leg), s.dt)
    begun = (s.elapsed[leg] + s.dt) / stance
    left = s.remaining[leg] / stance
    return min(begun, 0.5) if begun < left else max(1.0 - left, 0.5)


@kernel
def _set_clock(s: Schedule, time: float) -> None:
    for leg in range(4):
        s.phase[leg] = (time / s.period[leg] - s.touchdown[leg]) % 1.0


@stage
def _join_cycle(s: Schedule) -> None:
    """Set the clock to where the gait least disagrees with the feet that are, or are not, down."""
    least = NEVER
    best = 0.0
    cycle = max(s.period[0], s.period[1], s.period[2], s.period[3])
    flies = s.duty[0] + s.duty[1] + s.duty[2] + s.duty[3] < 2.0
    push_off = _PUSH_OFF if flies else 0.0
    for candidate in range(_JOIN_POINTS):
        _set_clock(s, cycle * candidate / _JOIN_POINTS)
        mismatch = 0.0
        for leg in range(4):
            landing = _until_touchdown(s, leg, 0.0)
            swing = swing_time(s, leg)
            if not s.in_stance[leg]:
                late = abs(landing - s.remaining[leg])
                mismatch += min(late, abs(s.period[leg] * s.stretch - late))
            elif landing < swing:
                mismatch += swing - landing
            else:  # its stance should be neither longer nor shorter than the gait's
                left = max(stance_time(s, leg) - s.elapsed[leg], push_off * stance_time(s, leg))
                mismatch += _STANCE_MISMATCH * abs(landing - swing - left)
        if mismatch < least - _EPSILON:
            least = mismatch
            best = cycle * candidate / _JOIN_POINTS
    _set_clock(s, best)
