"""The keys in the user's settings: that of a robot on this computer, and those of paired robots."""

import contextlib
import hashlib
import os
import re
import secrets
import tempfile
from pathlib import Path

from cheetah.files.errors import InputError
from robot.process.user import give_to_user, user_settings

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


def _write(path: Path, key: bytes) -> None:
    """Make a file that is whole and private from its first moment. The first writer wins."""
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
            give_to_user(folder)
    with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=path.parent) as draft:
        draft.write(f"{key.hex()}\n")
        draft.flush()
        os.fsync(draft.fileno())  # a robot's power is often cut
        give_to_user(Path(draft.name))
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)
