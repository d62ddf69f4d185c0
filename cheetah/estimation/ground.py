"""The ground, as a plane through the places where the feet last stood."""

from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array, Record, Vec3, diagonal, kernel, outer, shape, stage, vec, vec3
from cheetah.math.linalg import inverse
from cheetah.math.rotations import norm, shortened
from cheetah.parameters import Parameters, parameter

__all__ = ["GroundEstimator"]

PLANTED = 0.5  # the trust from which a foot shows where the ground is
_STEEPEST = 0.8  # rise over run
_FEET_IN_LINE = 0.03  # of the height: the spread below which the feet tell nothing of a slope


class GroundParameters(Parameters):
    """How quickly the ground's estimate follows the feet."""

    ground_filter_time: float = parameter(
        lambda robot: round(0.6 * robot.time_scale, 2),
        "Time constant of the ground's estimated height and slope",
        "s",
        gt=0,
        le=100,
        times=(0.4, 10),
    )


class Ground(Record):
    """A plane in the world frame."""

    point: Array = shape(3)  # [m]
    normal: Array = shape(3)
    soles: Array = shape(4, 3)  # [m] where each foot last stood
    foot_radius: Array = shape(4)  # [m]
    least_spread: float  # [m]


class GroundEstimator:
    """Fits a plane to the latest footholds by least squares, and filters the fit.

    Args:
        model: The model at the estimated state.
        dt: The time between ticks [s].

    Attributes:
        ground: The plane, in the estimator's world frame.
    """

    def __init__(self, model: FloatingBaseModel, dt: float) -> None:
        self.ground = Ground()
        self._dynamics = model.dynamics
        self._dt = dt
        self.ground.foot_radius = model.robot.bodies.foot_radius
        self.ground.least_spread = _FEET_IN_LINE * model.robot.stand_height

    def configure(self, parameters: GroundParameters) -> None:
        """Take new parameters."""
        self.blend = self._dt / (self._dt + parameters.ground_filter_time)

    def reset(self, estimate: StateEstimate) -> None:
        """Take all four feet to be standing."""
        self.ground.normal[:] = 0.0, 0.0, 1.0
        fit_ground(self._dynamics, estimate, 1.0, self.ground)

    def update(self, estimate: StateEstimate) -> None:
        """Follow the feet that are planted."""
        fit_ground(self._dynamics, estimate, self.blend, self.ground)


@kernel
def ground_height(ground: Ground, at: Vec3) -> float:
    """Return the plane's height [m] above or below a point."""
    n = ground.normal
    offset = at - ground.point
    return ground.point[2] - (n[0] * offset[0] + n[1] * offset[1]) / n[2]


@stage
def fit_ground(d: Dynamics, estimate: StateEstimate, blend: float, ground: Ground) -> None:
    """Move the plane by the share `blend` toward the planted feet. With 1, all four count."""
    center = vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        if estimate.contact[leg] > PLANTED or blend == 1.0:
            ground.soles[leg] = d.foot_position[leg] - vec3(0.0, 0.0, ground.foot_radius[leg])
        center = center + 0.25 * vec(ground.soles[leg])
    spread = diagonal(ground.least_spread**2, ground.least_spread**2, 1.0)
    rise = vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        arm = ground.soles[leg] - center
        across = vec3(arm[0], arm[1], 0.0)
        spread = spread + outer(across, across)
        rise = rise + arm[2] * across
    up = vec3(0.0, 0.0, 1.0) - shortened(inverse(spread) @ rise, _STEEPEST)
    height = ground_height(ground, center)
    ground.point[:] = vec3(center[0], center[1], height + blend * (center[2] - height))
    normal = ground.normal + blend * (up / norm(up) - ground.normal)
    ground.normal[:] = normal / norm(normal)
