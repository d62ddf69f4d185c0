"""DesiredStateCommand: from a commanded velocity to a motion that the body can follow."""

import math

from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.ground import Ground, ground_height
from cheetah.jit import Array, Record, Vec3, cross, dot, kernel, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip, frame_from_normal, rotation_z, shortened, wrap_angle
from cheetah.model.similarity import similar
from cheetah.parameters import Parameters, parameter

__all__ = ["DesiredStateCommand"]

_HEIGHT_LAG = 0.6  # × √(height ÷ g), so that an error of millimetres asks for no jolt


class CommandParameters(Parameters):
    """How the body's reference follows the operator."""

    body_height: float = parameter(
        lambda robot: robot.stand_height,
        "Height of the trunk above the ground",
        "m",
        ge=lambda robot: robot.height_range[0],
        le=lambda robot: robot.height_range[1],
    )
    world_frame_command: bool = parameter(False, "Take vx and vy in the world's axes")
    max_acceleration: float = parameter(
        2.0, "Limit on changes of speed", "m/s²", gt=0, le=50, within=(0.1, 6)
    )
    max_turn_acceleration: float = parameter(
        3.5,
        "Limit on speed × yaw rate, which a turn meets by slowing down",
        "m/s²",
        gt=0,
        le=50,
        within=(0.5, 6),
    )
    max_yaw_acceleration: float = parameter(
        similar(8.0, s=-2), "Limit on changes of yaw rate", "rad/s²", gt=0, le=200, within=(0.5, 20)
    )
    max_height_rate: float = parameter(
        similar(0.3, m=1, s=-1),
        "Limit on changes of height",
        "m/s",
        gt=0,
        le=5,
        within=lambda robot: (0.01, 0.35 * robot.stand_height / robot.time_scale),
    )
    velocity_leash: float = parameter(
        similar(0.6, m=1, s=-1),
        "How far the reference's velocity may be from the robot's",
        "m/s",
        gt=0,
        le=20,
        within=(0.1, 1.5),
    )
    position_leash: float = parameter(
        lambda robot: round(robot.stand_height / 3, 2),
        "How far the reference's position may be from the robot's",
        "m",
        ge=0,
        le=10,
        within=lambda robot: (0, 0.7 * robot.stand_height),
    )
    yaw_leash: float = parameter(
        0.3,
        "How far the reference's yaw may be from the robot's",
        "rad",
        ge=0,
        le=1.5,
        within=(0, 0.6),
    )


class _Limits(Record):
    body_height: float
    world_frame_command: bool
    max_acceleration: float
    max_turn_acceleration: float
    max_yaw_acceleration: float
    max_height_rate: float
    velocity_leash: float
    position_leash: float
    yaw_leash: float


class DesiredState(Record):
    """Where the trunk should be now, in the world frame."""

    dt: float  # [s]
    command: Array = shape(3)  # vx, vy [m/s] in the heading frame, and yaw rate [rad/s]
    lateral_share: float  # of the limits on acceleration that the gait can give sideways
    v_heading: Array = shape(3)  # [m/s] the command after its limits; z is 0
    yaw_rate: float  # [rad/s]
    path_rate: float  # [rad/s] at which the velocity turns
    yaw: float  # [rad]
    height: float  # [m] above the ground
    position: Array = shape(3)  # [m]
    velocity: Array = shape(3)  # [m/s]
    acceleration: Array = shape(3)  # [m/s²]
    rotation: Array = shape(3, 3)


class DesiredStateCommand:
    """Integrates a commanded velocity into the trunk's reference, within limits of acceleration.

    Position and yaw are integrals, so the robot holds its place and heading. Tracking errors are
    clamped (anti-windup): after a disturbance the reference follows the robot, and then brakes.

    Args:
        dt: The time between ticks [s].

    Attributes:
        state: The reference. Write vx, vy [m/s] and the yaw rate [rad/s] to `state.command`.
    """

    def __init__(self, dt: float) -> None:
        self.state = DesiredState()
        self.limits = _Limits()
        self.state.dt = dt
        self.state.lateral_share = 1.0

    def configure(self, parameters: CommandParameters) -> None:
        """Take new parameters."""
        self.limits.take(parameters)

    def reset(self, estimate: StateEstimate, ground: Ground) -> None:
        """Start at rest, from where the robot is."""
        _reset(estimate, ground, self.state)

    def update(self, estimate: StateEstimate, ground: Ground) -> None:
        """Advance by one tick toward `state.command`."""
        update_reference(self.limits, estimate, ground, self.state)


@stage
def _reset(estimate: StateEstimate, ground: Ground, desired: DesiredState) -> None:
    position = vec(estimate.position)
    desired.position[:] = position
    desired.yaw = estimate.rpy[2]
    desired.height = position[2] - ground_height(ground, position)
    desired.v_heading[:] = desired.velocity[:] = vec3(0.0, 0.0, 0.0)
    desired.yaw_rate = 0.0
    desired.rotation[:] = frame_from_normal(vec(ground.normal), desired.yaw)


@stage
def update_reference(
    limits: _Limits, estimate: StateEstimate, ground: Ground, desired: DesiredState
) -> None:
    """Advance `desired` by one tick toward its `command`."""
    dt = desired.dt
    yaw = estimate.rpy[2]
    step = limits.max_yaw_acceleration * dt
    desired.yaw_rate += clip(desired.command[2] - desired.yaw_rate, -step, step)
    lead = wrap_angle(desired.yaw + dt * desired.yaw_rate - yaw)
    desired.yaw = wrap_angle(yaw + clip(lead, -limits.yaw_leash, limits.yaw_leash))
    heading = rotation_z(desired.yaw)

    command = level(desired.command)
    if limits.world_frame_command:
        command = heading.T @ command
        desired.v_heading[:] = rotation_z(-dt * desired.yaw_rate) @ desired.v_heading
    else:
        most = desired.lateral_share * limits.max_turn_acceleration
        command = shortened(command, most / (abs(desired.yaw_rate) + 1e-9))
    ellipse = vec3(1.0, desired.lateral_share, 1.0)
    wanted = (command - desired.v_heading) / ellipse
    v_heading = desired.v_heading + ellipse * shortened(wanted, limits.max_acceleration * dt)
    speeding_up = (v_heading - desired.v_heading) / dt
    v_robot = level(heading.T @ estimate.v_world)
    desired.v_heading[:] = v_robot + shortened(v_heading - v_robot, limits.velocity_leash)
    desired.path_rate = 0.0 if limits.world_frame_command else desired.yaw_rate
    turning = cross(vec3(0.0, 0.0, desired.path_rate), desired.v_heading)
    v = heading @ vec(desired.v_heading)

    ahead = level(desired.position + dt * v - estimate.position)
    p = estimate.position + shortened(ahead, limits.position_leash)
    rate = limits.max_height_rate
    lag = max(_HEIGHT_LAG * math.sqrt(limits.body_height / GRAVITY), dt)
    rise = clip((limits.body_height - desired.height) / lag, -rate, rate)
    desired.height += dt * rise
    climb = -dot(ground.normal, v) / ground.normal[2]
    desired.position[:] = vec3(p[0], p[1], ground_height(ground, p) + desired.height)
    desired.velocity[:] = vec3(v[0], v[1], climb + rise)
    desired.acceleration[:] = heading @ (speeding_up + turning)
    desired.rotation[:] = frame_from_normal(vec(ground.normal), desired.yaw)


@kernel
def level(v: Vec3) -> Vec3:
    """Return the horizontal part of a vector."""
    return vec3(v[0], v[1], 0.0)


@kernel
def travel(desired: DesiredState, t: float) -> Vec3:
    """Return how far the reference moves in t seconds [m], along its arc."""
    half_turn = 0.5 * desired.path_rate * t
    chord = t if abs(half_turn) < 1e-6 else t * math.sin(half_turn) / half_turn
    v = vec(desired.velocity)
    return chord * (rotation_z(half_turn) @ level(v)) + vec3(0.0, 0.0, t * v[2])
