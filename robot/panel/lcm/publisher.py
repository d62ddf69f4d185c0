"""RobotPublisher: a robot's topics. A panel says what it has, and what was lost is sent again."""

import collections
import copy
import math
import secrets
from collections.abc import Collection
from typing import Any

import numpy as np

from cheetah.records import StopCause
from robot.core.events import NoticeKind
from robot.panel.lcm.access import RobotAccess
from robot.panel.lcm.authority import Authority
from robot.panel.lcm.transport import TO_PANELS, Clock, Transport, pack, sign
from robot.panel.signals import SignalBuffer
from robot.panel.topics import RECORDS, describe_estimate, describe_shape
from robot.process.messages import Message

# [s] between pulses, with a panel and without:
_PULSE = 1 / 30
_IDLE_PULSE = 0.1
_REPEAT = 0.1  # [s] at least, between two sendings of a topic
_NOTICES = 20  # that are kept
_NOTICE_LENGTH = 4000  # characters
_MAX_TICKS = 500  # in a batch of samples


class RobotPublisher:
    """Whatever the number of panels, each message is sent once for all."""

    def __init__(
        self, robot: RobotAccess, authority: Authority, bus: Transport, clock: Clock, key: bytes
    ) -> None:
        self.run = secrets.token_hex(16)  # tells this start of this robot from any other
        self._key = key
        self._robot = robot
        self._authority = authority
        self._bus = bus
        self._clock = clock
        self._shape = describe_shape(robot.robot, robot.robot.bodies)
        self._signal_buffer = SignalBuffer(RECORDS)
        self._recorded = list[str]()
        self._buffered = 0
        self._streams: Collection[str] = ()
        self._kept: Message = {}
        self._versions: dict[str, int] = collections.Counter()
        self._sent_at: dict[str, float] = collections.defaultdict(lambda: -math.inf)
        self._notices = collections.deque[tuple[int, str]](maxlen=_NOTICES)
        self._kinds = collections.deque[NoticeKind](maxlen=_NOTICES)  # of each notice
        self._pulses = 0
        self._pulse_due = 0.0

    def send(self, topic: str, data: Any, **envelope: Any) -> None:
        """Send a topic, stamped with the time."""
        now = self._sent_at[topic] = self._clock()
        message = {"robot": self.run, "time": now, "topic": topic, "data": data, **envelope}
        self._bus.send(TO_PANELS, sign(self._key, TO_PANELS, pack(message)))

    def notify(self, text: str, kind: NoticeKind = "info") -> None:
        """Keep a line for the panels."""
        self._notices.append((self._versions["notices"] + 1, text[-_NOTICE_LENGTH:]))
        self._kinds.append(kind)
        self._keep("notices", list(self._notices))

    def on_tick(self) -> None:
        """Note the latest tick, if anybody plots it."""
        if self._streams and self._buffered < _MAX_TICKS:
            own = self._robot
            self._buffered = self._buffered + 1
            self._signal_buffer.add(
                own.report.time, own.sensors, own.report, own.commands, own.operator
            )

    def supply(self, have: dict[str, int]) -> None:
        """Send each topic of which a panel lacks the latest version."""
        for topic in self._kept:
            due = self._clock() >= self._sent_at[topic] + _REPEAT
            if due and have.get(topic) != self._versions[topic]:
                self._send_kept(topic)

    def refresh(self, watched: bool, streams: Collection[str]) -> None:
        """Send what is due."""
        self._streams, now = streams, self._clock()
        if now < self._pulse_due:
            return
        period = _PULSE if watched else _IDLE_PULSE
        self._pulses = self._pulses + 1
        self._pulse_due = max(self._pulse_due + period, now)
        self._describe()
        self.values()
        status = self._robot.status | {"driver": self._authority.driver}
        state = self._state(status["cause"]) if watched else None
        self.send("pulse", {"count": self._pulses, "status": status, "state": state})
        if self._buffered:
            self._buffered = 0
            columns = self._signal_buffer.take(streams)
            self.send("samples", {name: np.round(each, 5) for name, each in columns.items()})

    def values(self) -> Message:
        """Return the parameters' values, and send them if they have changed."""
        sets = self._robot.controller["parameters"].values()
        values = {name: value for each in sets for name, value in each["values"].items()}
        if self._keep("values", values):
            self._send_kept("values")
        return values

    def _describe(self) -> None:
        own = self._robot.controller
        schemas = {owner: each["schema"] for owner, each in own["parameters"].items()}
        controller = {"name": own["controller"], "modes": own["modes"], "schemas": schemas}
        self._keep("description", {"robot": self._shape, "controller": controller})
        if self._recorded != self._robot.signal_names or "signals" not in self._kept:
            self._recorded = list(self._robot.signal_names)
            self._signal_buffer.name_recorded(self._recorded)
            self._keep("signals", list(self._signal_buffer.places))

    def _state(self, cause: str) -> Message:
        own = self._robot
        stop = own.report.stop_cause or self._authority.stopped * StopCause.OPERATOR
        estop = cause or StopCause(stop).text
        return describe_estimate(own.sensors, own.report, own.operator, self._recorded, estop)

    def _keep(self, topic: str, data: Any) -> bool:
        if changed := data != self._kept.get(topic):
            self._kept[topic] = copy.deepcopy(data)
            self._versions[topic] += 1
        return changed

    def _send_kept(self, topic: str) -> None:
        extra = {"kinds": list(self._kinds)} if topic == "notices" else {}
        self.send(topic, self._kept[topic], version=self._versions[topic], **extra)
