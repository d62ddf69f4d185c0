"""Folders that the programs keep their own files in."""

import contextlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def private_folder(name: str) -> Path:
    """Return a folder in /tmp that only this user can enter, or raise PermissionError."""
    folder = Path("/tmp") / f"{name}-{_user()}"  # not TMPDIR, which may differ by terminal
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must belong to you alone. Remove it, and try again")
    return folder


def cache_folder() -> Path:
    """Return the user's cache folder, or a private one if their home cannot be written."""
    with contextlib.suppress(OSError):
        folder = user_cache_path("cheetah")  # whose `ensure_exists` fails in a user namespace
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return private_folder("cheetah-cache")


def _user() -> int:
    """Return the user's ID. Under `unshare --map-root-user`, that is not root's but their own."""
    with contextlib.suppress(OSError, ValueError):  # only Linux has the map, of one range here
        inside, outside, count = map(int, Path("/proc/self/uid_map").read_text("ascii").split())
        if count == 1 and inside == os.getuid():
            return outside
    return os.getuid()
