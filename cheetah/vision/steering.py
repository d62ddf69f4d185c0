"""The operator's command, slowed for rough ground and turned aside by obstacles."""

import math

from cheetah.control.desired_state import DesiredState, level
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array, Mat3, Record, Vec3, dot, kernel, shape, stage, vec, vec3
from cheetah.math.rotations import clip, norm, rotation_z, shortened
from cheetah.parameters import Parameters, parameter
from cheetah.vision.grid import CELL, GroundMap, cell_at

_APPROACH = 2.0  # [1/s] speed toward an obstacle, for each metre of room that is left
_SLACK = 0.01  # [m/s] of approach that may be left over
_PASSES = 8
_MAX_CONSTRAINTS = 6
_LOOK = 16  # samples of the ground from each corner of the stance, along the way


class SteeringParameters(Parameters):
    """Speeds and distances while walking by a map."""

    vision_max_speed: float = parameter(
        0.8, "Top speed: a map shows only 0.75 m of the way", "m/s", gt=0, le=10, within=(0.05, 1.5)
    )
    vision_rough_speed: float = parameter(
        lambda robot: round(0.2 * robot.stand_height / robot.time_scale, 2),
        "Top speed near edges and gaps",
        "m/s",
        gt=0,
        le=10,
        times=(0.1, 3),
    )
    vision_obstacle_margin: float = parameter(
        0.15, "How far the feet's places stay from walls and cliffs", "m", ge=0, le=0.5
    )


class Steering(Record):
    """SteeringParameters, with the robot's outline."""

    max_speed: float  # [m/s]
    rough_speed: float  # [m/s]
    margin: float  # [m]
    world_frame_command: bool
    half_size: Array = shape(3)  # [m] of the stance; z is 0
    # Scratch, in the heading frame: each constraint is toward · command ≤ allowed.
    toward: Array = shape(_MAX_CONSTRAINTS, 3)
    allowed: Array = shape(_MAX_CONSTRAINTS)  # [m/s]
    boundary: Array = shape(_MAX_CONSTRAINTS)  # [m] from the trunk, along `toward`


@stage
def steer(m: GroundMap, estimate: StateEstimate, steering: Steering, desired: DesiredState) -> None:
    """Limit `desired.command`. What would bring the outline too near a barrier is taken out."""
    heading = rotation_z(estimate.rpy[2])
    here = level(estimate.position)
    half = vec(steering.half_size)
    frame = heading if steering.world_frame_command else rotation_z(0.0)
    v = level(desired.command) @ frame
    arm = norm(half)

    way = shortened(1e3 * v, 2.0 * CELL)
    limit = steering.max_speed
    for k in range(4 * _LOOK):
        corner = half * vec3(1 - 2 * (k % 2), 1 - k % 4 // 2 * 2, 0.0)
        i, j = cell_at(m, here + heading @ (corner + (k // 4 - 3) * way))
        if m.room[i, j] == 0.0:
            limit = min(limit, steering.rough_speed)
    # The third coordinate is the speed of a corner in the turn, so that all three are in m/s.
    u = shortened(v, limit) + vec3(0.0, 0.0, clip(arm * desired.command[2], -limit, limit))

    constraints = _add_constraints(m, here, heading, steering)
    for _ in range(_PASSES):
        worst = 0.0
        for k in range(constraints):
            excess = max(dot(u, steering.toward[k]) - steering.allowed[k], 0.0)
            u = u - excess * level(steering.toward[k])
            worst = max(worst, excess)
    if worst > _SLACK:  # no velocity meets them all
        u = vec3(0.0, 0.0, 0.0)
    v = frame @ shortened(level(u), limit)
    desired.command[:] = vec3(v[0], v[1], u[2] / arm)


@kernel
def _add_constraints(m: GroundMap, here: Vec3, heading: Mat3, steering: Steering) -> int:
    """Add a half-plane constraint for the nearest barrier that none excludes yet, and so on.

    Return their number. A whole wall is one constraint, so nothing slows a slide along it.
    """
    half = vec(steering.half_size)
    for count in range(_MAX_CONSTRAINTS):
        distance = math.inf
        nearest = half
        outline = half
        for k in range(m.barrier_count):
            p = (m.barriers[k] - here) @ heading
            excluded = False
            for each in range(count):
                excluded |= dot(p, steering.toward[each]) > steering.boundary[each]
            near = vec3(clip(p[0], -half[0], half[0]), clip(p[1], -half[1], half[1]), 0.0)
            if not excluded and norm(p - near) < distance:
                distance = norm(p - near)
                nearest = p
                outline = near
        if distance == math.inf:
            return count
        n = (nearest - outline) / distance if distance > 0.0 else nearest / (norm(nearest) + 1e-9)
        turning = (outline[0] * n[1] - outline[1] * n[0]) / norm(half)
        steering.toward[count] = vec3(n[0], n[1], turning)
        steering.boundary[count] = dot(nearest, n) - 2.0 * CELL
        # Within the margin it comes no nearer, and within half of it, it backs away.
        room = max(distance - steering.margin, min(distance - 0.5 * steering.margin, 0.0))
        steering.allowed[count] = _APPROACH * room
    return _MAX_CONSTRAINTS
