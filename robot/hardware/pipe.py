"""PacketPipe: a socket between two of a robot's processes, on which neither ever waits."""

import itertools
import json
import socket

from cheetah.jit import Record
from robot.process.messages import LinkError, Message, json_default

_RECORDS = b"R"
_JSON = b"J"
MAX_BYTES = 200_000  # of a message, which the kernel's default buffer holds


def pipe_pair() -> tuple[socket.socket, socket.socket]:
    """Return the two ends of a pipe."""
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


class PacketPipe:
    """Carries records or JSON, whole and in order. What does not fit in its queue is dropped."""

    def __init__(self, end: socket.socket | int, *incoming: Record) -> None:
        """`incoming` are the records that the other end sends."""
        self._socket = socket.socket(fileno=end) if isinstance(end, int) else end
        self._socket.setblocking(False)
        self._buffer = memoryview(bytearray(MAX_BYTES))
        starts = itertools.accumulate((len(record.raw) for record in incoming), initial=1)
        self._incoming = [
            (record.raw, self._buffer[start : start + len(record.raw)])
            for record, start in zip(incoming, starts, strict=False)
        ]

    def fileno(self) -> int:
        """For `select`."""
        return self._socket.fileno()

    def send(self, message: Message) -> bool:
        """Return whether the message was queued."""
        data = _JSON + json.dumps(message, default=json_default).encode()
        return len(data) <= MAX_BYTES and self._send(data)

    def send_records(self, *records: Record) -> bool:
        """Return whether the records were queued."""
        return self._send(b"".join([_RECORDS, *[record.raw for record in records]]))

    def receive(self) -> Message | None:
        """Return the next message, {} if it was the records, or None if there is none.

        Raise LinkError once the other end has closed.
        """
        try:
            size = self._socket.recv_into(self._buffer)
        except BlockingIOError:
            return None
        except ConnectionResetError:  # it closed with ours unread; its own are still queued
            return self.receive()
        if not size:
            raise LinkError("the other process has ended")
        if self._buffer[0] == _JSON[0]:
            return json.loads(bytes(self._buffer[1:size]))
        for record, received in self._incoming:
            record[:] = received
        return {}

    def close(self) -> None:
        """Hang up."""
        self._socket.close()

    def _send(self, data: bytes) -> bool:
        try:
            return bool(self._socket.send(data))
        except OSError:  # full, or closed, which `receive` reports
            return False


class Answer(Record):
    """What goes with the controller's commands to the watchdog."""

    sampled: float  # [s] the time of the sensors that they answer
    stop_cause: int
