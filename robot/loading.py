"""Finding a controller by its entry point's name, or as file.py:ClassName."""

import importlib.metadata
import importlib.util
import sys
import traceback
from pathlib import Path

from cheetah.files.errors import InputError, choose, located, match_name, unknown_name
from cheetah.files.shipped import missing_file, user_path
from robot.controller import RobotController

GROUP = "cheetah.controllers"


def load_controller(name: str, folder: Path = Path()) -> type[RobotController]:
    """Return a controller's class. A file is relative to `folder`."""
    file, _, class_name = name.rpartition(":") if ".py:" in name else (name, "", "")
    if file.endswith(".py"):
        return _from_file(user_path(file, folder), class_name)
    points = importlib.metadata.entry_points(group=GROUP)
    if known := match_name(name, points.names):
        return points[known].load()
    raise InputError(f"{unknown_name('controller', name, sorted(points.names))}, or file.py:Class")


def _from_file(path: Path, class_name: str) -> type[RobotController]:
    spec = importlib.util.spec_from_file_location(f"_controller_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(missing_file("controller", path))
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    if str(path.parent.resolve()) not in sys.path:  # it may import its neighbours, as a script can
        sys.path.append(str(path.parent.resolve()))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: {_failure(error, spec.origin)}") from None
    classes = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, RobotController)
        if value is not RobotController and (class_name or value.__module__ == spec.name)
    }
    if not class_name and len(classes) == 1:
        return classes.popitem()[1]
    with located(path):
        if not classes:
            raise InputError("it defines no subclass of RobotController")
        if not class_name:
            raise InputError(f"say which class, as {path.name}:Class. It has {', '.join(classes)}")
        return classes[choose("controller class", class_name, classes)]


def _failure(error: BaseException, file: str | None) -> str:
    """Say on which of its lines a file failed to load, and why."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == file]
    place = f"line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"
