"""Waypoints: what every format is read into."""

from dataclasses import dataclass

from cheetah.jit import Array

MAX_WAYPOINTS = 100_000


@dataclass(frozen=True)
class Waypoints:
    """Where named joints are to be, and when. Arrays have a row for each waypoint."""

    names: list[str]
    times: Array  # [s]
    positions: Array  # [rad]
    velocities: Array | None = None  # [rad/s]
    accelerations: Array | None = None  # [rad/s²]
