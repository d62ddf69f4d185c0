"""Connection: all that the window knows of how its messages travel."""

import collections
import itertools
import json
from collections.abc import Callable
from typing import Any, Unpack

from PyQt5.QtCore import QObject, pyqtSignal
from PyQt5.QtNetwork import QLocalSocket

from robot.panel.protocol import ROLE, Arguments, Op, request
from robot.process.local_socket import socket_path
from robot.process.messages import Message

Reply = Callable[[Any], object]


class Connection(QObject):
    """Asks and listens without ever waiting. A subclass supplies `_send`, and calls `receive`."""

    closed = pyqtSignal()
    notified = pyqtSignal(str, str)  # a notice's text, and its NoticeKind
    has_truth = True  # or else the estimate stands in for it

    def __init__(self) -> None:
        super().__init__()
        self.latest: Message = {}  # of each topic
        self._listeners: dict[str, list[Reply]] = collections.defaultdict(list)
        self._waiting: dict[int, tuple[Reply | None, Reply | None]] = {}
        self._numbers = itertools.count()

    def on(self, topic: str, listener: Reply) -> None:
        """Call `listener` with each message of a topic. "refusal" has those that nobody awaits."""
        self._listeners[topic].append(listener)

    def ask(
        self,
        op: Op,
        done: Reply | None = None,
        refused: Reply | None = None,
        **arguments: Unpack[Arguments],
    ) -> None:
        """Send a request. Later, `done` gets its result, or `refused` the reason."""
        number = next(self._numbers)
        self._waiting[number] = done, refused
        self._send(request(number, op, arguments))

    def receive(self, message: Message) -> None:
        """Hand a message to those that it concerns."""
        if "topic" in message:
            self.latest[message["topic"]] = message["data"]
            for listener in self._listeners[message["topic"]]:
                listener(message["data"])
            if message["topic"] == "notice":
                self.notified.emit(message["data"], message.get("kind", "info"))
            return
        done, refused = self._waiting.pop(message["id"], (None, None))
        if "refused" not in message:
            if done:
                done(message["result"])
        elif refused:
            refused(message["refused"])
        else:
            self.receive({"topic": "refusal", "data": message["refused"]})

    def _send(self, line: bytes) -> None:
        raise NotImplementedError


class LocalConnection(Connection):
    """To a simulator on this machine."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._socket = QLocalSocket(self)
        self._socket.readyRead.connect(self._read)
        self._socket.disconnected.connect(self._read)
        self._socket.disconnected.connect(self.closed)
        self._socket.connectToServer(str(socket_path(name, ROLE)))
        self.connected = self._socket.waitForConnected(2000)

    def _send(self, line: bytes) -> None:
        self._socket.write(line)
        self._socket.flush()

    def _read(self) -> None:
        while self._socket.canReadLine():
            self.receive(json.loads(self._socket.readLine().data()))
