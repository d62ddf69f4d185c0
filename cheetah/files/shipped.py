"""Finding the files that ship in config/."""

import difflib
import functools
import os
from pathlib import Path

from cheetah.files.errors import InputError, match_name, quoted, unknown_name


@functools.cache
def config_folder() -> Path:
    """Return config/, which is inside the package in an install and beside it in a clone."""
    package = Path(__file__).resolve().parent.parent
    return package / "config" if (package / "config").is_dir() else package.parent / "config"


def shipped_names(kind: str) -> list[str]:
    """Return the bare names of the shipped files of a kind, such as "robot" or "scenario"."""
    return sorted(path.stem for path in _folder(kind).glob("*.yaml"))


def _folder(kind: str) -> Path:
    return config_folder() / (f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}s")


def user_path(name: str | Path, folder: Path = Path()) -> Path:
    """Return a path as a user wrote it in a file in `folder`. It may start with ~."""
    if "\0" in str(name):
        raise InputError(f"got {quoted(name)}; expected a path")
    return folder / os.path.expanduser(name)  # noqa: PTH111, as Path's raises for an unknown user


def missing_file(kind: str, path: Path) -> str:
    """Say that `path` is no file, with the nearest name in its folder."""
    if path.is_dir():
        return f"{path}: got a folder; expected a {kind} file."
    nearest = difflib.get_close_matches(path.name, [p.name for p in path.parent.glob("*")], 1, 0.8)
    hint = f" Did you mean {nearest[0]!r}?" if nearest and nearest[0] != path.name else ""
    return f"{path}: no such {kind} file.{hint}"


def find_file(kind: str, name: str | Path, folder: Path = Path()) -> Path:
    """Return the file at `name`, relative to `folder`, or else the shipped one of that name."""
    path = user_path(name, folder)
    try:
        if path.exists() and not path.is_dir():
            return path
    except OSError as error:
        raise InputError(f"cannot look for {quoted(str(path))}: {error.strerror}") from None
    names = shipped_names(kind)
    if shipped := match_name(name, names):
        return _folder(kind) / f"{shipped}.yaml"
    if Path(name).suffix or len(Path(name).parts) != 1 or path.is_dir() or not names:
        accepted = f" Give a file, or one of: {', '.join(names)}" if names else ""
        raise InputError(missing_file(kind, path) + accepted)
    raise InputError(f"{unknown_name(kind, str(name), names)}, or the path of a file")
