"""Making and checking a trajectory inside a running controller, which must not miss a tick."""

from collections.abc import Generator
from dataclasses import replace

from cheetah.jit import Array
from cheetah.model.robot import Robot
from cheetah.trajectory.curve import Curve
from cheetah.trajectory.trajectory import Trajectory
from cheetah.waypoints.base import Waypoints


def checked_in_steps(waypoints: Waypoints, robot: Robot) -> Generator[None, None, Trajectory]:
    """Do what `load_trajectory` does with a file's waypoints, in steps that each fit in a tick."""
    curves = []
    for joint in range(len(waypoints.names)):
        curves.append(Curve(_of_joint(waypoints, joint)))
        yield
    trajectory = Trajectory(waypoints, robot, Curve.joined(curves) if curves else None)
    yield from trajectory.check_in_steps()
    return trajectory


def _of_joint(waypoints: Waypoints, joint: int) -> Waypoints:
    def column(table: Array | None) -> Array | None:
        return None if table is None else table[:, [joint]]

    return replace(
        waypoints,
        names=[waypoints.names[joint]],
        positions=waypoints.positions[:, [joint]],
        velocities=column(waypoints.velocities),
        accelerations=column(waypoints.accelerations),
    )
