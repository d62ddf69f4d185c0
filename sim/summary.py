"""What a run came to, gathered from its trace."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.trace import Rows

FALLEN_TILT = math.radians(60)
_SOMERSAULT = 1.0  # [s]


@dataclass
class Summary:
    """A sink of the trace.

    A fall is the trunk down, or tilted past 60°, after it has stood. A tilt that is over within a
    second, with no touch of the trunk, is a somersault.
    """

    standing_height: float  # [m] above which the robot counts as having stood
    floor: float = 0.0  # [m] the ground at the start, from which heights count
    duration: float = 0.0  # [s]
    distance: float = 0.0  # [m] along the ground
    turned: float = 0.0  # [rad] to the left
    top_speed: float = 0.0  # [m/s] mean over a block of the trace
    final_height: float = 0.0  # [m]
    stood_at: float | None = None  # [s]
    fell_at: float | None = None
    estop_at: float | None = None
    diverged_at: float | None = None
    _fall_is_sure: bool = False
    _last: tuple[float, float, float, float] | None = None  # t, x, y, yaw

    def __call__(self, rows: Rows) -> None:
        t, x, y, yaw = self._last or (rows[0][name] for name in ("t", "x", "y", "yaw"))
        end = rows[-1]
        step = math.hypot(end["x"] - x, end["y"] - y)
        self.distance += step
        self.top_speed = max(self.top_speed, step / max(end["t"] - t, 0.25))
        self.turned += float(np.unwrap([yaw, *rows["yaw"]])[-1] - yaw)
        self.duration, self.final_height = float(end["t"]), float(end["z"]) - self.floor
        self._last = end["t"], end["x"], end["y"], end["yaw"]

        level = np.cos(rows["roll"]) * np.cos(rows["pitch"]) > math.cos(FALLEN_TILT)
        up = level & (rows["trunk_contact"] == 0)
        on_feet = np.any([rows[f"contact{leg}"] for leg in range(4)], axis=0)
        if self.stood_at is None:
            high = rows["z"] - self.floor > self.standing_height
            self.stood_at = _first(rows, up & on_feet & high)
        if self.stood_at is not None and (self.fell_at is not None or not up.all()):
            since = rows["t"] > self.stood_at
            self._follow_fall(rows[since], up[since])
        if self.estop_at is None:
            self.estop_at = _first(rows, rows["estop"] == 1)
        if self.diverged_at is None:
            self.diverged_at = _first(rows, ~np.isfinite(rows["z"] + rows["yaw"]))

    def _follow_fall(self, rows: Rows, up: Any) -> None:
        for t, touches, is_up in zip(rows["t"], rows["trunk_contact"], up, strict=True):
            if self._fall_is_sure:
                return
            if is_up:
                self.fell_at = None
            else:
                self.fell_at = self.fell_at or float(t)
                self._fall_is_sure = bool(touches or t > self.fell_at + _SOMERSAULT)

    def __str__(self) -> str:
        if self.diverged_at is not None:
            return f"The physics diverged at {self.diverged_at:.3f} s, under forces far too large."
        if self.fell_at is not None:
            outcome = f"went down at {self.fell_at:.2f} s"
        elif self.stood_at is None:
            outcome = "never stood"
        else:
            outcome = (
                f"stood up at {self.stood_at:.1f} s and stayed up" if self.stood_at else "stayed up"
            )
        estop = "" if self.estop_at is None else f", with an e-stop at {self.estop_at:.3f} s"
        return (
            f"The robot {outcome}{estop}.\n"
            f"It travelled {self.distance:.2f} m at up to {self.top_speed:.2f} m/s, "
            f"turned {round(math.degrees(self.turned))}°, and ended {self.final_height:.2f} m high."
        )


def _first(rows: Rows, condition: Any) -> float | None:
    return float(rows["t"][condition.argmax()]) if condition.any() else None
