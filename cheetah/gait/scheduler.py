"""GaitScheduler: which feet are down now, and when that will change."""

from cheetah.gait.gaits import Gait
from cheetah.jit import Array, Integers, Record, kernel, shape, stage

NEVER = 1e6  # [s]
_EPSILON = 1e-9  # [s] so that rounding cannot move an event by a tick
_SHORTEST_SWING = 0.7  # of the gait's own: with less time than that, a foot waits for the next
_SHORTEST_STANCE = 0.4


class Schedule(Record):
    """The gait's clock, and each leg's place in it."""

    dt: float  # [s]
    period: float  # [s]
    duty: float
    touchdown: Array = shape(4)  # phase at which each foot lands
    phase: float  # from 0 to 1
    in_stance: Integers = shape(4)
    elapsed: Array = shape(4)  # [s] since the leg last landed or lifted
    remaining: Array = shape(4)  # [s] until it next does
    progress: Array = shape(4)  # through this stance or swing, from 0 to 1
    stance_phase: Array = shape(4)  # `progress` in stance, 0.5 while standing, 0 in swing


class GaitScheduler:
    """Steps the legs through a gait, which may change at any moment.

    A swing, once begun, keeps its duration. A stance ends when the gait next has room for a swing.
    """

    def __init__(self, dt: float) -> None:
        self.schedule = Schedule()
        self.schedule.dt = dt
        self.reset()

    def reset(self) -> None:
        """Stand on all four feet."""
        s = self.schedule
        s.period, s.duty, s.phase = 1.0, 1.0, 0.0
        s.in_stance[:], s.elapsed[:], s.remaining[:], s.stance_phase[:] = 1, NEVER, NEVER, 0.5

    def set_gait(self, gait: Gait) -> None:
        """Change to `gait`, at the point of its cycle that is most like what the legs are doing."""
        s = self.schedule
        same_pattern = s.duty == gait.duty and tuple(s.touchdown) == gait.touchdown
        s.period, s.duty, s.touchdown[:] = gait.period, gait.duty, gait.touchdown
        if not same_pattern:
            _join_cycle(s)

    def step(self) -> bool:
        """Advance by one tick. Return whether a foot landed or lifted."""
        return _step(self.schedule)


@kernel
def stance_time(s: Schedule) -> float:
    """Return the duration of a stance [s]."""
    return s.duty * s.period


@kernel
def swing_time(s: Schedule) -> float:
    """Return the duration of a swing [s]."""
    return (1.0 - s.duty) * s.period


@kernel
def _until_touchdown(s: Schedule, leg: int, phase: float) -> float:
    """Return the time [s] from `phase` to the gait's next touchdown of a leg."""
    return ((s.touchdown[leg] - phase - _EPSILON) % 1.0 + _EPSILON) * s.period


@kernel
def _next_liftoff(s: Schedule, leg: int, earliest: float) -> float:
    """Return the time [s] until a leg's first lift-off that is no sooner than `earliest`."""
    if s.duty >= 1.0:
        return NEVER
    landing = _until_touchdown(s, leg, s.phase)
    while landing - earliest < _SHORTEST_SWING * swing_time(s):
        landing += s.period
    return max(landing - swing_time(s), earliest)


@kernel
def stance_interval(s: Schedule, leg: int, index: int) -> tuple[float, float]:
    """Return the start and end of a leg's stance [s from now]: 0 is its current or coming one."""
    if s.in_stance[leg]:
        start, end = -s.elapsed[leg], s.remaining[leg]
    else:
        start = s.remaining[leg]
        end = _next_liftoff(s, leg, start + _SHORTEST_STANCE * stance_time(s))
    if index == 0:
        return start, end
    start = end + _until_touchdown(s, leg, s.phase + end / s.period) + (index - 1) * s.period
    return start, start + stance_time(s)


@stage
def _step(s: Schedule) -> bool:
    changed = False
    s.phase = (s.phase + s.dt / s.period) % 1.0
    for leg in range(4):
        s.elapsed[leg] += s.dt
        s.remaining[leg] -= s.dt
        if not s.in_stance[leg] and s.remaining[leg] < _EPSILON:
            s.in_stance[leg], s.elapsed[leg], changed = 1, 0.0, True
        if s.in_stance[leg]:
            earliest = max(_SHORTEST_STANCE * stance_time(s) - s.elapsed[leg], 0.0)
            s.remaining[leg] = _next_liftoff(s, leg, earliest)
            if s.remaining[leg] < _EPSILON:
                s.in_stance[leg], s.elapsed[leg], changed = 0, 0.0, True
                s.remaining[leg] = _until_touchdown(s, leg, s.phase)
        s.progress[leg] = s.elapsed[leg] / (s.elapsed[leg] + s.remaining[leg])
        s.stance_phase[leg] = _stance_phase(s, leg)
    return changed


@kernel
def _stance_phase(s: Schedule, leg: int) -> float:
    """Return progress through stance. A stance longer than the gait's own lingers at 0.5."""
    if not s.in_stance[leg]:
        return 0.0
    begun, left = s.elapsed[leg] / stance_time(s), s.remaining[leg] / stance_time(s)
    return min(begun, 0.5) if begun < left else max(1.0 - left, 0.5)


@stage
def _join_cycle(s: Schedule) -> None:
    """Choose the phase at which the feet that are in the air, or not, least disagree with it."""
    least = NEVER
    for candidate in range(100):
        phase, mismatch = candidate / 100, 0.0
        for leg in range(4):
            landing = _until_touchdown(s, leg, phase)
            if not s.in_stance[leg]:
                late = abs(landing - s.remaining[leg])
                mismatch += min(late, abs(s.period - late))
            elif landing < swing_time(s):
                mismatch += swing_time(s) - landing
            else:  # it should not wait long for its step
                mismatch += 0.01 * (landing - swing_time(s))
        if mismatch < least - _EPSILON:
            least, s.phase = mismatch, phase
