"""Timed joint waypoints: reading them, the curve through them, and whether a robot can follow."""

from cheetah.trajectory.curve import Curve, Waypoints
from cheetah.trajectory.trajectory import Trajectory, load_trajectory

__all__ = ["Curve", "Trajectory", "Waypoints", "load_trajectory"]
