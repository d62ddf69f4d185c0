"""Where the programs of one user find each other on this machine."""

import fcntl
import hashlib
import os
import socket
from pathlib import Path

from cheetah.files.errors import InputError, shown
from cheetah.files.folders import private_folder
from robot.process.messages import LinkError

NAME_VARIABLE = "CHEETAH_SIM_NAME"


def simulator_name() -> str:
    """Return the name of the simulator that this program is, or attaches to."""
    name = os.environ.get(NAME_VARIABLE) or "default"
    if len(name) > 200:
        raise InputError(f"{NAME_VARIABLE}: got {shown(name)}; expected at most 200 characters")
    return name


def socket_path(name: str, role: str) -> Path:
    """Return the path of a simulator's socket, in a folder that only this user can enter."""
    folder = private_folder("cheetah")
    return folder / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.{role}"


class SocketServer:
    """A simulator's listening socket. The kernel drops its lock in a crash, so none goes stale."""

    def __init__(self, name: str, role: str) -> None:
        self._path = socket_path(name, role)
        self._lock = self._path.with_suffix(f".{role}-lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise LinkError(
                f"a simulator named {name!r} is already running. "
                f"Stop it, or set {NAME_VARIABLE} to give this one another name"
            ) from None
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(str(self._path))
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
    path, connection = socket_path(name, role), socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(path))
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    return connection
