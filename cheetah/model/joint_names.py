"""Finding a robot's joints by the names in a user's file."""

from collections.abc import Sequence

import numpy as np

from cheetah.files.errors import InputError, choose
from cheetah.jit import Integers
from cheetah.model.robot import Robot


def joint_indices(robot: Robot, names: Sequence[str]) -> Integers:
    """Return each name's place among the 12 joints, or raise InputError."""
    matched = [choose(f"joint of {robot.name}", name, robot.joint_names) for name in names]
    for name in matched:
        if matched.count(name) > 1:
            raise InputError(f"the joint {name!r} is given twice. Keep one")
    return np.array([robot.joint_names.index(name) for name in matched], np.int64)
