"""Where the programs of one user find each other on this machine."""

import contextlib
import fcntl
import hashlib
import os
import socket
import stat
from pathlib import Path

from cheetah.files.errors import InputError, quoted
from cheetah.files.folders import private_folder
from robot.process.messages import LinkError

NAME_VARIABLE = "CHEETAH_SIM_NAME"
_MAX_NAME = 200  # characters


def simulator_name() -> str:
    """Return the name of the simulator that this program is, or attaches to."""
    name = os.environ.get(NAME_VARIABLE) or "default"
    if len(name) > _MAX_NAME:
        raise InputError(
            f"{NAME_VARIABLE}: got {quoted(name)}; expected at most {_MAX_NAME} characters"
        )
    return name


def socket_path(name: str, role: str) -> Path:
    """Return the path of a simulator's socket, in a folder that only this user can enter."""
    folder = private_folder("cheetah")
    return folder / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.{role}"


class SocketServer:
    """A listening socket. The kernel drops its lock in a crash, so none goes stale."""

    def __init__(self, name: str, role: str, owner: tuple[int, int] | None = None) -> None:
        """Root may give the socket to an `owner`, a user's and a group's ID."""
        self._path = socket_path(name, role)
        if owner:
            self._path = _folder_of(*owner) / self._path.name
        self._lock = open(self._path.with_suffix(f".{role}-lock"), "a", opener=_no_link)  # noqa: SIM115
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise LinkError(
                f"a simulator named {name!r} is already running, or a robot's controller. "
                f"Stop it, or set {NAME_VARIABLE} to give this one another name"
            ) from None
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(str(self._path))
        if owner:
            os.chown(self._path, *owner, follow_symlinks=False)
            os.chown(self._lock.fileno(), *owner)
        self._socket.listen()

    def accept(self, timeout: float | None) -> socket.socket | None:
        """Return the next connection, or None after `timeout` seconds."""
        self._socket.settimeout(timeout)
        try:
            connection, _ = self._socket.accept()
        except (TimeoutError, BlockingIOError):
            return None
        connection.settimeout(None)
        return connection

    def close(self) -> None:
        """Give up the name."""
        self._socket.close()
        self._path.unlink(missing_ok=True)
        Path(self._lock.name).unlink(missing_ok=True)
        self._lock.close()


def connect(name: str, role: str) -> socket.socket | None:
    """Return a connection to a simulator, or None if it is not there."""
    path = socket_path(name, role)
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(path))
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    return connection


def _folder_of(user: int, group: int) -> Path:
    """Return the folder of another user's sockets, made if need be, or raise PermissionError."""
    folder = private_folder("cheetah").with_name(f"cheetah-{user}")
    with contextlib.suppress(FileExistsError):
        folder.mkdir(mode=stat.S_IRWXU)
        os.chown(folder, user, group, follow_symlinks=False)
    status = folder.lstat()
    if status.st_uid != user or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise PermissionError(f"{folder} must belong to you alone. Remove it, and try again")
    return folder


def _no_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, stat.S_IRUSR | stat.S_IWUSR)
