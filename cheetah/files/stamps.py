"""Reading a file again only when it has changed."""

from pathlib import Path

from cheetah.files.errors import InputError
from cheetah.files.shipped import find_file

__all__ = ["stamped"]


def stamped(kind: str, name: str | Path, folder: Path = Path()) -> tuple[Path, int, int]:
    """Return a file's path, time and size: a key for a cache of what is slow to read from it.

    A relative `name` starts from `folder`.
    """
    path = find_file(kind, name, folder)
    if not path.is_file():  # reading a pipe would stall the controller
        raise InputError(f"{path}: is not a file")
    status = path.stat()
    return path, status.st_mtime_ns, status.st_size
