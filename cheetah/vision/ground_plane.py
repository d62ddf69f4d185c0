"""The plane of the ground around the feet, which sets the trunk's height, pitch and speed."""

from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.ground import Ground
from cheetah.gait.footholds import Feet
from cheetah.jit import Array, Record, mat, shape, stage, vec, vec3
from cheetah.math.rotations import norm, rotation_z, shortened
from cheetah.vision.grid import CELL, SIDE, GroundMap, cell_at

_STEEPEST = 0.8  # rise over run
_ROUGH = 10.0  # ground is wholly rough once one sample in this many is unfit
_PATCH = 3  # samples to each side of a foot's place


class GroundPlane(Record):
    """Settings, and the smoothed result."""

    spacing: float  # [m] of the samples around each foot
    max_rise: float  # [m]
    crouch: float  # [m] on rough ground
    blend: float  # toward the newest fit, on each tick
    point: Array = shape(3)  # [m] world, on the plane under the trunk
    slope: Array = shape(3)  # the plane's gradient; z is 0
    roughness: float  # from 0, where feet can land anywhere, to 1


@stage
def fit_ground_plane(
    m: GroundMap,
    estimate: StateEstimate,
    feet: Feet,
    plane: GroundPlane,
    ground: Ground,
    treads: Ground,
) -> None:
    """Make `ground` the plane through the mean height of a patch around each foot's place.

    Stairs become a ramp, which begins before a foot is on it. Gaps and walls do not count.
    `treads` gets the normal of what the feet stand on, which on stairs is upright.
    """
    heading = rotation_z(estimate.rpy[2])
    here = vec(estimate.position)
    mean = 0.0
    tread = vec3(0.0, 0.0, 0.0)
    fit_count = 0
    moment = vec3(0.0, 0.0, 0.0)
    spread = vec3(0.0, 0.0, 1.0)
    for leg in range(4):
        nominal = vec(feet.nominal[leg])
        height = 0.0
        for k in range((2 * _PATCH + 1) ** 2):
            a = k // (2 * _PATCH + 1) - _PATCH
            b = k % (2 * _PATCH + 1) - _PATCH
            i, j = cell_at(m, here + heading @ (nominal + plane.spacing * vec3(a, 0.5 * b, 0.0)))
            rise = m.bridged[i, j] + m.lift - ground.soles[leg, 2]
            height += rise if abs(rise) < plane.max_rise else 0.0
            if m.room[i, j] > 0.0 and min(i, j) > 0 and max(i, j) < SIDE - 1:
                dx = m.height[i + 1, j] - m.height[i - 1, j]
                dy = m.height[i, j + 1] - m.height[i, j - 1]
                tread = tread + vec3(-dx, -dy, 2.0 * CELL)
                fit_count = fit_count + 1
        height = ground.soles[leg, 2] + height / (2 * _PATCH + 1) ** 2
        mean += 0.25 * height
        moment = moment + (height - plane.point[2]) * nominal
        spread = spread + nominal * nominal
    slope = shortened(heading @ vec3(moment[0] / spread[0], moment[1] / spread[1], 0.0), _STEEPEST)
    roughness = min(_ROUGH * (1.0 - fit_count / (4 * (2 * _PATCH + 1) ** 2)), 1.0)
    tread = mat(m.axes) @ tread + vec3(0.0, 0.0, CELL)

    carried = plane.point[2] + plane.slope[0] * (here[0] - plane.point[0])
    carried += plane.slope[1] * (here[1] - plane.point[1])
    plane.point[:] = vec3(here[0], here[1], carried + plane.blend * (mean - carried))
    plane.slope[:] = plane.slope + plane.blend * (slope - plane.slope)
    tread = treads.normal + plane.blend * (tread / norm(tread) - treads.normal)
    treads.normal[:] = tread / norm(tread)
    plane.roughness += plane.blend * (roughness - plane.roughness)
    up = vec3(0.0, 0.0, 1.0) - plane.slope
    ground.point[:] = plane.point - vec3(0.0, 0.0, plane.crouch * plane.roughness)
    ground.normal[:] = up / norm(up)


def start_ground_plane(ground: Ground, plane: GroundPlane) -> None:
    """Begin from the plane through the footholds."""
    plane.point = ground.point
    plane.roughness = 0.0
    plane.slope[:2] = -ground.normal[:2] / ground.normal[2]
