"""MapReceiver: from perception's messages to checked maps in the estimator's world frame."""

import functools
import math

import numpy as np

from cheetah.jit import Array
from cheetah.model.multibody import rpy_matrix
from cheetah.vision.grid import REACH, Scan
from robot.core.controller import RobotController
from robot.telemetry.map_messages import HEIGHTS, POSE, TRAVERSABILITY, decode

__all__ = ["MapReceiver"]

_PAIRING = 0.05  # [s] within which a height map and a traversability map belong together


class MapReceiver:
    """Receives height maps for a controller. Call `start`, then `take` on every tick.

    A bad message is dropped, with one notice.

    Args:
        controller: The controller that subscribes to the maps' channels.
    """

    def __init__(self, controller: RobotController) -> None:
        self._controller = controller
        self._forget()

    def _forget(self) -> None:
        self._scan: Scan | None = None
        self._forbidden: Array | None = None
        self._scan_time = 0.0
        self._forbidden_time = 0.0
        # Of the sender's frame, in the estimator's:
        self._yaw = 0.0
        self._origin = np.zeros(3)
        self._faulted: set[str] = set()

    def start(self) -> None:
        """Ask for maps."""
        self._forget()
        for channel in (HEIGHTS, TRAVERSABILITY, POSE):
            self._controller.subscribe(channel, functools.partial(self._receive, channel))

    def stop(self) -> None:
        """Ask for no more."""
        for channel in (HEIGHTS, TRAVERSABILITY, POSE):
            self._controller.unsubscribe(channel)

    def take(self) -> Scan | None:
        """Return the next map, once its traversability has come or is overdue."""
        scan = self._scan
        now = self._controller.time
        if self._forbidden is not None and now - self._forbidden_time > _PAIRING:
            self._forbidden = None
            self._drop(TRAVERSABILITY, f"no height map came within {_PAIRING} s of it")
        if scan is None or (self._forbidden is None and now - self._scan_time < _PAIRING):
            return None
        if self._forbidden is not None:
            scan = scan._replace(forbidden=self._forbidden != 0)
        self._scan = None
        self._forbidden = None
        return scan

    def _receive(self, channel: str, data: bytes) -> None:
        try:
            fields = decode(channel, data)
        except ValueError as error:
            self._drop(channel, str(error))
            return
        if channel == HEIGHTS:
            self._place(*fields)
        elif channel == POSE:
            self._locate(*fields)
        else:
            self._forbidden = fields[0]
            self._forbidden_time = self._controller.time

    def _locate(self, position: Array, rpy: Array) -> None:
        """The robot's pose in both frames gives the one frame in the other."""
        estimate = self._controller.estimate
        self._yaw = estimate.rpy[2] - rpy[2]
        self._origin = estimate.position - rpy_matrix((0.0, 0.0, self._yaw)) @ position

    def _place(self, heights: Array, robot_loc: Array) -> None:
        here = np.array(self._controller.estimate.position)
        turn = rpy_matrix((0.0, 0.0, self._yaw))
        center = self._origin + turn @ robot_loc if robot_loc.any() else here
        if (distance := math.dist(center[:2], here[:2])) > REACH:
            self._drop(HEIGHTS, f"its robot_loc is {distance:.2f} m from the robot")
            return
        if self._scan is None:
            self._scan_time = self._controller.time
        self._scan = Scan(heights + self._origin[2], center, self._yaw)

    def _drop(self, channel: str, reason: str) -> None:
        if channel not in self._faulted:
            self._faulted.add(channel)
            self._controller.notify(f"A message on {channel} was dropped: {reason}.")
