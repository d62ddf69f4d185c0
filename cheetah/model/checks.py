"""Refusing a robot whose file is well formed, but which could not be simulated or controlled."""

import numpy as np

from cheetah.files.errors import InputError, located
from cheetah.model.description import LEG_NAMES, Joint
from cheetah.model.robot import Robot

_LEAST_INERTIA = 1e-9  # [kg·m²]


def check_workable(robot: Robot) -> None:
    """Raise InputError for what can be seen without compiling. `Robot.stand_pose` sees the rest."""
    with located(robot.path or robot.name):
        for leg in (1, 3, 0, 2):  # left legs first, as the right ones may be their mirror images
            with located(f"legs.{LEG_NAMES[leg]}", "."):
                _check_leg(robot, leg)
        reach = min(
            sum(np.linalg.norm(part.position) for part in (*leg.joints[1:], leg.foot))
            + leg.foot.radius
            - leg.joints[0].position[2]
            for leg in robot.legs
        )
        if robot.stand_height >= reach:
            raise InputError(
                f"stand_height: got {robot.stand_height}; expected a height (m) that the legs "
                f"reach with bent knees. Their links add up to {reach:.3g} m"
            )


def _check_leg(robot: Robot, index: int) -> None:
    leg = robot.legs[index]
    knee = leg.joints[2]
    if _turning_inertia(knee) < _LEAST_INERTIA:
        raise InputError(
            f"joints[2].link: got mass {knee.link.mass} and no inertia about the knee; expected "
            "a link or a rotor with some, as any torque would turn this one infinitely fast"
        )
    if robot.knee_direction[index] == 0:
        raise InputError(f"stand: got {list(leg.stand)}; expected a pose with a bent knee")


def _turning_inertia(joint: Joint) -> float:
    """Return the inertia of a joint's own link and rotor about its axis [kg·m²]."""
    axis = np.divide(joint.axis, np.linalg.norm(joint.axis))
    link = joint.link
    inertia = axis @ link.inertia_matrix @ axis + link.mass * np.sum(np.cross(axis, link.com) ** 2)
    if joint.rotor:
        inertia += joint.actuator.gear_ratio**2 * (axis @ joint.rotor.inertia_matrix @ axis)
    return float(inertia) + joint.actuator.armature
