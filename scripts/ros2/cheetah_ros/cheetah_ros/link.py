"""Link: the node's end of the local socket. docs/simulate/simulator.md has the protocol."""

import contextlib
import hashlib
import json
import os
import select
import socket
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]  # a JSON object

MAX_REQUEST_BYTES = 2**20
_RETRY = 0.2  # [s] between tries to connect
_ANSWER_TIMEOUT = 10.0  # [s] A simulator does not answer while its controller compiles
_POLL = 0.02  # [s]
_CHUNK = 2**20  # [bytes]


class RefusedError(Exception):
    """Something was not done. The message says why."""


class RealRobotError(Exception):
    """A real robot has answered, and the network can reach this node."""


class Link:
    """Connects whenever a simulator or a robot of this name is there. Call `poll` often."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.admits_robot = False
        self.topics: Message = {}  # the latest data of each
        self.notices: list[tuple[str, str]] = []  # kind and text, for the node to take
        self.connections = 0  # so far
        self._socket: socket.socket | None = None
        self._received = b""
        self._next_try = 0.0  # [s]
        self._asked = 0  # the id of the last request,
        self._answer: Message = {"id": 0}  # and the last answer

    @property
    def connected(self) -> bool:
        """Whether the socket is open."""
        return self._socket is not None

    @property
    def model(self) -> Message | None:
        """The robot's URDF and joints, once it has told them."""
        return self.topics.get("model")

    @property
    def is_robot(self) -> bool:
        """Whether the other end is known to be a real robot."""
        return self.model is not None and not self.model["simulated"]

    @property
    def is_simulator(self) -> bool:
        """Whether the other end is known to be a simulator."""
        return self.model is not None and self.model["simulated"]

    def poll(self, timeout: float = 0.0) -> None:
        """Connect if need be, and take what has arrived, or arrives within `timeout` seconds."""
        if not self._socket:
            self._connect()
        while self._socket and select.select([self._socket], [], [], timeout)[0]:
            timeout = 0.0
            data = b""
            with contextlib.suppress(OSError):
                data = self._socket.recv(_CHUNK)
            if not data:
                self._disconnect()
            *lines, self._received = (self._received + data).split(b"\n")
            for line in lines:
                self._take(json.loads(line))

    def wait(self, done: Callable[[], bool], timeout: float) -> bool:
        """Take messages until `done`, for at most `timeout` seconds. Return whether it is."""
        deadline = time.monotonic() + timeout
        while self._socket and not done():
            if time.monotonic() > deadline:
                return False
            self.poll(_POLL)
        return self.connected

    def tell(self, op: str, **arguments: Any) -> bool:
        """Send a request unless the last is unanswered, so none pile up. Return whether it went."""
        if is_free := self.model is not None and self._is_answered():
            self._send(op, arguments)
        return is_free

    def ask(self, op: str, **arguments: Any) -> Any:
        """Send a request and return its result, or raise RefusedError."""
        self.require_model()
        if op != "estop" and not self.wait(self._is_answered, _ANSWER_TIMEOUT):
            raise RefusedError("the robot does not answer, so nothing was sent")
        self._send(op, arguments)
        if not self.wait(self._is_answered, _ANSWER_TIMEOUT):
            raise RefusedError("the robot did not answer, so this may or may not have been done")
        if "refused" in self._answer:
            raise RefusedError(self._answer["refused"])
        return self._answer["result"]

    def require_model(self) -> None:
        """Raise RefusedError unless a simulator or a robot is there."""
        if not self.model:
            raise RefusedError(f"no simulator or robot named {self.name!r} is running")

    def _is_answered(self) -> bool:
        return self._answer["id"] == self._asked

    def _send(self, op: str, arguments: Message) -> None:
        line = json.dumps({"id": self._asked + 1, "op": op, "arguments": arguments}).encode()
        if len(line) >= MAX_REQUEST_BYTES:
            raise RefusedError(f"a request is at most {MAX_REQUEST_BYTES:,} bytes of JSON")
        if self._socket:
            self._asked += 1
            try:
                self._socket.sendall(line + b"\n")
            except OSError:
                self._disconnect()

    def _take(self, message: Message) -> None:
        if "topic" not in message:
            self._answer = message
        elif message["topic"] == "notice":
            self.notices.append((message.get("kind", "info"), message["data"]))
        else:
            self.topics[message["topic"]] = message["data"]
        if self.is_robot and not self.admits_robot:
            self._disconnect()
            raise RealRobotError

    def _connect(self) -> None:
        if time.monotonic() < self._next_try:
            return
        self._next_try = time.monotonic() + _RETRY
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(_ANSWER_TIMEOUT)
        try:
            connection.connect(str(_socket_path(self.name)))
        except OSError:
            connection.close()
        else:
            self._socket = connection
            self.connections += 1

    def _disconnect(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._received = b""
        self._answer = {"id": self._asked}
        self.topics = {}


def _socket_path(name: str) -> Path:
    """Raise OSError unless its folder is there, and is this user's alone."""
    folder = Path(f"/tmp/cheetah-{_user()}")
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise PermissionError(folder)
    return folder / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.panel"


def _user() -> int:
    """Return the user's ID. Under `unshare --map-root-user`, that is not root's but their own."""
    with contextlib.suppress(OSError, ValueError):
        inside, outside, count = map(int, Path("/proc/self/uid_map").read_text("ascii").split())
        if count == 1 and inside == os.getuid():
            return outside
    return os.getuid()
