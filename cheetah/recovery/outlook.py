"""From which attitudes a robot can be expected to get up."""

import numpy as np

from cheetah.model.robot import Robot
from cheetah.recovery.poses import RecoveryPoses
from cheetah.recovery.rollover import plan_rollover

_SPREADS = np.linspace(-1, 1, 7)  # of ab/ad's range
_RAISES = np.linspace(-np.pi, np.pi, 17)  # [rad] of the thigh
_STRETCHES = np.array([0.0, 1.0])  # of the knee's range


def recovery_outlook(robot: Robot) -> str:
    """Return a few sentences, which go by the robot's shape and its joints' ranges alone."""
    if any(plan_rollover(robot, side) for side in (1.0, -1.0)):
        return (
            "Recovery: it gets up from its belly. Its legs also have a way from its side and its "
            "back, if they are strong enough. Try it: cheetah-sim run recovery --robot FILE"
        )
    poses = RecoveryPoses(robot).grid(_SPREADS, _RAISES, _STRETCHES)
    highest = robot.chains.pose(poses).points[..., 2:, 2].max()
    reaches = highest > robot.bodies.trunk_corners[:, 2].max()
    cause = "cannot lever it over" if reaches else "cannot reach the ground behind its back"
    return (
        "Recovery: it gets up from its belly, but not from its back, nor from its side if it rolls "
        f"on from there. Within their ranges, and clear of its trunk, its legs {cause}."
    )
