"""Where the feet should land: Raibert's rule, along the arc that the body is following."""

import math

from cheetah.control.desired_state import DesiredState, level, travel
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.ground import Ground, ground_height
from cheetah.gait.scheduler import Schedule, stance_time
from cheetah.jit import Array, Integers, Record, Vec3, cross, kernel, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import rotation_z, shortened
from cheetah.parameters import Parameters, parameter

_FADING_TIME = 1.15  # of a velocity error, ÷ √(height / g)


class FootholdParameters(Parameters):
    """The foothold rule's settings."""

    foothold_velocity_gain: float = parameter(
        lambda robot: round(0.2 * robot.time_scale, 3),
        "How far a foot steps toward a velocity error",
        "s",
        ge=0,
        le=1,
        within=lambda robot: (0, 1.8 * robot.time_scale),
    )
    foothold_lean: float = parameter(
        0.5,
        "How much of the lean that a change of speed needs the feet provide",
        ge=0,
        le=2,
        within=(0, 1),
    )
    max_step: float = parameter(
        lambda robot: round(0.6 * robot.leg_length, 2),
        "How far from its place in a stance a foot may land",
        "m",
        gt=0,
        le=10,
        within=lambda robot: (0.2 * robot.leg_length, 0.75 * robot.leg_length),
    )


class FootholdRule(Record):
    """FootholdParameters, for the kernel."""

    foothold_velocity_gain: float
    foothold_lean: float
    max_step: float


class Feet(Record):
    """The plan for each foot, in the world frame."""

    nominal: Array = shape(4, 3)  # [m] its place in a stance, heading frame; z is its radius
    foothold: Array = shape(4, 3)  # [m] where it stands, or will land
    path: Array = shape(4, 3, 3)  # [m] lift-off, apex and landing of its swing
    position: Array = shape(4, 3)  # [m] where it should be now
    velocity: Array = shape(4, 3)  # [m/s]
    acceleration: Array = shape(4, 3)  # [m/s²]
    high_stepping: bool  # swings that begin now are high steps
    high_step: Integers = shape(4)


@kernel
def predicted_position(estimate: StateEstimate, desired: DesiredState, t: float) -> Vec3:
    """Return where the trunk will be in t seconds, as its velocity error fades."""
    error = level(vec(estimate.v_world) - desired.velocity)
    fading = _FADING_TIME * math.sqrt(abs(desired.height) / GRAVITY) + desired.dt
    return estimate.position + travel(desired, t) + error * (t / (1.0 + t / fading))


@kernel
def foothold(
    rule: FootholdRule,
    s: Schedule,
    estimate: StateEstimate,
    desired: DesiredState,
    ground: Ground,
    feet: Feet,
    leg: int,
    landing: float,
) -> Vec3:
    """Return the foothold [m] for a stance that begins in `landing` seconds.

    At mid-stance the foot is at its nominal place. It is shifted toward a velocity error, and away
    from the acceleration, so that the force which gives that points at the hip.
    """
    nominal = vec(feet.nominal[leg])
    middle = landing + 0.5 * stance_time(s, leg)
    trunk = predicted_position(estimate, desired, landing)
    sweep = predicted_position(estimate, desired, middle) - trunk
    error = vec(estimate.v_world) - desired.velocity
    turn = rotation_z(desired.yaw_rate * middle)
    turning = cross(vec3(0.0, 0.0, desired.path_rate), desired.velocity)
    acceleration = turning + rule.foothold_lean * (desired.acceleration - turning)
    lean = desired.height / GRAVITY * (turn @ acceleration)
    step = shortened(level(sweep + rule.foothold_velocity_gain * error - lean), rule.max_step)
    place = trunk + turn @ (rotation_z(estimate.rpy[2]) @ nominal) + step
    return vec3(place[0], place[1], ground_height(ground, place) + nominal[2])


@stage
def plan_footholds(
    rule: FootholdRule,
    s: Schedule,
    estimate: StateEstimate,
    desired: DesiredState,
    ground: Ground,
    feet: Feet,
) -> None:
    """Set the foothold of every swinging foot."""
    for leg in range(4):
        if not s.in_stance[leg]:
            landing = s.remaining[leg] if s.duty[leg] > 0.0 else 0.0
            feet.foothold[leg] = foothold(rule, s, estimate, desired, ground, feet, leg, landing)
