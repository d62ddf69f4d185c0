"""Reading a robot's file, of any kind, with the choices that the file leaves open."""

import os
from pathlib import Path

from pydantic import Field

from cheetah.files.errors import InputError, located, match_name
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import find_file, user_path
from cheetah.model.description import Description
from cheetah.model.importing.imported import Imported
from cheetah.model.visuals import drawn_like, with_files

IMPORTED_SUFFIXES = (".urdf", ".xacro", ".xml", ".mjcf")
_SHORT_NAMES = {"m": "mini-cheetah", "3": "cheetah-3"}


class Source(FileModel):
    """A robot file that takes its robot from another."""

    robot: str = Field(alias="from")  # a file, or a shipped robot
    meshes: str | None = None  # the file that it is drawn like
    # For `from` if that is a URDF, a xacro file or MJCF, and otherwise for `meshes`:
    arguments: dict[str, bool | int | float | str] = Field(default_factory=dict)
    lock: dict[str, float] = Field(default_factory=dict)  # [rad] or [m], by joint


def find_robot(name: str | Path, folder: Path = Path()) -> Path:
    """Return the file of a robot, which may be a shipped one."""
    return find_file("robot", _SHORT_NAMES.get(str(name).lower(), name), folder)


def read_robot(path: Path) -> Imported:
    """Return the robot in a file of any kind."""
    if _is_imported(path):
        return _read_one(path, None)
    content = read_yaml(path)
    with located(path):
        if match_name("from", content):
            return read_source(validate(Source, content), path.parent)
        return _described(content, path)


def read_source(source: Source, folder: Path) -> Imported:
    """Return the robot that `source` names, from `folder`."""
    path = find_robot(source.robot, folder)
    looks = find_robot(source.meshes, folder) if source.meshes else None
    chosen = next(filter(_is_imported, filter(None, [path, looks])), None)
    if not chosen and (source.arguments or source.lock):
        raise InputError("arguments and locked joints are for a URDF, a xacro file or MJCF")
    imported = _read_one(path, source if chosen is path else None)
    if not looks:
        return imported
    other = _read_one(looks, source if chosen is looks else None)
    with located(looks):
        return imported._replace(description=drawn_like(imported.description, other.description))


def _is_imported(path: Path) -> bool:
    return path.suffix.lower() in IMPORTED_SUFFIXES


def _read_one(path: Path, choices: Source | None) -> Imported:
    if _is_imported(path):
        from cheetah.model.importing.importer import import_file  # which takes time to import

        given = choices.arguments if choices else {}
        arguments = {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in given.items()}
        return import_file(path, arguments, choices.lock if choices else {})
    content = read_yaml(path)
    with located(path):
        if match_name("from", content):
            raise InputError("takes its robot from yet another file. Name that one")
        return _described(content, path)


def _described(content: object, path: Path) -> Imported:
    folder = path.resolve().parent
    description = validate(Description, content)
    found = with_files(description, lambda file: os.path.normpath(user_path(file, folder)))
    return Imported(found, {}, [], [])
