"""Shared memory, two semaphores and a socket: what both processes hold.

The two take turns. A tick passes through the memory, and costs one semaphore each way. Anything
else is a line of JSON on the socket, which a thread turns into the same wake-up. That thread also
sees the socket close when the other process dies, so nobody needs a time-out, and a process that
is stopped in a debugger is simply waited for.
"""

import collections
import contextlib
import json
import mmap
import secrets
import socket
import threading
from time import perf_counter

import posix_ipc

from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.process.messages import LinkError, Message

_RECORDS = (Sensors, Operator, LegCommands, Report)
_SIZES = [record.dtype.itemsize for record in _RECORDS]
_LAYOUT = str([record.dtype.descr for record in _RECORDS])
_POLLING = 250e-6  # [s] which covers a tick, and the waking of the other core
_MOST_SLEEPS = 255  # between two tries at polling


class Channel:
    """One end. The simulator's creates the shared objects, and the controller's opens them."""

    def __init__(self, connection: socket.socket, is_simulator: bool) -> None:
        self._socket = connection
        self._lines = connection.makefile("rb")
        self._peer = "controller" if is_simulator else "simulator"
        # Turns without polling: those left, and in all:
        self._sleeps = 0
        self._backoff = 0
        self._inbox: collections.deque[Message | None] = collections.deque()
        try:
            memory, ours, theirs = self._create() if is_simulator else self._open()
        except BaseException:
            self._lines.close()
            connection.close()
            raise
        self._wake = ours
        self.signal = theirs.release
        self.sensors = Sensors(memory)
        self.operator = Operator(memory, sum(_SIZES[:1]))
        self.commands = LegCommands(memory, sum(_SIZES[:2]))
        self.report = Report(memory, sum(_SIZES[:3]))
        self._reader = threading.Thread(target=self._read_messages, daemon=True)
        self._reader.start()

    def send(self, message: Message) -> None:
        """Hand over the turn with a message. `signal` hands it over without one."""
        with contextlib.suppress(ConnectionError):  # the next `wait` reports it
            self._socket.sendall(json.dumps(message, default=str).encode() + b"\n")

    def wait(self) -> Message | None:
        """Wait for the turn, and return the message that came with it, if any."""
        if posix_ipc.SEMAPHORE_VALUE_SUPPORTED:
            self._poll()
        while True:
            try:
                self._wake.acquire()
                break
            except posix_ipc.SignalError:  # Python has yet to run the signal's handler
                continue
        if not self._inbox:
            return None
        if self._inbox[0] is None:
            self._wake.release()  # so that waiting again fails again
            raise LinkError(f"the {self._peer} is gone")
        return self._inbox.popleft()

    def close(self) -> None:
        """Hang up."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.join()
        self._lines.close()
        self._socket.close()

    def _poll(self) -> None:
        """Stay awake for a turn that comes at once, since waking a core takes as long as a tick.

        Where that fails, as in real time or on one core, it is tried ever more rarely.
        """
        if self._sleeps:
            self._sleeps -= 1
            return
        end = perf_counter() + _POLLING
        while not self._wake.value:
            if perf_counter() > end:
                self._sleeps = self._backoff = min(2 * self._backoff + 1, _MOST_SLEEPS)
                return
        self._backoff //= 2

    def _read_messages(self) -> None:
        with contextlib.suppress(LinkError):
            while True:
                self._inbox.append(self._read())
                self._wake.release()
        self._inbox.append(None)
        self._wake.release()

    def _read(self) -> Message:
        try:
            return json.loads(self._lines.readline())
        except (OSError, ValueError):
            raise LinkError(f"the {self._peer} is gone") from None

    def _create(self) -> tuple[mmap.mmap, posix_ipc.Semaphore, posix_ipc.Semaphore]:
        """Names exist only until both sides have opened them, so a crash leaves none behind."""
        if self._read().get("layout") != _LAYOUT:
            self.send({"refused": "the simulator is of another version than the controller"})
            raise LinkError("refused a controller of another version")
        name = f"/cheetah-{secrets.token_hex(8)}"
        with contextlib.ExitStack() as names:
            segment = posix_ipc.SharedMemory(name, posix_ipc.O_CREX, size=sum(_SIZES))
            names.callback(segment.unlink)
            memory = _mapped(segment)
            semaphores = [posix_ipc.Semaphore(name + end, posix_ipc.O_CREX) for end in "sc"]
            for semaphore in semaphores:
                names.callback(semaphore.unlink)
            self.send({"name": name})
            self._read()
        return memory, semaphores[0], semaphores[1]

    def _open(self) -> tuple[mmap.mmap, posix_ipc.Semaphore, posix_ipc.Semaphore]:
        self.send({"layout": _LAYOUT})
        offer = self._read()
        if "refused" in offer:
            raise LinkError(offer["refused"])
        name = offer["name"]
        try:
            memory = _mapped(posix_ipc.SharedMemory(name))
            ours = posix_ipc.Semaphore(name + "c")
            theirs = posix_ipc.Semaphore(name + "s")
        except posix_ipc.ExistentialError:
            raise LinkError("the simulator is gone") from None
        self.send({})
        return memory, ours, theirs


def _mapped(segment: posix_ipc.SharedMemory) -> mmap.mmap:
    memory = mmap.mmap(segment.fd, segment.size)
    segment.close_fd()
    return memory
