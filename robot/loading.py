"""Finding a controller by its entry point's name, or as file.py:ClassName."""

import importlib.metadata
import importlib.util
import sys
from pathlib import Path

from cheetah.files.errors import InputError, choose, match_name, unknown_name
from robot.controller import RobotController

GROUP = "cheetah.controllers"


def load_controller(name: str, folder: Path = Path()) -> type[RobotController]:
    """Return a controller's class. A file is relative to `folder`."""
    file, _, class_name = name.rpartition(":") if ".py:" in name else (name, "", "")
    if file.endswith(".py"):
        return _from_file(folder / Path(file).expanduser(), class_name)
    points = importlib.metadata.entry_points(group=GROUP)
    if known := match_name(name, points.names):
        return points[known].load()
    raise InputError(f"{unknown_name('controller', name, sorted(points.names))}, or file.py:Class")


def _from_file(path: Path, class_name: str) -> type[RobotController]:
    spec = importlib.util.spec_from_file_location(f"_controller_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"{path}: no such controller file")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    if str(path.parent.resolve()) not in sys.path:  # it may import its neighbours, as a script can
        sys.path.append(str(path.parent.resolve()))
    spec.loader.exec_module(module)
    classes = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, RobotController)
        if value is not RobotController and (class_name or value.__module__ == spec.name)
    }
    if not class_name and len(classes) == 1:
        return classes.popitem()[1]
    return classes[choose(f"controller class in {path}:", class_name, classes)]
