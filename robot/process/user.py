"""The user who ran the program, also under sudo."""

import contextlib
import os
import pwd
from pathlib import Path

from platformdirs import user_config_path


def sudo_user() -> tuple[int, int] | None:
    """Return the user and group that ran this program with sudo, if one did."""
    if os.geteuid() == 0 and "SUDO_UID" in os.environ:
        return int(os.environ["SUDO_UID"]), int(os.environ.get("SUDO_GID", -1))
    return None


def user_settings() -> Path:
    """Return the folder of the user's settings. Under sudo, that is the user who ran it."""
    if (user := sudo_user()) and not os.environ.get("XDG_CONFIG_HOME"):
        with contextlib.suppress(KeyError):  # an ID without an account has only $HOME
            return Path(pwd.getpwuid(user[0]).pw_dir, ".config", "cheetah")
    return user_config_path("cheetah")


def give_to_user(path: Path) -> None:
    """Give what root has made to the user who ran sudo, or else to the owner of its folder."""
    folder = path.parent.stat()
    with contextlib.suppress(OSError):  # only root can, and nobody else needs to
        os.chown(path, *sudo_user() or (folder.st_uid, folder.st_gid), follow_symlinks=False)
