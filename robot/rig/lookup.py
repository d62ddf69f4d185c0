"""Which rig a robot runs on."""

import os
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_config_path

from cheetah.files.errors import InputError, located
from cheetah.files.shipped import shipped_names
from cheetah.model.robot import Robot, load_robot
from robot.process.user import user_settings
from robot.rig.format import Rig, load_rig


def calibrated_rig(robot: str) -> Path:
    """Return where the user's own rig for a robot of this name is kept."""
    return user_config_path("cheetah") / "rigs" / f"{quote(robot, safe='')}.yaml"


def rig_for(robot: Robot, given: str | Path | None = None) -> Rig:
    """Return the rig that is given, or else the user's own, or else the shipped one."""
    own = calibrated_rig(robot.name)
    without_sudo = user_settings() / "rigs" / own.name  # or sudo would lose a calibration
    own = max(filter(Path.is_file, (own, without_sudo)), key=os.path.getmtime, default=own)
    if not (given or own.is_file() or robot.name in shipped_names("rig")):
        raise InputError(f"{robot.name} has no rig. Give one with --rig FILE, or save it as {own}")
    rig = load_rig(given or (own if own.is_file() else robot.name))
    with located(f"{rig.path}: robot"):
        if rig.robot != robot.name and load_robot(rig.robot, rig.folder).name != robot.name:
            raise InputError(f"got {rig.robot!r}, but the controller is for {robot.name}")
    return rig
