"""Finding a controller by its entry point's name, or as file.py:ClassName."""

import importlib.metadata
from pathlib import Path

from cheetah.files.errors import InputError, match_name, unknown_name
from robot.class_files import load_class, names_a_file
from robot.controller import RobotController

GROUP = "cheetah.controllers"


def load_controller(name: str, folder: Path = Path()) -> type[RobotController]:
    """Return a controller's class. A file is relative to `folder`."""
    if names_a_file(name):
        return load_class("controller", RobotController, name, folder)
    points = importlib.metadata.entry_points(group=GROUP)
    if known := match_name(name, points.names):
        return points[known].load()
    raise InputError(f"{unknown_name('controller', name, sorted(points.names))}, or file.py:Class")
