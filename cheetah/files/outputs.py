"""Files that a command writes: checking them beforehand, and replacing them whole."""

import contextlib
import itertools
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from cheetah.files.errors import InputError

_INPUT_SUFFIXES = (".yaml", ".yml", ".py", ".urdf")  # an input may name further inputs


def check_writable(path: Path | None, *inputs: Path) -> None:
    """Raise InputError if `path` cannot be written, or is an input. It is left as it is."""
    if path is None:
        return
    if os.path.isfile(path):  # noqa: PTH113, as Path's test raises in a folder that is closed to us
        files = filter(os.path.isfile, inputs)
        if path.resolve().suffix.lower() in _INPUT_SUFFIXES or any(map(path.samefile, files)):
            raise InputError(f"{path}: this would overwrite an input. Choose another name")
    if not os.access(f"{path.parent}/.", os.F_OK):
        raise InputError(f"{path}: cannot be written: there is no folder {path.parent}")
    if not os.access(path if os.access(path, os.F_OK) else path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written: permission denied")


def check_suffix(path: Path | None, suffixes: Sequence[str]) -> None:
    """Raise InputError unless `path` ends in one of these, in any letter case."""
    if path and path.suffix.lower() not in suffixes:
        *others, last = filter(None, suffixes)
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"{path}: expected a name that ends in {endings}")


def keep_copy(path: Path, ending: str = "") -> Path:
    """Copy a file to the first of NAME.1, NAME.2 and so on that is free, and return that."""
    names = (path.with_name(f"{path.name}.{number}{ending}") for number in itertools.count(1))
    return Path(shutil.copy2(path, next(name for name in names if not os.path.lexists(name))))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, with the same suffix. It becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():  # a device or a pipe is written, not replaced
        yield path
        return
    draft = target.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        yield draft
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
