"""The server's end of the local socket. Only threads touch it, so a tick never waits."""

import collections
import contextlib
import json
import queue
import socket
import threading
from typing import Any

from robot.core.events import NoticeKind
from robot.panel.protocol import MAX_CONNECTIONS, MAX_REQUEST_BYTES, ROLE, encode
from robot.process.local_socket import SocketServer
from robot.process.messages import Message

_BACKLOG = 256  # messages of each kind that wait for a slow reader; older ones are dropped


class Connection:
    """One window or script. Its requests are taken one at a time, so it cannot flood."""

    def __init__(self, connection: socket.socket, inbox: "queue.Queue[Request]") -> None:
        self.period: float | None = None  # [s] between the states that it watches
        self.due = 0.0  # [s] when it gets the next, on the real clock
        self.signals: list[str] = []  # that it streams
        self.sees_drawings = False
        self.sees_readings = False  # in place of the states
        self._socket = connection
        self._inbox = inbox
        self._latest: dict[str, Message] = {}
        self._queued: collections.deque[Message] = collections.deque(maxlen=_BACKLOG)
        self._answers: collections.deque[Message] = collections.deque(maxlen=_BACKLOG)
        self._changed = threading.Condition()
        self._answered = threading.Semaphore(0)
        self._open = True
        self._writer = threading.Thread(target=self._write, daemon=True)

    def start(self) -> None:
        """Begin to read and write."""
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    def update(self, topic: str, data: Any) -> None:
        """Send a message that replaces any of the same topic which is still waiting."""
        with self._changed:
            self._latest.pop(topic, None)
            self._latest[topic] = {"topic": topic, "data": data}
            self._changed.notify()

    def tell(self, topic: str, data: Any, **extra: str) -> None:
        """Send a message that follows the earlier."""
        with self._changed:
            self._queued.append({"topic": topic, "data": data, **extra})
            self._changed.notify()

    def answer(self, request: Message, **outcome: Any) -> None:
        """Answer a request, after all the messages so far, and take the next."""
        with self._changed:
            self._answers.append({"id": request.get("id"), **outcome})
            self._changed.notify()
        self._answered.release()

    def close(self, patience: float = 0.0) -> None:
        """Hang up, after up to `patience` seconds for the last messages to leave."""
        with self._changed:
            self._open = False
            self._changed.notify()
        self._writer.join(patience)
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._answered.release()

    def _read(self) -> None:
        with contextlib.suppress(OSError), self._socket.makefile("rb") as lines:
            while self._open and (line := lines.readline(MAX_REQUEST_BYTES + 1)):
                if len(line) > MAX_REQUEST_BYTES:
                    self.answer({}, refused=f"a request is at most {MAX_REQUEST_BYTES:,} bytes")
                    break
                if request := _parsed(line):
                    self._inbox.put((self, request))
                else:
                    self.answer({}, refused='expected {"op": name, "arguments": {…}} on one line')
                self._answered.acquire()
        self._inbox.put((self, None))
        self.close(0.5)
        self._socket.close()

    def _write(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._latest or self._queued or self._answers or not self._open
                )
                batch = [*self._latest.values(), *self._queued, *self._answers]
                for waiting in (self._latest, self._queued, self._answers):
                    waiting.clear()
            if not batch:
                return
            with contextlib.suppress(OSError):  # the reader reports it
                self._socket.sendall(b"".join(map(encode, batch)))


Request = tuple[Connection, Message | None]  # None when the peer has left


def _parsed(line: bytes) -> Message | None:
    with contextlib.suppress(ValueError, RecursionError):
        match request := json.loads(line):
            case {"op": str()} if isinstance(request.setdefault("arguments", {}), dict):
                return request if isinstance(request.get("id"), int | str | None) else None
    return None


class Connections:
    """Accepts clients, queues their requests, and keeps each topic for those that come later."""

    def __init__(self, name: str, owner: tuple[int, int] | None = None) -> None:
        """`owner` is as for a SocketServer."""
        self.peers: tuple[Connection, ...] = ()
        self._listener = SocketServer(name, ROLE, owner)
        self._inbox: queue.Queue[Request] = queue.Queue()
        self._kept: dict[str, Any] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._acceptor = threading.Thread(target=self._admit, daemon=True)
        self._acceptor.start()

    def publish(self, topic: str, data: Any) -> None:
        """Tell every peer, also those to come, how something now stands."""
        with self._lock:
            self._kept[topic] = data
            for peer in self.peers:
                peer.update(topic, data)

    def notify(self, text: str, kind: NoticeKind = "info") -> None:
        """Give the peers of the moment a line to show."""
        for peer in self.peers:
            peer.tell("notice", text, kind=kind)

    def next_request(self, timeout: float) -> Request | None:
        """Return a request, which must be answered, or None after `timeout` seconds."""
        try:
            peer, request = self._inbox.get(timeout=max(timeout, 0.0))
        except queue.Empty:
            return None
        if request is None:
            with self._lock:
                self.peers = tuple(each for each in self.peers if each is not peer)
        return peer, request

    def close(self) -> None:
        """Hang up on everybody."""
        self._closed = True
        self._acceptor.join()
        self._listener.close()
        for peer in self.peers:
            peer.close(0.2)

    def _admit(self) -> None:
        while not self._closed:
            if (connection := self._listener.accept(0.1)) is None:
                continue
            if len(self.peers) >= MAX_CONNECTIONS:
                reason = f"a simulator takes at most {MAX_CONNECTIONS} windows and scripts"
                with connection, contextlib.suppress(OSError):
                    connection.sendall(encode({"id": None, "refused": reason}))
                continue
            peer = Connection(connection, self._inbox)
            with self._lock:
                for topic, data in self._kept.items():
                    peer.update(topic, data)
                peer.start()
                self.peers += (peer,)
