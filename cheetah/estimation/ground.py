"""The ground, as a plane through the places where the feet last stood."""

from cheetah.jit import Array, Record, Vec3, kernel, shape


class Ground(Record):
    """A plane in the world frame."""

    point: Array = shape(3)  # [m]
    normal: Array = shape(3)


@kernel
def ground_height(ground: Ground, at: Vec3) -> float:
    """Return the plane's height [m] above or below a point."""
    n, offset = ground.normal, at - ground.point
    return ground.point[2] - (n[0] * offset[0] + n[1] * offset[1]) / n[2]
