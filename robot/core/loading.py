"""Finding a controller by its entry point's name, or as file.py:ClassName."""

import importlib.metadata
import re
from pathlib import Path

from cheetah.files.errors import InputError, match_name, unknown_name
from robot.core.class_files import load_class, names_a_file
from robot.core.controller import RobotController

GROUP = "cheetah.controllers"


def load_controller(name: str, folder: Path = Path()) -> type[RobotController]:
    """Return a controller's class. A file is relative to `folder`."""
    if names_a_file(name):
        return load_class("controller", RobotController, name, folder)
    return importlib.metadata.entry_points(group=GROUP)[entry_point_name(name)].load()


def entry_point_name(given: str) -> str:
    """Return the name of an installed controller, given as mit or as its program, mit-ctrl."""
    names = importlib.metadata.entry_points(group=GROUP).names
    if known := match_name(given, names) or match_name(re.sub("[-_]ctrl$", "", given), names):
        return known
    raise InputError(f"{unknown_name('controller', given, sorted(names))}, or file.py:Class")
