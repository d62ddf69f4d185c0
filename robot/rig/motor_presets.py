"""Presets of MIT-frame motors. Ranges vary with the firmware, and a wrong one rescales silently."""

from typing import Any

from cheetah.files.errors import InputError, choose
from robot.rig.format import JointWiring, MotorRanges


def _motor(family: Any, position: float, velocity: float, torque: float) -> MotorRanges:
    return MotorRanges(
        family=family, position_range=position, velocity_range=velocity, torque_range=torque
    )


PRESETS = {
    "mini-cheetah": _motor("mit", 12.5, 65, 18),
    "mini-cheetah-2019-08": _motor("mit", 95.5, 45, 18),
    "mini-cheetah-2018": _motor("mit", 12.5, 45, 18),
    "ak10-9": _motor("cubemars", 12.5, 50, 65),
    "ak40-10": _motor("cubemars", 12.5, 45.5, 5),
    "ak45-10": _motor("cubemars", 12.5, 20, 8),
    "ak45-36": _motor("cubemars", 12.5, 6, 34),
    "ak60-6": _motor("cubemars", 12.5, 45, 15),
    "ak70-10": _motor("cubemars", 12.5, 50, 25),
    "ak80-6": _motor("cubemars", 12.5, 76, 12),
    "ak80-6-v1.1": _motor("cubemars", 12.5, 22.5, 12),
    "ak80-6-v1.0": _motor("cubemars", 95.5, 45, 18),
    "ak80-8": _motor("cubemars", 12.5, 37.5, 32),
    "ak80-9": _motor("cubemars", 12.5, 50, 18),
    "ak80-64": _motor("cubemars", 12.5, 8, 144),
    "dm4310": _motor("damiao", 12.5, 30, 10),
    "dm4310-48v": _motor("damiao", 12.5, 50, 10),
    "dm8009": _motor("damiao", 12.5, 45, 54),
    "dm10010": _motor("damiao", 12.5, 20, 200),
    "dm10010l": _motor("damiao", 12.5, 25, 200),
    "robstride-01": _motor("robstride", 12.57, 44, 17),
}


def preset(name: str) -> MotorRanges:
    """Return the motor of that name, or raise InputError."""
    return PRESETS[choose("motor", name, PRESETS)]


def motor_of(joint: JointWiring) -> MotorRanges:
    """Return a joint's motor, whether the rig names a preset or gives the ranges."""
    if joint.motor is None:
        raise InputError(f"is missing; expected the ranges, or one of {', '.join(PRESETS)}")
    return preset(joint.motor) if isinstance(joint.motor, str) else joint.motor
