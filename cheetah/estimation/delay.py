"""The round trip from a command to the reading that shows its effect.

A board gives τ = τ₀ − kp q − kd q̇, with τ₀, kp and kd of the command that has reached it. So each
of the last commands predicts the torque that acts now. The delay is the age of the one whose
prediction has been best: against the measured torque or, on a robot that has none, against the
torque that a swinging leg's motion needs.
"""

from cheetah.control.leg_controller import LegData
from cheetah.jit import Array, Integers, Record, Vec3, dot, kernel, shape, vec, vec3
from cheetah.math.rotations import clip
from cheetah.model.robot import Robot

MAX_DELAY = 0.062  # [s]
HISTORY = 320  # ticks: more than MAX_DELAY at the shortest controller_dt
_CANDIDATES = 32
# In units of the robot's time_scale:
_SMOOTHING_TIME = 0.04  # of a prediction's error, which takes the noise out of an acceleration
_MEMORY_TIME = 6.0
_LEAST_EVIDENCE = 0.3  # of a leg's swinging, before the first estimate
_CLEARLY_BEST = 0.75  # × the candidates' mean cost. At rest they are all alike


class DelayState(Record):
    """The last commands, in a ring, and how well each age of command has predicted the torque."""

    dt: float  # [s]
    stride: int  # [ticks] between candidates
    count: int  # of candidates
    size: int  # of the ring in use
    smoothing: float  # share of a new error
    forgetting: float  # share of the costs that a tick drops
    least_weight: float  # [ticks]
    worst_error: float  # [N²·m²] a larger one is a collision, and counts no more than this
    newest: int
    offset: Array = shape(HISTORY, 4, 3)  # [N·m] τ₀
    kp: Array = shape(HISTORY, 4, 3)  # [N·m/rad]
    kd: Array = shape(HISTORY, 4, 3)  # [N·m·s/rad]
    free: Integers = shape(HISTORY, 4)  # the command was for a foot in the air
    error: Array = shape(_CANDIDATES, 4, 3)  # [N·m] smoothed
    cost: Array = shape(_CANDIDATES)  # [N²·m²] summed over `weight` ticks
    weight: Array = shape(_CANDIDATES)
    known: bool
    delay: float  # [s]


def make_delay_state(robot: Robot, dt: float) -> DelayState:
    """Return the state of a robot whose delay is not known yet."""
    state = DelayState()
    state.dt = dt
    state.stride = max(round(MAX_DELAY / (_CANDIDATES - 1) / dt), 1)
    state.count = min(int(MAX_DELAY / (state.stride * dt) + 1e-6) + 1, _CANDIDATES)
    state.size = (state.count - 1) * state.stride + 2
    state.smoothing = dt / (dt + _SMOOTHING_TIME * robot.time_scale)
    state.forgetting = dt / (dt + _MEMORY_TIME * robot.time_scale)
    state.least_weight = _LEAST_EVIDENCE * robot.time_scale / dt
    state.worst_error = (robot.weight * robot.stand_height / 4) ** 2
    return state


@kernel
def remember_command(state: DelayState, legs: LegData, free: Integers) -> None:
    """Add the last tick's command to the ring."""
    state.newest = at = (state.newest + 1) % state.size
    for leg in range(4):
        kp = vec(legs.kp[leg])
        kd = vec(legs.kd[leg])
        state.offset[at, leg] = legs.tau[leg] + kp * legs.q[leg] + kd * legs.qd[leg]
        state.kp[at, leg] = kp
        state.kd[at, leg] = kd
        state.free[at, leg] = free[leg]


@kernel
def _slot(state: DelayState, age: int) -> int:
    at = state.newest - age
    return at + state.size if at < 0 else at


@kernel
def _torque(state: DelayState, at: int, leg: int, q: Vec3, qd: Vec3) -> Vec3:
    return state.offset[at, leg] - state.kp[at, leg] * q - state.kd[at, leg] * qd


@kernel
def acting_torque(state: DelayState, leg: int, q: Vec3, qd: Vec3) -> Vec3:
    """Return the mean torque [N·m] that a leg's boards asked for during the last tick."""
    age = int(state.delay / state.dt)
    older = state.delay / state.dt - age
    newer_torque = _torque(state, _slot(state, age), leg, q, qd)
    return newer_torque + older * (_torque(state, _slot(state, age + 1), leg, q, qd) - newer_torque)


@kernel
def acting_free(state: DelayState, leg: int) -> bool:
    """Return whether the command that a leg acts on is for a foot in the air."""
    return state.free[_slot(state, int(state.delay / state.dt) + 1), leg] != 0


@kernel
def compare_commands(
    state: DelayState, leg: int, q: Vec3, qd: Vec3, observed: Vec3, measured: bool
) -> None:
    """Score each candidate by the `observed` torque [N·m]. Unless `measured`, only in the air."""
    for k in range(state.count):
        at = _slot(state, k * state.stride)
        error = vec3(0.0, 0.0, 0.0)
        if measured or state.free[at, leg]:
            error = vec(state.error[k, leg])
            error = error + state.smoothing * (_torque(state, at, leg, q, qd) - observed - error)
            state.cost[k] += min(dot(error, error), state.worst_error)
            state.weight[k] += 1.0
        state.error[k, leg] = error


@kernel
def update_delay(state: DelayState) -> None:
    """Move `delay` to the lowest point of a parabola through the best three candidates."""
    best = 0
    total = 0.0
    enough = True
    for k in range(state.count):
        state.cost[k] *= 1.0 - state.forgetting
        state.weight[k] *= 1.0 - state.forgetting
        enough = enough and state.weight[k] > state.least_weight
        total += _mean_cost(state, k)
        if _mean_cost(state, k) < _mean_cost(state, best):
            best = k
    if not (enough and _mean_cost(state, best) < _CLEARLY_BEST * total / state.count):
        return
    shift = 0.0
    if 0 < best < state.count - 1:
        before = _mean_cost(state, best - 1)
        after = _mean_cost(state, best + 1)
        curvature = before - 2.0 * _mean_cost(state, best) + after
        shift = clip(0.5 * (before - after) / curvature, -0.5, 0.5) if curvature > 0.0 else 0.0
    state.delay += state.smoothing * ((best + shift) * state.stride * state.dt - state.delay)
    state.known = True


@kernel
def _mean_cost(state: DelayState, k: int) -> float:
    return state.cost[k] / max(state.weight[k], 1.0)
