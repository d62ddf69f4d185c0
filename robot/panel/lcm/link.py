"""RobotLink: a panel's end of Robot mode. It gives the topics that a simulator gives."""

import collections
import dataclasses
import itertools
import math
import secrets
import time
from typing import Any, Protocol

from robot.panel.lcm import transport
from robot.panel.lcm.keys import HOW_TO_PAIR, held_keys
from robot.panel.lcm.transport import POSE
from robot.panel.protocol import encode
from robot.panel.topics import world_around
from robot.process.messages import Message

SILENCE = 0.5  # [s] without a message, after which a robot counts as silent
_HEARTBEAT = 0.02  # [s] between sendings of each kind
_WATCH = 0.2  # [s] between sendings of each kind
_RETRY = 0.08  # [s] between sendings of each kind
_KEY_SEARCH = 1.0  # [s] between looks at the settings, so that pairing needs no restart
_PULSES = 90  # over which losses are counted
_MESSAGE_KEYS = {"robot", "time", "topic", "data"}
_TWO_ROBOTS = "Two robots answer on this URL. Give each a port of its own"
_ONLY_POSES = "Something sends poses. If it is Cheetah-Software's controller, add --original"
_UNHEARD_PULSES = 20  # without a description, after which the robot cannot be hearing us


class PanelLink(Protocol):
    """Never waits. The heartbeat is sent by `poll`, so it stops if the caller hangs."""

    def ask(self, number: int, op: str, arguments: Message) -> None:
        """Take a request. Its answer comes from a later `poll`, whatever the robot does."""

    def poll(self) -> list[Message]:
        """Send what is due, and return the topics and answers that have come."""

    def close(self) -> None:
        """Leave the robot."""


def unanswered(number: int | None, reason: str) -> Message:
    """Return the refusal that a link makes up when the robot gives none."""
    return {"id": number, "refused": reason, "unanswered": True}


@dataclasses.dataclass
class _Pending:
    number: int  # the caller's
    message: Message
    data: bytes  # as it is sent
    asked: float  # [s]
    sent: float = -math.inf  # [s]


@dataclasses.dataclass
class _Run:
    """What is known of one start of one robot."""

    name: str = ""
    key: bytes | None = None  # that its messages are signed with, if this user holds it
    time: float = 0.0  # [s] its latest stamp,
    heard: float = -math.inf  # [s] and when that came
    versions: dict[str, int] = dataclasses.field(default_factory=dict)
    values: Message | None = None
    status: Message = dataclasses.field(default_factory=dict)
    pulses: collections.deque[int] = dataclasses.field(
        default_factory=lambda: collections.deque(maxlen=_PULSES)
    )
    notice: int = 0  # the number of the last one
    sampled: float = -math.inf  # [s] of the last sample


class RobotLink:
    """A PanelLink to our controller. One that `drives` can be in charge of the motors."""

    def __init__(
        self,
        url: str,
        drives: bool = True,
        open_bus: transport.TransportOpener = transport.LcmTransport,
        clock: transport.Clock = time.monotonic,
    ) -> None:
        self._url = url
        self._drives = drives
        self._clock = clock
        self._bus = open_bus(url, (transport.TO_PANELS, POSE))
        self._name = secrets.token_hex(4)
        self._ids = itertools.count(1)
        self._run = _Run()
        self._input: Message = {}
        self._signals: list[str] = []
        self._edits = collections.deque[_Pending]()
        self._stops = list[_Pending]()
        self._out: list[Message] = []
        self._beat = self._watched = self._rival = self._pose = -math.inf  # [s] of the last
        self._watches = collections.deque[tuple[int, float]](maxlen=10)  # id, and when sent
        self._round_trip: float | None = None  # [s]
        self._keys: list[bytes] = []
        self._keys_read = -math.inf  # [s]

    def ask(self, number: int, op: str, arguments: Message) -> None:
        if op == "drive" and self._run.name and not self._run.key:
            self._out.append({"id": number, "refused": HOW_TO_PAIR})
            return
        if op == "drive":
            self._input = arguments
            self._beat = -math.inf
        elif op == "watch":
            self._signals = list(arguments.get("signals", ()))
            self._watched = -math.inf
        if op in ("drive", "watch"):
            self._out.append({"id": number, "result": None})
            return
        message = self._request(op, arguments)
        pending = _Pending(number, message, self._packed(message), self._clock())
        if op == "estop":
            self._stops.append(pending)
            self._send_again(pending)
        elif self._phase() != "running":
            self._out.append(unanswered(number, "the robot is silent, so nothing was sent"))
        elif self._has_rival() and arguments.get("values") != {"control_mode": 0}:
            self._out.append({"id": number, "refused": _TWO_ROBOTS})
        elif len(encode(pending.message)) > transport.MAX_REQUEST_BYTES:
            reason = f"a request to a robot is at most {transport.MAX_REQUEST_BYTES} bytes"
            self._out.append({"id": number, "refused": reason})
        else:
            self._edits.append(pending)

    def poll(self) -> list[Message]:
        for channel, data in self._bus.take():
            if channel == POSE:
                self._pose = self._clock()
            elif isinstance(message := transport.unpack(data, transport.MAX_TOPIC_BYTES), dict):
                self._take(message, self._signer(data))
        self._send_due()
        out = self._out
        self._out = []
        return [{"topic": "status", "data": self._status()}, *out]

    def heartbeat(self) -> None:
        """Send the last `drive` again, which shows that the operator is still there."""
        if self._run.key:
            self._send(self._request("drive", self._input))

    def close(self) -> None:
        """A robot notices by itself."""

    def _request(self, op: str, arguments: Message) -> Message:
        stamp = {"robot": self._run.name, "heard": self._run.time}
        return {
            "panel": self._name,
            "id": next(self._ids),
            "op": op,
            "arguments": arguments,
        } | stamp

    def _packed(self, message: Message) -> bytes:
        """Sign a request when made, so that its stamp comes from a message with the same key."""
        data = transport.pack(message)
        key = self._run.key
        return transport.sign(key, transport.TO_ROBOT, data) if key else data

    def _signer(self, message: bytes) -> bytes | None:
        """Return the key that a message is signed with, if this user holds it."""
        if self._run.key and transport.is_signed(self._run.key, transport.TO_PANELS, message):
            return self._run.key
        if self._clock() >= self._keys_read + _KEY_SEARCH:
            self._keys = held_keys()
            self._keys_read = self._clock()
        return next(
            (key for key in self._keys if transport.is_signed(key, transport.TO_PANELS, message)),
            None,
        )

    def _send(self, message: Message) -> None:
        self._bus.send(transport.TO_ROBOT, self._packed(message))

    def _send_again(self, pending: _Pending) -> None:
        if (now := self._clock()) >= pending.sent + _RETRY:
            pending.sent = now
            self._bus.send(transport.TO_ROBOT, pending.data)

    def _send_due(self) -> None:
        now = self._clock()
        if self._drives and self._run.key and now >= self._beat + _HEARTBEAT:
            self._beat = now
            self.heartbeat()
        if now >= self._watched + _WATCH:
            watch = self._request("watch", {"signals": self._signals, "have": self._run.versions})
            self._watched = now
            self._watches.append((watch["id"], now))
            self._send(watch)
        while self._edits and now > self._edits[0].asked + transport.REQUEST_LIFE + SILENCE:
            reason = "the robot did not answer, so this may or may not have been done"
            self._out.append(unanswered(self._edits.popleft().number, reason))
        # An e-stop is sent until it is confirmed. Edits go one by one, to stay in order.
        for pending in self._stops[-1:] or itertools.islice(self._edits, 1):
            self._send_again(pending)

    def _take(self, message: Message, key: bytes | None) -> None:
        if not message.keys() >= _MESSAGE_KEYS:
            return
        if message["robot"] == self._run.name and key != self._run.key:
            if self._run.key:  # it is not from the robot
                return
            self._run = _Run()  # paired just now. What was heard before may be false
        if message["robot"] != self._run.name:
            if self._clock() < self._run.heard + SILENCE:
                self._rival = self._clock()
                return
            self._run = _Run(message["robot"], key)
            self._watched = self._rival = -math.inf
        run = self._run
        topic = message["topic"]
        data = message["data"]
        if message["time"] >= run.time:
            run.time = message["time"]
            run.heard = self._clock()
        if topic == "pulse":
            self._take_pulse(data)
        elif topic == "answer" and data["panel"] == self._name:
            self._take_answer(data)
        elif topic == "samples" and data["t"][0] > run.sampled:
            run.sampled = data["t"][-1]
            self._tell(topic, data)
        elif message.get("version", 0) > run.versions.get(topic, 0):
            run.versions[topic] = message["version"]
            self._take_kept(topic, data, message.get("kinds", []))

    def _take_pulse(self, pulse: Message) -> None:
        run = self._run
        if not run.pulses or pulse["count"] > run.pulses[-1]:
            run.pulses.append(pulse["count"])
            run.status = pulse["status"]
            if pulse["state"] and self._described():
                self._tell("state", pulse["state"])

    def _take_answer(self, answer: Message) -> None:
        outcome = {key: answer[key] for key in answer.keys() & {"result", "refused"}}
        if answer.get("op") == "estop":
            if self._stops and answer["id"] == self._stops[-1].message["id"]:
                self._out += [{"id": each.number} | outcome for each in self._stops]
                self._stops.clear()
        elif self._run.key and not answer["signed"]:
            return  # to a stranger that used this panel's name
        elif (sent := dict(self._watches).get(answer["id"])) is not None:
            self._round_trip = self._clock() - sent
        elif self._edits and answer["id"] == self._edits[0].message["id"]:
            self._out.append({"id": self._edits.popleft().number} | outcome)

    def _take_kept(self, topic: str, data: Any, kinds: list[str]) -> None:
        run = self._run
        if topic == "description":
            self._tell("world", world_around(data["robot"]))
            self._tell("controller", data["controller"])
        elif topic == "values":
            run.values = data
        elif topic == "signals":
            self._tell(topic, data)
        elif topic == "notices":
            for (number, text), kind in zip(data, kinds or ["info"] * len(data), strict=False):
                if number > run.notice:
                    run.notice = number
                    self._out.append({"topic": "notice", "data": text, "kind": kind})
        if topic in ("description", "values") and self._described():
            self._tell("values", run.values)

    def _tell(self, topic: str, data: Any) -> None:
        self._out.append({"topic": topic, "data": data})

    def _described(self) -> bool:
        return self._run.versions.keys() >= {"description", "values"}

    def _has_rival(self) -> bool:
        return self._clock() < self._rival + SILENCE

    def _phase(self) -> str:
        if not (self._described() and self._run.status):
            return "searching"
        return "running" if self._clock() < self._run.heard + SILENCE else "silent"

    def _status(self) -> Message:
        run = self._run
        now = self._clock()
        warning = _TWO_ROBOTS if self._has_rival() else ""
        if not run.name and now < self._pose + SILENCE:
            warning = _ONLY_POSES
        elif (
            self._phase() == "searching"
            and now < run.heard + SILENCE
            and len(run.pulses) > _UNHEARD_PULSES
        ):
            warning = "A robot is heard, but it does not hear this computer. Put ttl=1 in the URL"
        expected = run.pulses[-1] - run.pulses[0] + 1 if run.pulses else 0
        return run.status | {
            "phase": self._phase(),
            "url": self._url,
            "silence": now - run.heard,
            "round_trip": self._round_trip,
            "loss": 1 - len(run.pulses) / expected if expected else 0.0,
            "paired": run.key is not None,
            "driving": run.status.get("driver") == self._name,
            "stopping": bool(self._stops),
            "warning": warning,
        }
