"""How the scorecard's distances, speeds and loads follow a robot's size."""

import math
from dataclasses import dataclass
from typing import Self

from cheetah.model.robot import Robot

_HEIGHT = 0.29  # [m] of the Mini Cheetah, for which the trials are written
_MASS = 8.9  # [kg] of the Mini Cheetah, for which the trials are written


@dataclass(frozen=True)
class Size:
    """Factors on the Mini Cheetah's figures, for motions that are alike by Froude's number."""

    length: float = 1.0
    speed: float = 1.0
    mass: float = 1.0

    @classmethod
    def of(cls, robot: Robot) -> Self:
        """Each is rounded to a power of √2, so that robots of like size get the same trials."""
        length = robot.stand_height / _HEIGHT
        return cls(*map(_rounded, (length, math.sqrt(length), robot.mass / _MASS)))

    def factor(self, unit: str) -> float:
        """Return the factor on a figure of this unit."""
        rate = self.speed / self.length
        return {"m/s": self.speed, "rad/s": rate, "cm": self.length, "kg": self.mass}.get(unit, 1.0)


def _rounded(factor: float) -> float:
    return float(f"{2 ** (round(2 * math.log2(factor)) / 2):.2g}")
