"""A controller in another process, as the simulator sees it."""

import socket

from robot.core.events import Event
from robot.link.base import Link
from robot.link.channel import Channel
from robot.process.messages import Message


class SharedMemoryLink(Link):
    """Runs a SimulationBridge in lock step. Its methods raise LinkError once that is gone."""

    def __init__(self, connection: socket.socket) -> None:
        self._channel = channel = Channel(connection, is_simulator=True)
        self.sensors = channel.sensors
        self.operator = channel.operator
        self.commands = channel.commands
        self.report = channel.report

    def tick(self) -> list[Event]:
        self._channel.signal()
        answer = self._channel.wait()
        return answer["events"] if answer else []

    def close(self, refusal: str | None = None) -> None:
        self._channel.send({"op": "quit", "refusal": refusal})
        self._channel.close()

    def _exchange(self, request: Message) -> Message:
        self._channel.send(request)
        return self._channel.wait() or {}
