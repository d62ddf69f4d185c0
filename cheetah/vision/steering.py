"""The operator's command, slowed for rough ground and turned aside by obstacles."""

from cheetah.control.desired_state import DesiredState, level
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array, Record, dot, shape, stage, vec, vec3
from cheetah.math.rotations import clip, norm, rotation_z, shortened
from cheetah.parameters import Parameters, parameter
from cheetah.vision.grid import CELL, GroundMap, cell_at

_APPROACH = 2.0  # [1/s] speed toward an obstacle, for each metre of room that is left
_RETREAT = 0.1  # [m/s] from one that is too near
_PASSES = 6
_LOOK = 16  # samples of the ground from each corner of the stance, along the way


class SteeringParameters(Parameters):
    """Speeds and distances while walking by a map."""

    vision_max_speed: float = parameter(
        0.8, "Top speed: a map shows only 0.75 m of the way", "m/s", gt=0, le=10
    )
    vision_rough_speed: float = parameter(
        lambda robot: round(0.2 * robot.stand_height / robot.time_scale, 2),
        "Top speed near edges and gaps",
        "m/s",
        gt=0,
        le=10,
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


@stage
def steer(m: GroundMap, estimate: StateEstimate, steering: Steering, desired: DesiredState) -> None:
    """Limit `desired.command`. What would bring the outline too near a barrier is taken out."""
    heading, here = rotation_z(estimate.rpy[2]), level(estimate.position)
    half = vec(steering.half_size)
    frame = heading if steering.world_frame_command else rotation_z(0.0)
    v, arm = level(desired.command) @ frame, norm(half)

    way, limit = shortened(1e3 * v, 2.0 * CELL), steering.max_speed
    for k in range(4 * _LOOK):
        corner = half * vec3(1 - 2 * (k % 2), 1 - k % 4 // 2 * 2, 0.0)
        i, j = cell_at(m, here + heading @ (corner + (k // 4 - 3) * way))
        if m.room[i, j] == 0.0:
            limit = min(limit, steering.rough_speed)
    # The third coordinate is the speed of a corner in the turn, so that all three are in m/s.
    u = shortened(v, limit) + vec3(0.0, 0.0, clip(arm * desired.command[2], -limit, limit))

    for _ in range(_PASSES):
        worst, remedy = 0.0, vec3(0.0, 0.0, 0.0)
        for k in range(m.barrier_count):
            p = (m.barriers[k] - here) @ heading
            near = vec3(clip(p[0], -half[0], half[0]), clip(p[1], -half[1], half[1]), 0.0)
            distance = norm(p - near)
            n = (p - near) / distance if distance > 0.0 else p / (norm(p) + 1e-9)
            toward = vec3(n[0], n[1], (near[0] * n[1] - near[1] * n[0]) / arm)
            excess = dot(toward, u) - max(_APPROACH * (distance - steering.margin), -_RETREAT)
            if excess > worst:
                worst, remedy = excess, n
        if worst == 0.0:
            break
        u = u - worst * remedy
    v = frame @ shortened(level(u), limit)
    desired.command[:] = vec3(v[0], v[1], u[2] / arm)
