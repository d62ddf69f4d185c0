"""Footholds away from edges and gaps, and swings that clear what lies between."""

from cheetah.control.desired_state import level
from cheetah.estimation.estimate import StateEstimate
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import Schedule
from cheetah.gait.swing import (
    APEX,
    EARLY_ARRIVAL,
    LANDING,
    LATE_DESCENT,
    LATE_START,
    LIFTOFF,
    blend,
)
from cheetah.jit import (
    Array,
    Integers,
    Record,
    Vec3,
    dot,
    from_rows,
    kernel,
    mat,
    shape,
    stage,
    vec,
    vec3,
)
from cheetah.math.rotations import clip, norm, rotation_z
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, parameter
from cheetah.vision.grid import CELL, MIDDLE, SIDE, GroundMap, cell_at, height_at

# Costs, against 1 for each m² that a foothold is moved ahead or back.
_SIDEWAYS = 1.0  # more, for each m² to the side
_TIPPING = 2.0  # for each m² that it and its partner together shift the line of support
_CRAMPED = 12.0  # for each m² of room that it lacks
_COLLISION_COST = 4.0  # for each m² by which the shank would be in the ground
_SWERVING = 3.0  # for each m² from the last choice, at mid-swing; none at first, and ever more
_UNFIT = 1e3
_SAMPLES = 16  # of the ground under a swing
_LOW_EDGE = 0.5  # of the clearance: a lower edge needs no change of timing
_EARLY = 0.15  # of a swing, by which a climb arrives and a drop rises sooner
_LAST_CHANGE = 1.01  # progress at which a change of foothold would cost without bound


class FootstepParameters(Parameters):
    """How far a map may change a step."""

    vision_search_radius: float = parameter(
        lambda robot: round(0.37 * robot.leg_length, 2),
        "How far a foothold may be moved to better ground",
        "m",
        ge=0,
        le=0.5,
        within=lambda robot: (0, 0.5 * robot.leg_length),
    )


class Footsteps(Record):
    """The planner's settings, and its memory of each swing."""

    search_radius: float  # [m]
    margin: float  # [m] of room that is enough
    max_rise: float  # [m]
    clearance: float  # [m] above the highest ground under a swing
    knee: Array = shape(4, 3)  # [m] from the sole in a stance, heading frame
    chosen: Array = shape(4, 3)  # [m] world
    move: Array = shape(4, 3)  # [m] to there, from the foothold of blind walking
    has_chosen: Integers = shape(4)
    climb: Array = shape(4)  # from 0 to 1: how much it must rise before it goes across
    drop: Array = shape(4)  # and be across before it comes down


def make_footsteps(robot: Robot) -> Footsteps:
    """Return a planner's record, with the robot's shanks."""
    steps = Footsteps()
    frames = robot.frames(robot.stand_pose)
    steps.knee = frames.pivot[:, 2] - frames.foot
    steps.knee[:, 2] += robot.bodies.foot_radius
    return steps


@stage
def choose_footholds(
    m: GroundMap, s: Schedule, estimate: StateEstimate, steps: Footsteps, feet: Feet
) -> None:
    """Move each swinging foot's foothold to the cheapest place around it.

    Each cell offers its point nearest the foothold, so one that is good stays exactly where it is.
    """
    heading = rotation_z(estimate.rpy[2])
    axes = mat(m.axes)
    radius = int(steps.search_radius / CELL)
    for leg in range(4):
        if s.in_stance[leg]:
            steps.has_chosen[leg] = 0
            continue
        wanted = level(feet.foothold[leg])
        knee = heading @ steps.knee[leg]
        local = (wanted - m.center) @ axes
        progress = s.progress[leg]
        swerving = steps.has_chosen[leg] * _SWERVING * (progress / (_LAST_CHANGE - progress)) ** 2
        stood = feet.path[leg, LIFTOFF, 2] - feet.nominal[leg, 2]
        partner = 3 - leg  # diagonally opposite; it counts while both swing
        line = level(heading @ (vec(feet.nominal[partner]) - feet.nominal[leg]))
        across = steps.has_chosen[partner] / norm(line) * vec3(-line[1], line[0], 0.0)
        row, column = cell_at(m, wanted)
        least = _UNFIT
        best = vec(feet.foothold[leg])
        for i in range(max(row - radius, 0), min(row + radius + 1, SIDE)):
            for j in range(max(column - radius, 0), min(column + radius + 1, SIDE)):
                z = m.height[i, j] + m.lift
                if m.room[i, j] == 0.0 or abs(z - stood) > steps.max_rise:
                    continue
                move = axes @ vec3(_way_into(i, local[0]), _way_into(j, local[1]), 0.0)
                swerve = max(norm(level(wanted + move - steps.chosen[leg])) - CELL, 0.0)
                cost = dot(move, move) + _SIDEWAYS * (move @ heading)[1] ** 2
                cost += _TIPPING * dot(across, move + steps.move[partner]) ** 2
                cost += _CRAMPED * (steps.margin - m.room[i, j]) ** 2 + swerving * swerve**2
                if cost < least:
                    sole = wanted + move + vec3(0.0, 0.0, z)
                    cost += _COLLISION_COST * _shank_penetration(m, sole, knee) ** 2
                    if cost < least:
                        least = cost
                        best = sole + vec3(0.0, 0.0, feet.nominal[leg, 2])
        feet.foothold[leg] = steps.chosen[leg] = best
        steps.move[leg] = level(best) - wanted
        steps.has_chosen[leg] = 1


@kernel
def _way_into(index: int, offset: float) -> float:
    """Return the shortest move [m] along one axis of the grid into a row of cells."""
    middle = (index - MIDDLE) * CELL - offset
    return clip(0.0, middle - 0.5 * CELL, middle + 0.5 * CELL)


@kernel
def _shank_penetration(m: GroundMap, sole: Vec3, knee: Vec3) -> float:
    """Return how deep [m] a shank would be in the ground, such as the stair just left above."""
    depth = 0.0
    for k in range(2, 9):
        point = sole + k / 8 * knee
        depth = max(depth, height_at(m, point) - point[2])
    return depth


@stage
def clear_ground(m: GroundMap, s: Schedule, steps: Footsteps, feet: Feet) -> None:
    """Raise each swing over the highest ground under it, and time it to go around edges."""
    for leg in range(4):
        if s.in_stance[leg] or s.duty[leg] == 0.0:
            steps.climb[leg] = 0.0
            steps.drop[leg] = 0.0
            continue
        path = feet.path[leg]
        start = vec(path[LIFTOFF])
        end = vec(path[LANDING])
        low = min(start[2], end[2])
        crest = max(start[2], end[2])
        for k in range(1, _SAMPLES):
            top = height_at(m, start + k / _SAMPLES * (end - start)) + feet.nominal[leg, 2]
            crest = max(crest, min(top, low + steps.max_rise))
        path[APEX, 2] = max(path[APEX, 2], crest + steps.clearance)
        if s.progress[leg] < LATE_START:  # later, a change of timing would be a jolt
            steps.climb[leg] = clip((crest - start[2]) / steps.clearance - _LOW_EDGE, 0.0, 1.0)
            steps.drop[leg] = clip((crest - end[2]) / steps.clearance - _LOW_EDGE, 0.0, 1.0)
        climb = max(steps.climb[leg], feet.high_step[leg])
        drop = steps.drop[leg]
        progress = s.progress[leg]
        duration = s.elapsed[leg] + s.remaining[leg]
        across = blend(
            progress, LATE_START * climb, 1.0 - max(_EARLY * climb, EARLY_ARRIVAL * drop), duration
        )
        up = blend(progress, 0.0, 0.5 - _EARLY * drop * (1.0 - climb), duration)
        down = blend(progress, 0.5 + LATE_DESCENT * climb, 1.0, duration)
        z = (path[APEX, 2] - start[2]) * up + (end[2] - path[APEX, 2]) * down
        motion = from_rows((end[0] - start[0]) * across, (end[1] - start[1]) * across, z).T
        feet.position[leg] = start + motion[0]
        feet.velocity[leg] = motion[1]
        feet.acceleration[leg] = motion[2]
