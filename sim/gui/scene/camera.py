"""Camera: it orbits a point, which either follows the robot or is moved by hand."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sim.gui.scene.solids import Array, unit

_HALF_VIEW = math.radians(17)  # up and down
_LAG = 0.2  # [s] with which it follows


class Camera:
    """Angles are those of the eye, as seen from `focus`."""

    def __init__(self) -> None:
        self.following = True
        self.frame(0.4)

    def frame(self, size: float) -> None:
        """Take the usual view of a robot with legs of `size` [m]."""
        self.azimuth = math.radians(-108)
        self.elevation = math.radians(19)
        self.distance = 5.0 * size  # [m]
        self._size = size  # [m]
        self.focus = np.zeros(3)  # [m]
        self._placed = False

    def follow(self, position: ArrayLike, elapsed: float) -> None:
        """Keep up with the trunk, if it is following. `elapsed` [s] is since the last call."""
        if self.following or not self._placed:
            gap = np.subtract(position, (0, 0, 0.2 * self._size)) - self.focus
            left = math.exp(-elapsed / _LAG) if self._placed else 0.0
            left = min(left, 0.6 * self._size / max(float(np.linalg.norm(gap)), 1e-9))
            self.focus = self.focus + (1 - left) * gap
            self._placed = True

    def orbit(self, right: float, down: float) -> None:
        """Turn by a drag [px]."""
        self.azimuth -= math.radians(0.3) * right
        self.elevation = min(max(self.elevation + math.radians(0.3) * down, -0.2), 1.55)

    def zoom(self, notches: float) -> None:
        """Come nearer, by turns of the wheel."""
        self.distance = min(max(self.distance * 0.85**notches, 0.2), 30.0)

    def move(self, ahead: float, left: float, up: float) -> None:
        """Leave the robot, and move level with the ground, in parts of the distance to `focus`."""
        c = math.cos(self.azimuth)
        s = math.sin(self.azimuth)
        step = np.array([-c * ahead + s * left, -s * ahead - c * left, up])
        self.following = False
        self.focus = self.focus + self.distance * step

    @property
    def toward_eye(self) -> Array:
        """The unit vector from `focus` to the eye."""
        level = math.cos(self.elevation)
        back = [level * math.cos(self.azimuth), level * math.sin(self.azimuth)]
        return np.array([*back, math.sin(self.elevation)])

    @property
    def eye(self) -> Array:
        """Where it is [m]."""
        return self.focus + self.distance * self.toward_eye

    def matrix(self, aspect: float) -> Array:
        """Return world to clip coordinates, (4, 4), for a view of width ÷ height `aspect`."""
        near = 0.05 * self.distance
        far = 60 + 4 * self.distance
        f = min(1.0, aspect / 1.2) / math.tan(_HALF_VIEW)
        lens = np.zeros((4, 4))
        lens[0, 0] = f / aspect
        lens[1, 1] = f
        lens[3, 2] = -1
        lens[2, 2:] = (far + near) / (near - far), 2 * far * near / (near - far)
        return lens @ seen_from(self.eye, self.toward_eye)


def seen_from(eye: Array, back: Array) -> Array:
    """Return world to eye coordinates, (4, 4), for an upright eye that looks against `back`."""
    right = unit(np.array([-back[1], back[0], 0.0]))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    return view
