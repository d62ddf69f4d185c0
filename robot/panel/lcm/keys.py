"""The keys in the user's settings: that of a robot on this computer, and those of paired robots."""

import contextlib
import hashlib
import os
import pwd
import re
import secrets
import tempfile
from pathlib import Path

from platformdirs import user_config_path

from cheetah.files.errors import InputError

KEY_VARIABLE = "CHEETAH_KEY_FILE"
HOW_TO_PAIR = (
    "this computer is not paired with the robot, so it can only watch and press the e-stop. "
    "Pair it with: cheetah-robot pair USER@ROBOT"
)
KEY_BYTES = 32
_KEY = re.compile(rb"[0-9a-fA-F]{%d}" % (2 * KEY_BYTES))
_LONGEST_FILE = 1024  # [bytes]
_OTHERS = 0o077  # the permissions of all but a file's owner


def key_file() -> Path:
    """Return where a robot on this computer keeps its key."""
    return Path(os.environ.get(KEY_VARIABLE) or user_settings() / "key")


def own_key() -> bytes:
    """Return the key of a robot on this computer, made if need be. Raise InputError or OSError."""
    path = key_file()
    if not path.exists():
        _write(path, secrets.token_bytes(KEY_BYTES))
    if path.stat().st_mode & _OTHERS:
        raise InputError(
            f"{path}: other users can open this key. Delete it to get a new one, "
            "or keep it with `chmod 600`"
        )
    return read_key(path)


def held_keys() -> list[bytes]:
    """Return the key of every robot that this user may command."""
    keys = []
    for path in (key_file(), *user_settings().glob("paired/*.key")):
        with contextlib.suppress(InputError, OSError):  # that robot will say how to pair
            keys.append(read_key(path))
    return keys


def hold_key(key: bytes) -> Path:
    """Keep another robot's key, and return its file."""
    path = user_settings() / "paired" / f"{hashlib.sha256(key).hexdigest()[:16]}.key"
    path.unlink(missing_ok=True)  # it may be damaged
    _write(path, key)
    return path


def read_key(path: Path) -> bytes:
    """Return the key in a file, or raise InputError or OSError."""
    with path.open("rb") as file:
        text = file.read(_LONGEST_FILE).removeprefix(b"\xef\xbb\xbf").strip()
    if not _KEY.fullmatch(text):
        raise InputError(f"{path} is not a key; expected {2 * KEY_BYTES} hexadecimal digits")
    return bytes.fromhex(text.decode())


def _sudo_user() -> tuple[int, int] | None:
    """Return the user and group that ran this program with sudo, if one did."""
    if os.geteuid() == 0 and "SUDO_UID" in os.environ:
        return int(os.environ["SUDO_UID"]), int(os.environ.get("SUDO_GID", -1))
    return None


def user_settings() -> Path:
    """Return the folder of the user's settings. Under sudo, that is the user who ran it."""
    if (user := _sudo_user()) and not os.environ.get("XDG_CONFIG_HOME"):
        with contextlib.suppress(KeyError):  # an ID without an account has only $HOME
            return Path(pwd.getpwuid(user[0]).pw_dir, ".config", "cheetah")
    return user_config_path("cheetah")


def _write(path: Path, key: bytes) -> None:
    """Make a file that is whole and private from its first moment. The first writer wins."""
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
            _hand_over(folder)
    with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=path.parent) as draft:
        draft.write(f"{key.hex()}\n")
        draft.flush()
        os.fsync(draft.fileno())  # a robot's power is often cut
        _hand_over(Path(draft.name))
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)


def _hand_over(path: Path) -> None:
    """Give what root has made to the user who ran sudo, or else to the owner of its folder."""
    folder = path.parent.stat()
    with contextlib.suppress(OSError):  # only root can, and nobody else needs to
        os.chown(path, *_sudo_user() or (folder.st_uid, folder.st_gid), follow_symlinks=False)
