"""The path of a foot through the air."""

from cheetah.dynamics.equations import Dynamics
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import Schedule
from cheetah.jit import Array, Mat3, Record, Vec3, dot, from_rows, kernel, stage, vec, vec3
from cheetah.math.rotations import norm
from cheetah.math.splines import smoothstep
from cheetah.model.kinematics import LegFrames
from cheetah.parameters import Parameters, parameter

LIFTOFF = 0
APEX = 1
LANDING = 2
_HIP_ROOM = 0.42  # of the thigh's length
# What a high step changes, in parts of its duration.
LATE_START = 0.3
EARLY_ARRIVAL = 0.2
_EARLY_APEX = 0.05
LATE_DESCENT = 0.1


class SwingParameters(Parameters):
    """The swing's settings."""

    swing_height: float = parameter(
        lambda robot: round(0.2 * robot.stand_height, 2),
        "How high a foot lifts above the higher end of its step",
        "m",
        ge=0,
        le=2,
        within=lambda robot: (0, 0.45 * robot.stand_height),
    )
    high_step_height: float = parameter(
        lambda robot: round(0.6 * robot.stand_height, 2),
        "How high a foot lifts after a stumble",
        "m",
        ge=0,
        le=5,
        within=lambda robot: (0, 0.7 * robot.stand_height),
    )
    swing_arrival: float = parameter(
        0.9, "Progress of a swing by which the foot is over its foothold", ge=0.7, le=1
    )
    touchdown_depth: float = parameter(
        lambda robot: round(0.01 * robot.stand_height, 3),
        "How far below the ground a swing aims",
        "m",
        ge=0,
        le=1,
        within=lambda robot: (0, 0.07 * robot.stand_height),
    )


class SwingShape(Record):
    """SwingParameters, for the kernel."""

    swing_height: float
    high_step_height: float
    swing_arrival: float
    touchdown_depth: float


@kernel
def blend(progress: float, begin: float, end: float, duration: float) -> Vec3:
    """Return a blend from 0 to 1 over a part of the swing, with its two time derivatives."""
    b, db, ddb = smoothstep((progress - begin) / (end - begin))
    span = (end - begin) * duration
    return vec3(b, db / span, ddb / span**2)


@kernel
def swing_point(
    path: Array, squareness: float, arrival: float, progress: float, duration: float
) -> Mat3:
    """Return position, velocity and acceleration, as rows.

    One blend goes across, one up to the apex and one down from it. With squareness above 0, the
    foot rises before it goes across, and is across before it is down.
    """
    step = vec(path[LANDING]) - path[LIFTOFF]
    across = blend(
        progress, LATE_START * squareness, min(1.0 - EARLY_ARRIVAL * squareness, arrival), duration
    )
    up = blend(progress, 0.0, 0.5 - _EARLY_APEX * squareness, duration)
    down = blend(progress, 0.5 + LATE_DESCENT * squareness, 1.0, duration)
    z = (path[APEX, 2] - path[LIFTOFF, 2]) * up + (path[LANDING, 2] - path[APEX, 2]) * down
    motion = from_rows(step[0] * across, step[1] * across, z).T
    return from_rows(path[LIFTOFF] + motion[0], motion[1], motion[2])


@stage
def plan_swings(shape: SwingShape, s: Schedule, frames: LegFrames, d: Dynamics, feet: Feet) -> None:
    """Set where every foot should be now: on its swing, or where it stands."""
    for leg in range(4):
        path = feet.path[leg]
        if s.in_stance[leg]:
            here = vec(d.foot_position[leg])
            feet.foothold[leg] = feet.position[leg] = here
            path[LIFTOFF] = path[APEX] = path[LANDING] = here
            feet.velocity[leg] = feet.acceleration[leg] = vec3(0.0, 0.0, 0.0)
            feet.high_step[leg] = feet.high_stepping
            continue
        path[LANDING] = feet.foothold[leg] - vec3(0.0, 0.0, shape.touchdown_depth)
        path[APEX] = 0.5 * (vec(path[LIFTOFF]) + path[LANDING])
        higher_end = max(path[LIFTOFF, 2], feet.foothold[leg, 2])
        apex = higher_end + shape.swing_height
        if feet.high_step[leg]:
            apex = max(apex, path[LIFTOFF, 2] + shape.high_step_height)
        # A foot drawn up to its hip could go on, over the top.
        hip = d.position[2] + dot(d.rotation[2], frames.pivot[leg, 1])
        highest = hip - _HIP_ROOM * norm(vec(frames.pivot[leg, 2]) - frames.pivot[leg, 1])
        path[APEX, 2] = max(min(apex, highest), path[LIFTOFF, 2])
        duration = s.elapsed[leg] + s.remaining[leg]
        motion = swing_point(
            path, float(feet.high_step[leg]), shape.swing_arrival, s.progress[leg], duration
        )
        if s.duty[leg] == 0.0 and s.progress[leg] >= 0.5:  # a held foot rides along
            place = feet.foothold[leg] + vec3(0.0, 0.0, shape.swing_height)
            motion = from_rows(place, d.rotation @ vec(d.nu[3:]), vec3(0.0, 0.0, 0.0))
        feet.position[leg] = motion[0]
        feet.velocity[leg] = motion[1]
        feet.acceleration[leg] = motion[2]
