"""Actuators: the values of a robot file that are fitted."""

from typing import NamedTuple, Self

import numpy as np

from cheetah.jit import Array
from cheetah.model.description import LEG_NAMES, Description, Joint, Rotor
from cheetah.model.multibody import ROTOR
from cheetah.model.robot import Robot
from robot.bringup.identify.signals import Signals

_DIGITS = 4


class Actuators(NamedTuple):
    """Each array has an entry for each joint."""

    inertia: Array  # [kg·m²] of the rotor, at the joint
    friction: Array  # [N·m]
    damping: Array  # [N·m·s/rad]

    @classmethod
    def of(cls, robot: Robot) -> Self:
        """Return a robot's."""
        bodies = robot.bodies
        spin = bodies.axis[:, :, ROTOR] * bodies.ratio[:, :, ROTOR, None]
        inertia = np.vecdot(spin, np.matvec(bodies.inertia[:, :, ROTOR], spin))
        return cls(inertia.ravel(), bodies.friction.flatten(), bodies.damping.flatten())

    def friction_torque(self, signals: Signals) -> Array:
        """Return what friction takes from each joint [N·m], (rows, 12)."""
        return self.friction * signals.direction + self.damping * signals.qd

    def put_into(self, robot: Robot, gears: float) -> Robot:
        """Return `robot` with these values. What equals its own stays as it is written.

        A new rotor with no gear ratio gets `gears`, or it would weigh on the joints above it.
        """
        own = np.transpose(Actuators.of(robot)).reshape(4, 3, 3)
        wanted = np.transpose(self).reshape(4, 3, 3)
        content = robot.description.model_dump()
        for i, (name, leg) in enumerate(zip(LEG_NAMES, robot.legs, strict=True)):
            joints = tuple(map(_changed, leg.joints, own[i], wanted[i], [gears] * 3))
            content["legs"][name] = leg.model_copy(update={"joints": joints}).model_dump()
        return Robot(Description.model_validate(content), robot.path)


def _changed(joint: Joint, own: Array, wanted: Array, new_gears: float) -> Joint:
    pairs = zip(("friction", "damping"), own[1:], wanted[1:], strict=True)
    changes = {name: _rounded(new) for name, old, new in pairs if new != old}
    rotor = joint.rotor
    if wanted[0] != own[0] and joint.actuator.armature:
        changes["armature"] = _rounded(wanted[0])
    elif wanted[0] != own[0] and rotor and own[0] > 0:
        inertia = tuple(_rounded(each * wanted[0] / own[0]) for each in rotor.inertia)
        rotor = rotor.model_copy(update={"inertia": inertia})
    elif wanted[0] != own[0]:
        gears = joint.actuator.gear_ratio
        if gears == 1 and joint.actuator.motor is None:
            gears = changes["gear_ratio"] = new_gears
        axis = np.divide(joint.axis, np.linalg.norm(joint.axis))
        disc = wanted[0] / gears**2 * (np.eye(3) + np.outer(axis, axis)) / 2
        entries = disc[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        rotor = rotor or Rotor(mass=0.0, inertia=(0.0,) * 6, position=joint.position, rpy=joint.rpy)
        rotor = rotor.model_copy(update={"inertia": tuple(map(_rounded, entries))})
    actuator = joint.actuator.model_copy(update=changes)
    return joint.model_copy(update={"rotor": rotor, "actuator": actuator})


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
