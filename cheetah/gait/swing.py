"""The path of a foot through the air."""

from cheetah.dynamics.equations import Dynamics
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import Schedule
from cheetah.jit import Record, Vec3, kernel, stage, vec, vec3
from cheetah.math.splines import smoothstep
from cheetah.parameters import Parameters, parameter

LIFTOFF, APEX, LANDING = 0, 1, 2


class SwingParameters(Parameters):
    """The swing's settings."""

    swing_height: float = parameter(
        lambda robot: round(0.2 * robot.stand_height, 2),
        "How high a foot lifts above the higher end of its step",
        "m",
        ge=0,
        le=2,
    )


class SwingShape(Record):
    """SwingParameters, for the kernel."""

    swing_height: float


@kernel
def swing_point(
    liftoff: Vec3, apex: float, landing: Vec3, progress: float, duration: float
) -> tuple[Vec3, Vec3, Vec3]:
    """Return position, velocity and acceleration: one blend across, and two through the apex."""
    b, db, ddb = smoothstep(progress)
    across = landing - liftoff
    p, v, a = liftoff + b * across, db / duration * across, ddb / duration**2 * across
    rising = progress < 0.5
    start, end = (liftoff[2], apex) if rising else (apex, landing[2])
    b, db, ddb = smoothstep(2.0 * progress - (0.0 if rising else 1.0))
    rise, half = end - start, duration / 2.0
    return (
        vec3(p[0], p[1], start + b * rise),
        vec3(v[0], v[1], db / half * rise),
        vec3(a[0], a[1], ddb / half**2 * rise),
    )


@stage
def plan_swings(shape: SwingShape, s: Schedule, d: Dynamics, feet: Feet) -> None:
    """Set where every foot should be now: on its swing, or where it stands."""
    for leg in range(4):
        path = feet.path[leg]
        if s.in_stance[leg]:
            here = vec(d.foot_position[leg])
            feet.foothold[leg] = feet.position[leg] = here
            path[LIFTOFF] = path[APEX] = path[LANDING] = here
            feet.velocity[leg] = feet.acceleration[leg] = vec3(0.0, 0.0, 0.0)
            continue
        liftoff, landing = vec(path[LIFTOFF]), vec(feet.foothold[leg])
        middle, apex = 0.5 * (liftoff + landing), max(liftoff[2], landing[2]) + shape.swing_height
        path[APEX], path[LANDING] = vec3(middle[0], middle[1], apex), landing
        duration = s.elapsed[leg] + s.remaining[leg]
        p, v, a = swing_point(liftoff, apex, landing, s.progress[leg], duration)
        feet.position[leg], feet.velocity[leg], feet.acceleration[leg] = p, v, a
