"""Carrying a value that was tuned on one robot over to another, by Froude's similarity.

Between robots of the same shape, lengths go with the height, and times with its square root.
"""

from collections.abc import Callable
from typing import Any

from cheetah.model.robot import Robot

TUNED_HEIGHT = 0.29  # [m] of the robot on which the defaults were tuned


def similar(value: float | tuple[float, ...], m: float = 0, s: float = 0) -> Callable[[Robot], Any]:
    """Return a parameter's default, for a value whose unit has these powers of metre and second."""

    def default(robot: Robot) -> Any:
        factor = (robot.stand_height / TUNED_HEIGHT) ** (m + s / 2)
        if isinstance(value, tuple):
            return tuple(float(f"{factor * each:.2g}") for each in value)
        return float(f"{factor * value:.2g}")

    return default
