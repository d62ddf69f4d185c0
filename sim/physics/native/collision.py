"""Where the robot touches the terrain, or may within a step, before any force is known."""

from cheetah.dynamics.equations import Dynamics
from cheetah.jit import Array, Integers, Record, Vec3, dot, kernel, mat, shape, vec3
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody
from sim.physics.native.terrain_arrays import FLOOR, TerrainArrays

MAX_TOUCHES = 64
# What touches. The parts before POINTS are spheres, and a leg's part is its kind plus the leg.
CORNER = 0
KNEE = 8
FOOT = 12
POINTS = 16
SHIN = 16
THIGH = 20
TRUNK_EDGE = 24
TRUNK_FACE = 36
JOINT_LIMIT = 44
ITSELF = JOINT_LIMIT + 12  # the first of the pairs of the robot's own shapes
SAME_NORMAL = 0.995  # the cosine of the angle within which two touches of a part are one


class Touches(Record):
    """The robot's outline in the world frame, and its touches."""

    center: Array = shape(POINTS, 3)  # [m] of the trunk's corners, the knees and the feet
    radius: Array = shape(POINTS)  # [m]
    hip: Array = shape(4, 3)  # [m]
    margin: float  # [m] the largest gap that counts
    count: int
    part: Integers = shape(MAX_TOUCHES)
    surface: Integers = shape(MAX_TOUCHES)
    point: Array = shape(MAX_TOUCHES, 3)  # [m] on the robot
    normal: Array = shape(MAX_TOUCHES, 3)  # out of the terrain
    gap: Array = shape(MAX_TOUCHES)  # [m] negative when it has sunk in


@kernel
def touch_floor(
    bodies: Multibody, frames: LegFrames, d: Dynamics, terrain_arrays: TerrainArrays, t: Touches
) -> None:
    """Place the outline, and begin the list with what touches the plane."""
    R = mat(d.rotation)
    up = vec3(0.0, 0.0, 1.0)
    for corner in range(8):
        t.center[CORNER + corner] = d.position + R @ bodies.trunk_corners[corner]
    for leg in range(4):
        t.hip[leg] = d.position + R @ frames.pivot[leg, 1]
        t.center[KNEE + leg] = d.position + R @ frames.pivot[leg, 2]
        t.center[FOOT + leg] = d.position + R @ frames.foot[leg]
        t.radius[FOOT + leg] = bodies.foot_radius[leg]
    t.count = 0
    for part in range(POINTS):
        lowest = t.center[part] - t.radius[part] * up
        add_touch(t, part, FLOOR, lowest, up, lowest[2] - terrain_arrays.floor)


@kernel
def add_touch(t: Touches, part: int, surface: int, point: Vec3, normal: Vec3, gap: float) -> None:
    """Note a touch within the margin. Where two surfaces are flush, the nearer or later counts."""
    if not gap < t.margin:
        return
    i = 0
    while i < t.count and (t.part[i] != part or dot(t.normal[i], normal) < SAME_NORMAL):
        i += 1
    if i == MAX_TOUCHES or (i < t.count and gap > t.gap[i] + 1e-9):
        return
    t.count = max(t.count, i + 1)
    t.part[i] = part
    t.surface[i] = surface
    t.gap[i] = gap
    t.point[i] = point
    t.normal[i] = normal
