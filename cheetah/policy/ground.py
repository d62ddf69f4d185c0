"""ScannedGround: the ground's height for a policy's height scan, from maps and from the feet."""

import math

import numpy as np

from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array
from cheetah.vision.grid import CELL, MIDDLE, SIDE, Scan

_FRESH = 0.5  # [s] for which a map is used
_BLEND = 0.05  # of each update, in the height that is added to the maps
_PLANTED = 0.5  # the contact estimate of a foot that stands on the ground


class ScannedGround:
    """The ground's height at any x and y, in the estimator's world frame. Call it with both.

    A map's heights may be off by a constant, which the planted feet find. Beyond its border the
    nearest cell counts. Without a fresh map the ground is level with the feet.

    Attributes:
        has_map: Whether a fresh map is in use.
    """

    def __init__(self) -> None:
        self.has_map = False
        self._scan: Scan | None = None
        self._seen_at = -math.inf
        self._level: float | None = None  # [m] of the feet
        self._lift: float | None = None  # [m] to add to a map

    def see(self, scan: Scan, time: float) -> None:
        """Take a map from a MapReceiver, at the controller's time [s]."""
        self._scan = scan
        self._seen_at = time

    def update(self, model: FloatingBaseModel, estimate: StateEstimate, time: float) -> None:
        """Follow the feet. Call it before each step of the policy."""
        x, y, z = model.dynamics.foot_position.T
        soles = z - model.robot.bodies.foot_radius
        planted = estimate.contact > _PLANTED
        if planted.any() or self._level is None:
            self._level = float(soles[planted].mean() if planted.any() else soles.min())
        if self._scan is None or time - self._seen_at > _FRESH:
            self._lift = None
        elif planted.any():
            lift = float(np.median((soles - _heights(self._scan, x, y))[planted]))
            self._lift = lift if self._lift is None else self._lift + _BLEND * (lift - self._lift)
        self.has_map = self._lift is not None

    def __call__(self, x: Array, y: Array) -> Array:
        if self._scan is None or self._lift is None:
            return np.full(np.shape(x), self._level or 0.0)
        return _heights(self._scan, x, y) + self._lift


def _heights(scan: Scan, x: Array, y: Array) -> Array:
    cells = (x - scan.center[0] + 1j * (y - scan.center[1])) * np.exp(-1j * scan.yaw) / CELL
    i, j = np.rint(MIDDLE + np.array([cells.real, cells.imag])).clip(0, SIDE - 1).astype(int)
    return scan.heights[i, j]
