"""Loading a user's class, named as file.py:ClassName."""

import importlib.util
import sys
import traceback
from pathlib import Path
from typing import TypeVar

from cheetah.files.errors import InputError, choose, located
from cheetah.files.shipped import missing_file, user_path

_Base = TypeVar("_Base")


def names_a_file(name: str) -> bool:
    """Return whether `name` is file.py:ClassName or file.py."""
    return ".py:" in name or name.endswith(".py")


def load_class(kind: str, base: type[_Base], name: str, folder: Path) -> type[_Base]:
    """Return the subclass of `base` that `name` means. A file with only one need not name it."""
    file, _, class_name = name.rpartition(":") if ".py:" in name else (name, "", "")
    path = user_path(file, folder)
    spec = importlib.util.spec_from_file_location(f"_{kind}_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(missing_file(kind, path))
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
        if isinstance(value, type) and issubclass(value, base)
        if value is not base and (class_name or value.__module__ == spec.name)
    }
    if not class_name and len(classes) == 1:
        return classes.popitem()[1]
    with located(path):
        if not classes:
            raise InputError(f"it defines no subclass of {base.__name__}")
        if not class_name:
            raise InputError(f"say which class, as {path.name}:Class. It has {', '.join(classes)}")
        return classes[choose(f"{kind} class", class_name, classes)]


def _failure(error: BaseException, file: str | None) -> str:
    """Say on which of its lines a file failed to load, and why."""
    if "source code string cannot contain null bytes" in str(error):
        return f"{error}, as a file in UTF-16 does. Save it as UTF-8"
    if isinstance(error, SyntaxError) and error.filename == file:
        return f"line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == file]
    place = f"line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"
