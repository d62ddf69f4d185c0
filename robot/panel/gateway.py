"""SocketGateway: a robot's end of the local socket.

Each client gets a RobotLink of its own, which reaches the PanelServer through memory. So it is a
panel like any other, under the same rules on who may command.
"""

import dataclasses
import time
from collections.abc import Collection

from cheetah.files.errors import InputError
from cheetah.files.schema import validate
from cheetah.records import Operator
from robot.panel.connections import Connection, Connections
from robot.panel.lcm.access import RobotAccess
from robot.panel.lcm.keys import HOW_TO_PAIR
from robot.panel.lcm.link import RobotLink
from robot.panel.lcm.transport import TO_PANELS, LcmTransport, Transport
from robot.panel.protocol import Drive, Watch
from robot.panel.topics import describe_model, describe_readings
from robot.panel.trajectories import SentTrajectory
from robot.process.messages import LinkError, Message

LOCAL_URL = "local"
_FIRST_STATE = 2.0  # [s] that a new client's request may wait for the robot's description
_STREAMS = ("notice", "samples")  # the topics of which every message counts


class _MemoryTransport:
    """Sends by appending to the list `outgoing`, and takes what others append to `incoming`."""

    def __init__(self, outgoing: list[tuple[str, bytes]]) -> None:
        self.incoming: list[tuple[str, bytes]] = []
        self._outgoing = outgoing

    def send(self, channel: str, data: bytes) -> None:
        self._outgoing.append((channel, data))

    def take(self) -> list[tuple[str, bytes]]:
        taken = self.incoming.copy()
        self.incoming.clear()
        return taken


@dataclasses.dataclass
class _Client:
    transport: _MemoryTransport
    link: RobotLink
    since: float  # [s]
    request: Message | None = None  # that waits for its answer
    forwarded: bool = False  # that request
    drives: bool = False  # it has sent `drive`, so each of its requests is a heartbeat
    state: Message | None = None
    sensed: float = 0.0  # [s] the time of the last readings that it was sent
    status: Message = dataclasses.field(default_factory=dict)


class SocketGateway:
    """Give `open_transport` to the PanelServer, and call `poll` as often as the server's."""

    def __init__(self, connections: Connections | None, robot: RobotAccess) -> None:
        """Without `connections`, it only passes LCM through."""
        self._connections = connections
        self._clients: dict[Connection, _Client] = {}
        self._from_clients: list[tuple[str, bytes]] = []
        self._network: Transport | None = None
        self._robot = robot
        if connections:
            connections.publish("model", describe_model(robot.robot, simulated=False))

    def open_transport(self, url: str, channels: Collection[str]) -> Transport:
        """Return a transport to the local clients and, unless `url` is LOCAL_URL, to LCM."""
        self._network = None if url == LOCAL_URL else LcmTransport(url, channels)
        return self

    def send(self, channel: str, data: bytes) -> None:
        """Publish one of the server's messages."""
        if self._network:
            self._network.send(channel, data)
        if channel == TO_PANELS:
            for client in self._clients.values():
                client.transport.incoming.append((channel, data))

    def take(self) -> list[tuple[str, bytes]]:
        """Return the messages for the server."""
        taken = self._from_clients + (self._network.take() if self._network else [])
        self._from_clients.clear()
        return taken

    def poll(self) -> None:
        """Forward the clients' requests, and give them what the server has sent."""
        while self._connections and (arrived := self._connections.next_request(0.0)):
            connection, request = arrived
            if request is None:
                self._clients.pop(connection, None)
                continue
            client = self._clients.get(connection) or self._add(connection)
            client.request = request
            client.forwarded = False
        for connection, client in self._clients.items():
            if client.request and not client.forwarded:
                try:
                    self._forward(connection, client, client.request)
                except (InputError, LinkError) as error:
                    _answer(connection, client, {"refused": str(error)})
            for message in client.link.poll():
                _pass_on(connection, client, message)
            if connection.sees_readings:
                self._send_readings(connection, client)

    def close(self) -> None:
        """Disconnect the clients."""
        if self._connections:
            self._connections.close()

    def _add(self, connection: Connection) -> _Client:
        transport = _MemoryTransport(self._from_clients)
        link = RobotLink(LOCAL_URL, drives=False, open_bus=lambda *_: transport)
        self._clients[connection] = _Client(transport, link, time.monotonic())
        return self._clients[connection]

    def _forward(self, connection: Connection, client: _Client, request: Message) -> None:
        op = request["op"]
        arguments = request["arguments"]
        if client.state is None and op != "estop":
            if time.monotonic() > client.since + _FIRST_STATE:
                raise InputError("the robot has no room for another panel")
            return
        if op == "drive":
            validate(Drive, arguments).write(Operator())  # a bad heartbeat would get no answer
            client.drives = True
        elif op == "watch":
            wanted = validate(Watch, arguments)
            connection.period = wanted.period
            connection.sees_readings = wanted.readings
        if op == "state":
            _answer(connection, client, {"result": client.state})
        elif op == "trajectory":  # which is too long for LCM
            self._deliver_trajectory(client, arguments)
            _answer(connection, client, {"result": None})
        else:
            client.forwarded = True
            client.link.ask(0, op, arguments)
        if client.drives:
            client.link.heartbeat()

    def _deliver_trajectory(self, client: _Client, arguments: Message) -> None:
        robot = self._robot
        if not client.status.get("paired"):
            raise InputError(HOW_TO_PAIR)
        running = robot.status["motors"] == "on"
        if running and not (client.status["driving"] and robot.status["in_charge"] == "panel"):
            raise InputError("another operator is in charge. This one can tune and stop the robot")
        sent = validate(SentTrajectory, arguments)
        robot.deliver(*sent.message(robot.robot, robot.channels, running))

    def _send_readings(self, connection: Connection, client: _Client) -> None:
        robot = self._robot
        now = time.monotonic()
        is_new = robot.sensors.time != client.sensed
        if connection.period and client.state and is_new and now >= connection.due:
            connection.due = max(connection.due + connection.period, now)
            client.sensed = robot.sensors.time
            readings = describe_readings(robot.sensors, robot.report, client.state["estop"])
            connection.update("readings", readings)


def _pass_on(connection: Connection, client: _Client, message: Message) -> None:
    topic = message.pop("topic", None)
    if topic is None:
        _answer(connection, client, {key: message[key] for key in message if key != "id"})
    elif topic in _STREAMS:
        connection.tell(topic, **message)
    elif topic == "state":
        client.state = message["data"]
        if connection.period:
            connection.update("status", client.status)
        if connection.period and not connection.sees_readings:
            connection.update(topic, client.state)
    elif topic == "status":
        client.status = message["data"] | {"paused": False}  # it changes on every poll
    else:
        connection.update(topic, message["data"])


def _answer(connection: Connection, client: _Client, outcome: Message) -> None:
    if client.request:
        connection.update("status", client.status)
        connection.answer(client.request, **outcome)
        client.request = None
