"""The fastest command that the gait, the motors, their heat and the battery can hold.

Each foot's speed under the trunk must stay within an ellipse, whose size follows from the gait and
the motors. It shrinks with a load, a low battery or hot windings, and while the trunk is far from
its reference. A command beyond it is scaled down whole, so the robot keeps to the same path.
"""

import math
from collections.abc import Callable

import numpy as np

from cheetah.control.desired_state import DesiredState
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.mass import MassEstimate
from cheetah.estimation.motors import MotorState
from cheetah.gait.gaits import Gait
from cheetah.jit import Array, Record, Vec3, dot, kernel, shape, stage, vec, vec3
from cheetah.math.rotations import clip, rotation_z
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, parameter

# These were fitted to about three quarters of the speeds at which worn robots fall.
_FROUDE = 3.0  # × the robot's speed_scale, however fast its motors are
_HIP_SPEED = 0.52  # × its height × the hip's speed at half of its peak torque
_UNBALANCED = 0.8  # for a gait in which diagonal feet do not move together
_LONGEST_SWING = 0.95  # × its time_scale. The limit falls with the square of a longer one
_BACKWARD = 0.85  # × the limit forward
_SIDEWAYS = 0.5  # × the limit forward
_BACKWARD_UNLESS_TROTTING = 0.5
_SIDEWAYS_UNLESS_TROTTING = 0.125  # legs that swing aside together roll the trunk
_WARM = 0.5  # the heat at which it begins to slow
_HOT = 0.72  # and at which it stops
_TILTED = 0.25  # [rad] from the reference
_SUNK = 0.12  # of the height
_LEAST_STEADINESS = 0.25
# In units of the robot's time_scale:
_YIELDING_TIME = 6.0  # in which a struggling robot would give up the whole of its limit
_REGAINING_TIME = 120.0
_QUIET_TIME = 12.0  # without slowing, after which the operator is told again

_CAUSES = (
    "",
    "this gait cannot go faster on these motors",
    "the motors are hot",
    "the battery is low",
    "the robot is losing its balance",
)
_NONE, _GAIT, _HEAT, _BATTERY, _BALANCE = range(5)
_LOW_SUPPLY = 0.85


class SpeedLimitParameters(Parameters):
    """How near to its limits the robot may go."""

    speed_limit_factor: float = parameter(
        1.0, "Scales the speed above which a command is slowed. Above 1 it may fall", ge=0.1, le=2
    )


class SpeedLimit(Record):
    """Speeds are forward, of a foot under the trunk."""

    feet: Array = shape(4, 3)  # [m] in the stance
    world_frame_command: bool
    yielding: float  # share of `steadiness` lost in a tick
    regaining: float
    quiet_time: float  # [s]
    rated: float  # [m/s] of the gait that was asked for
    trotting: bool  # the gait's two diagonal pairs take turns
    steadiness: float  # from 1, down to _LEAST_STEADINESS
    speed: float  # [m/s] the limit now
    usage: float  # the reference's speed ÷ `speed`
    too_hot: bool  # even to step in place
    cause: int  # of which the operator was last told
    quiet_for: float  # [s]


def rated_speed(robot: Robot, gait: Gait, sweep: float) -> float:
    """Return a gait's limit [m/s] on the described robot. `sweep` [m] is its longest stance."""
    bodies = robot.bodies
    period = np.array(gait.period)
    duty = np.array(gait.duty)
    peak = np.minimum(bodies.peak_torque, bodies.torque_limit)
    half_torque = np.maximum(1 - 0.5 * peak / bodies.stall_torque, 0.5) * bodies.no_load_speed
    speed = _HIP_SPEED * robot.stand_height * half_torque[:, 1].min()
    speed = min(speed, _FROUDE * robot.speed_scale)
    if gait.touchdown[:2] != gait.touchdown[:1:-1] or np.ptp(period) or np.ptp(duty):
        speed *= _UNBALANCED
    swing = max(((1 - duty) * period).max() / (_LONGEST_SWING * robot.time_scale), 1.0)
    return float(min(speed / swing**2, sweep / (duty * period).max()))


class SpeedLimiter:
    """Scales `desired.command`, and says so once."""

    def __init__(
        self,
        robot: Robot,
        dt: float,
        motors: MotorState,
        load: MassEstimate,
        notify: Callable[[str], None],
    ) -> None:
        self.limit = SpeedLimit()
        self._motors = motors
        self._load = load
        self._notify = notify
        self.limit.feet = robot.stance_feet
        self.limit.yielding = dt / (_YIELDING_TIME * robot.time_scale)
        self.limit.regaining = dt / (_REGAINING_TIME * robot.time_scale)
        self.limit.quiet_time = _QUIET_TIME * robot.time_scale

    def reset(self) -> None:
        """Forget past trouble."""
        self.limit.steadiness = 1.0

    def update(self, estimate: StateEstimate, desired: DesiredState) -> None:
        """Advance by one tick."""
        if _limit_command(self._motors, self._load, estimate, self.limit, desired):
            speed = math.hypot(*desired.command[:2])
            self._notify(
                f"Slowing to {speed:.1f} m/s and {abs(desired.command[2]):.1f} rad/s: "
                f"{_CAUSES[self.limit.cause]}."
            )


@kernel
def _foot_speed(limit: SpeedLimit, v: Vec3, yaw_rate: float) -> float:
    """Return the speed forward [m/s] that is as hard as this motion is for the hardest foot."""
    square = 0.0 if limit.trotting else (v[1] / _SIDEWAYS_UNLESS_TROTTING) ** 2
    backward = _BACKWARD if limit.trotting else _BACKWARD_UNLESS_TROTTING
    for leg in range(4):
        forward = v[0] - yaw_rate * limit.feet[leg, 1]
        left = v[1] + yaw_rate * limit.feet[leg, 0]
        forward = max(forward, -forward / backward)
        square = max(square, forward**2 + (left / _SIDEWAYS) ** 2)
    return math.sqrt(square)


@kernel
def is_off_reference(estimate: StateEstimate, desired: DesiredState, factor: float) -> bool:
    """Return whether the trunk's tilt or height is `factor` times as wrong as it should ever be."""
    upright = dot(estimate.rotation[:, 2], desired.rotation[:, 2])
    sunk = desired.position[2] - estimate.position[2] > factor * _SUNK * desired.height
    return sunk or upright < math.cos(factor * _TILTED)


@stage
def _limit_command(
    motors: MotorState,
    load: MassEstimate,
    estimate: StateEstimate,
    limit: SpeedLimit,
    desired: DesiredState,
) -> bool:
    """Return whether the operator must be told."""
    able = limit.rated * motors.supply * math.sqrt(min(load.own_mass / load.mass, 1.0))
    moving = _foot_speed(limit, vec(desired.v_heading), desired.yaw_rate)
    steadiness = limit.steadiness + limit.regaining
    if is_off_reference(estimate, desired, 1.0) and moving > _LEAST_STEADINESS * able:
        steadiness = min(limit.steadiness, moving / able) - limit.yielding
    limit.steadiness = clip(steadiness, _LEAST_STEADINESS, 1.0)
    coolness = clip((_HOT - motors.heat) / (_HOT - _WARM), 0.0, 1.0)
    limit.too_hot = coolness == 0.0 or (limit.too_hot and coolness < 1.0)
    limit.speed = 0.0 if limit.too_hot else able * min(limit.steadiness, coolness)
    limit.usage = moving / able

    v = vec3(desired.command[0], desired.command[1], 0.0)
    v = rotation_z(-desired.yaw) @ v if limit.world_frame_command else v
    asked = _foot_speed(limit, v, desired.command[2])
    if asked <= limit.speed and not limit.too_hot:
        limit.quiet_for += desired.dt
        if limit.quiet_for > limit.quiet_time:
            limit.cause = _NONE
        return False
    if asked > 0.0:
        desired.command[:] = limit.speed / asked * vec(desired.command)
    told = limit.cause
    limit.quiet_for = 0.0
    if limit.too_hot or coolness < min(limit.steadiness, 1.0):
        limit.cause = _HEAT
    elif told == _NONE:
        low = motors.supply < _LOW_SUPPLY and asked < able / motors.supply
        limit.cause = _BALANCE if asked <= able else _BATTERY if low else _GAIT
    return limit.cause != told
