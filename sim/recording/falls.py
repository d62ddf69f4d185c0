"""Falls: when a robot first stood, and when it went down."""

import math
from typing import Any

import numpy as np

from cheetah.model.robot import Robot
from sim.recording.trace import Rows

FALLEN_TILT = math.radians(60)
_STANDING = 0.7  # of stand_height: above this, the robot has stood
_LOW = 0.33  # of stand_height: with one end's hips this near to its feet's level, it lies
_SOMERSAULT = 1.0  # [s]


class Falls:
    """Follows a trace. A robot is down while it is tilted past 60°, or is off its legs.

    That is a fall once the trunk touches something too, or after a second. Less is a somersault,
    or a deep landing. A touch alone, as of a wall, is no fall.
    """

    def __init__(self, robot: Robot, floor: float) -> None:
        self.stood_at: float | None = None  # [s]
        self.fell_at: float | None = None
        self.touched_at: float | None = None  # the trunk's first touch since it stood
        self._robot = robot
        self._floor = floor
        self._sure = False

    def add(self, rows: Rows) -> None:
        """Take a block."""
        if self._sure:
            return
        level = np.cos(rows["roll"]) * np.cos(rows["pitch"]) > math.cos(FALLEN_TILT)
        touches = rows["trunk_contact"] == 1
        on_feet = np.any([rows[f"contact{leg}"] for leg in range(4)], axis=0)
        if self.stood_at is None:
            high = rows["z"] - self._floor > _STANDING * self._robot.stand_height
            self.stood_at = first_time(rows, level & on_feet & high)
        if self.stood_at is None:
            return
        since = rows["t"] > self.stood_at
        if self.touched_at is None:
            self.touched_at = first_time(rows, since & touches)
        may_be_low = self.fell_at is not None or touches.any() or self._is_low(rows[-1:])[0]
        low = self._is_low(rows) if may_be_low else np.zeros(len(rows), bool)
        down = ~level | (low & (on_feet | touches))  # on a test stand, nothing touches
        if self.fell_at is not None or down.any() or touches.any():
            stranded = touches & ~on_feet  # such as on its belly, with the legs hanging
            self._follow(rows["t"][since], (down | stranded)[since], (down & touches)[since])

    def _follow(self, times: Any, down: Any, crashed: Any) -> None:
        for t, is_down, has_crashed in zip(times.tolist(), down, crashed, strict=True):
            self.fell_at = (self.fell_at or t) if is_down else None
            if self.fell_at and (has_crashed or t > self.fell_at + _SOMERSAULT):
                self._sure = True
                return

    def _is_low(self, rows: Rows) -> Any:
        robot = self._robot
        q = np.nan_to_num(np.column_stack([rows[f"q{joint}"] for joint in range(12)]))
        roll = rows["roll"]
        pitch = rows["pitch"]
        up = np.array([-np.sin(pitch), np.cos(pitch) * np.sin(roll), np.cos(pitch) * np.cos(roll)])
        hips = (robot.hip_positions @ up).T  # [m] (n, 4) above the trunk's origin
        feet = np.einsum("nlk,kn->nl", robot.foot_positions(q), up) - robot.bodies.foot_radius
        heights = hips.reshape(-1, 2, 2).min(axis=2) - feet.reshape(-1, 2, 2).min(axis=2)
        return heights.min(axis=1) < _LOW * robot.stand_height


def first_time(rows: Rows, condition: Any) -> float | None:
    """Return the time of the first row in which `condition` holds, if any."""
    return float(rows["t"][condition.argmax()]) if condition.any() else None
