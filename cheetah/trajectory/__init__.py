"""The curve through timed joint waypoints, and whether a robot can follow it."""

from cheetah.trajectory.curve import Curve
from cheetah.trajectory.stepwise import checked_in_steps
from cheetah.trajectory.trajectory import Trajectory, load_trajectory
from cheetah.waypoints.base import Waypoints
from cheetah.waypoints.message import CHANNEL, unpacked

__all__ = [
    "CHANNEL",
    "Curve",
    "Trajectory",
    "Waypoints",
    "checked_in_steps",
    "load_trajectory",
    "unpacked",
]
