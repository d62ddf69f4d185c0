"""HeightMapSensor: what a perception program would send, made from the terrain."""

import collections
import math

import numpy as np

from cheetah.jit import Array
from cheetah.model.multibody import rpy_matrix
from cheetah.records import Report
from cheetah.vision.grid import CELL, MIDDLE, SIDE
from robot.telemetry.map_messages import HEIGHTS, TRAVERSABILITY, encode
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth
from sim.terrain import Terrain

_DEEPEST = 3.0  # [m] below the trunk: the range of the sensor, which a void reads as
_STEEPEST = 1.0  # rise over run of ground that is traversable
_OFFSETS = CELL * (np.indices((SIDE, SIDE), float).transpose(1, 2, 0) - MIDDLE)  # [m] [x][y]


class HeightMapSensor:
    """Sees the terrain from the true pose, and places it by the controller's estimate.

    So does a depth camera on the trunk, and the maps tell nothing of where the robot really is.
    """

    def __init__(self, terrain: Terrain, truth: Truth, seed: int) -> None:
        self._terrain = terrain
        self._truth = truth
        self._random = np.random.default_rng([seed, 8])
        self._centers = np.array([box.center[:2] for box in terrain.boxes]).reshape(-1, 2)
        self._radii = np.array([np.linalg.norm(box.size) / 2 for box in terrain.boxes])
        self._on_the_way: collections.deque[tuple[float, str, bytes]] = collections.deque()
        self._last_look = -math.inf

    def restart(self) -> None:
        """Forget the maps that have not arrived yet."""
        self._on_the_way.clear()
        self._last_look = -math.inf

    def messages(
        self, time: float, report: Report, p: SimulatorParameters
    ) -> list[tuple[str, bytes]]:
        """Take a map if one is due, and return the messages whose delay is over."""
        if p.map_rate and time - self._last_look > 1 / p.map_rate - 1e-9:
            self._last_look = time
            for channel, data in self._look(report, p.map_noise).items():
                self._on_the_way.append((time + p.map_delay, channel, data))
        arrived = []
        while self._on_the_way and self._on_the_way[0][0] < time + 1e-9:
            arrived.append(self._on_the_way.popleft()[1:])
        return arrived

    def _look(self, report: Report, noise: float) -> dict[str, bytes]:
        position, (w, x, y, z) = np.asarray(self._truth.position), self._truth.quat
        yaw = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        axes = rpy_matrix((0.0, 0.0, yaw - report.rpy[2]))[:2, :2]
        below = np.maximum(self._heights(position[:2], axes) - position[2], -_DEEPEST)
        forbidden = (np.hypot(*np.gradient(below, CELL)) > _STEEPEST) | (below == -_DEEPEST)
        heights = report.position[2] + below + self._random.normal(0.0, noise, below.shape)
        return {
            HEIGHTS: encode(HEIGHTS, heights, report.position),
            TRAVERSABILITY: encode(TRAVERSABILITY, forbidden),
        }

    def _heights(self, center: Array, axes: Array) -> Array:
        """Return the terrain's height in each cell. A box is tried only on the cells near it."""
        terrain = self._terrain
        places = center + _OFFSETS @ axes.T
        x = places[..., 0]
        y = places[..., 1]
        heights = Terrain(terrain.planes, (), terrain.height_maps).height_at(x, y)
        middles = (self._centers - center) @ axes / CELL + MIDDLE
        near = np.abs(middles - MIDDLE).max(axis=1) < MIDDLE + self._radii / CELL
        for index in np.flatnonzero(near):
            box = terrain.boxes[index]
            middle = middles[index]
            extent = np.abs(axes.T @ box.rotation[:2]) @ box.size / (2 * CELL)
            low, high = np.clip([middle - extent, middle + extent + 2], 0, SIDE).astype(int)
            cells = np.s_[low[0] : high[0], low[1] : high[1]]
            heights[cells] = np.maximum(heights[cells], box.height_at(x[cells], y[cells]))
        return heights
