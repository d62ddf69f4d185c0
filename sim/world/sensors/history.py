"""What was true on the latest ticks, for sensors whose readings take time to arrive."""

from cheetah.jit import Array, Record, cross, kernel, shape, vec
from cheetah.math.linalg import copy
from cheetah.math.rotations import norm, rotation_from_quat
from cheetah.model.multibody import Multibody
from sim.physics.base import Truth
from sim.physics.motors import Motors

_MEMORY = 2304  # ticks: the longest imu_delay and latency, at the shortest controller_dt
ROUNDING = 1e-9  # [s]
# Where each quantity begins in a row. The velocity is the IMU's, in world axes.
TIME = 0
QUAT = 1
OMEGA = 5
VELOCITY = 8
Q = 11
QD = 23
CURRENT = 35
FOOT_FORCE = 47
_WIDTH = 51


class SensorHistory(Record):
    """A ring of rows, and one row that was recalled from it."""

    count: int
    then: Array = shape(_WIDTH)
    rows: Array = shape(_MEMORY, _WIDTH)


@kernel
def remember(
    bodies: Multibody, motors: Motors, truth: Truth, time: float, past: SensorHistory
) -> None:
    """Add this tick."""
    row = past.rows[past.count % _MEMORY]
    lever = cross(truth.omega_body, bodies.imu_position)
    past.count += 1
    row[TIME] = time
    row[OMEGA:] = vec(truth.omega_body)
    copy(truth.quat, row[QUAT:OMEGA])
    row[VELOCITY:] = truth.v_world + rotation_from_quat(truth.quat) @ lever
    for leg in range(4):
        row[Q + 3 * leg :] = vec(truth.q[leg])
        row[QD + 3 * leg :] = vec(truth.qd[leg])
        row[CURRENT + 3 * leg :] = vec(motors.current[leg])
        row[FOOT_FORCE + leg] = norm(vec(truth.foot_force[leg]))


@kernel
def tick_before(past: SensorHistory, time: float) -> int:
    """Return the latest tick at or before a time, or else the oldest."""
    tick = past.count - 1
    oldest = max(past.count - _MEMORY, 0)
    while tick > oldest and time_of(past, tick) > time + ROUNDING:
        tick -= 1
    return tick


@kernel
def time_of(past: SensorHistory, tick: int) -> float:
    """Return a tick's time [s]."""
    return past.rows[tick % _MEMORY, TIME]


@kernel
def recall(past: SensorHistory, time: float) -> None:
    """Fill `then` with the row of a time, interpolated between two ticks."""
    tick = tick_before(past, time)
    before = past.rows[tick % _MEMORY]
    after = past.rows[(tick + 1) % _MEMORY]
    if tick == past.count - 1 or time < before[TIME] + ROUNDING:
        copy(before, past.then)
        return
    share = (time - before[TIME]) / (after[TIME] - before[TIME])
    alike = 0.0
    for i in range(_WIDTH):
        past.then[i] = before[i] + share * (after[i] - before[i])
    for i in range(QUAT, OMEGA):
        alike += before[i] * after[i]
    if alike < 0.0:  # q and −q are one attitude
        for i in range(QUAT, OMEGA):
            past.then[i] = before[i] - share * (after[i] + before[i])
