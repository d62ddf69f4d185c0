"""Folders that the programs keep their own files in."""

import contextlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def private_folder(name: str) -> Path:
    """Return a folder in /tmp that only this user can enter, or raise PermissionError."""
    folder = Path("/tmp") / f"{name}-{os.getuid()}"  # not TMPDIR, which may differ by terminal
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must belong to you alone. Remove it, and try again")
    return folder


def cache_folder() -> Path:
    """Return the user's cache folder, or a private one if their home cannot be written."""
    with contextlib.suppress(OSError):
        folder = user_cache_path("cheetah", ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder
    return private_folder("cheetah-cache")
