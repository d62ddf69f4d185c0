"""OriginalLink: a panel's end, where the robot runs Cheetah-Software.

That robot tells neither its parameters nor their values, and acts on a request however old it is.
"""

import collections
import dataclasses
import math
import time
from typing import Any

import numpy as np

from cheetah.files.errors import InputError, quoted
from cheetah.files.schema import validate
from cheetah.model.robot import Robot
from cheetah.records import Operator, Report, Sensors
from lcm_types import cheetah_visualization_lcmt, leg_control_data_lcmt, state_estimator_lcmt
from robot.panel.lcm import transport
from robot.panel.lcm.link import SILENCE, unanswered
from robot.panel.lcm.transport import POSE
from robot.panel.legacy import messages as original
from robot.panel.legacy.messages import Exchange
from robot.panel.legacy.parameter_names import OriginalNames
from robot.panel.protocol import Drive
from robot.panel.signals import SignalBuffer
from robot.panel.topics import describe_estimate, describe_shape, world_around
from robot.process.messages import Message

_GAMEPAD = 1 / 60  # [s] between sendings
_RETRY = 0.1  # [s] between sendings
_LEGS = "leg_control_data"
_ESTIMATE = "state_estimator"
_KNOWN = ("position", "quat", "rpy", "v_world", "omega_world", "omega_body", "q", "qd")
_STOPPED = "this panel has asked for Passive"


@dataclasses.dataclass
class _Edit:
    number: int | None  # the caller's; None for the values of the start
    values: Message
    deadline: float  # [s]
    done: Message = dataclasses.field(default_factory=dict)


class OriginalLink:
    """A PanelLink that sends `start`, and then only edits that `names` has let through."""

    def __init__(
        self,
        url: str,
        names: OriginalNames,
        robot: Robot,
        start: Message,
        drives: bool = True,
        open_bus: transport.TransportOpener = transport.LcmTransport,
        clock: transport.Clock = time.monotonic,
    ) -> None:
        self._url = url
        self._names = names
        self._drives = drives
        self._clock = clock
        self._bus = open_bus(url, (original.RESPONSES, POSE, _LEGS, _ESTIMATE))
        self._edits = collections.deque[_Edit]()
        self._start = _Edit(None, start | {"control_mode": 0}, math.inf) if start else None
        self._values: Message = {}  # that it has echoed
        self._input = Drive()
        self._stopped = False
        self._signals = list[str]()
        self._flight: Exchange | None = None  # the last request, until it is echoed,
        self._carried = _Edit(None, {}, 0.0)  # and the edit that it is of
        self._numbered = 0
        self._round_trip = math.nan
        self._sent = self._beat = self._heard = -math.inf  # [s] of the last of each
        self._began = clock()
        self._posed = False
        self._sensors = Sensors()
        self._report = Report()
        self._operator = Operator()
        self._signal_buffer = SignalBuffer(
            {"sensors": Sensors, "report": Report, "operator": Operator}
        )
        self._out: list[Message] = []
        self._tell("world", world_around(describe_shape(robot, robot.bodies)))
        self._tell("controller", names.describe())
        self._tell("values", {})
        known = [
            n for n in self._signal_buffer.places if n.split(".")[1] in _KNOWN or "operator." in n
        ]
        self._tell("signals", known)

    def ask(self, number: int, op: str, arguments: Message) -> None:
        try:
            if op == "set":
                self._queue(number, self._names.checked(arguments["values"]))
                return
            if op == "estop":
                self._stop(number)
                return
            if op == "drive":
                self._input = validate(Drive, arguments)
            elif op == "watch":
                self._signals = list(arguments.get("signals", ()))
            elif op == "release":
                self._stopped = False
            else:
                raise InputError(f"Cheetah-Software takes no request {quoted(op)}")
            self._out.append({"id": number, "result": None})
        except InputError as error:
            self._out.append({"id": number, "refused": str(error)})

    def poll(self) -> list[Message]:
        heard = self._bus.take()
        for channel, data in heard:
            if channel == original.RESPONSES:
                self._take_response(original.decode_exchange(data))
        self._take_telemetry(dict(heard))
        self._send_due()
        out = self._out
        self._out = []
        return [{"topic": "status", "data": self._status()}, *out]

    def close(self) -> None:
        """Centre the sticks: that robot keeps the last ones for ever."""
        for _ in range(5 * self._drives):
            self._bus.send(original.GAMEPAD, original.encode_gamepad(Drive()))

    def _queue(self, number: int, values: Message) -> None:
        if self._stopped and values.get("control_mode"):
            raise InputError("the e-stop is down. Release it first")
        life = transport.REQUEST_LIFE + _RETRY * len(values)
        self._edits.append(_Edit(number, values, self._clock() + life))
        self._stopped &= "control_mode" not in values

    def _stop(self, number: int) -> None:
        self._stopped = True
        reason = "an e-stop came first"
        self._out += [{"id": edit.number, "refused": reason} for edit in self._edits]
        self._edits = collections.deque([_Edit(number, {"control_mode": 0.0}, math.inf)])
        self._flight = None

    def _current(self) -> _Edit | None:
        """Return the edit whose turn it is, after answering those that are over."""
        while self._edits:
            edit = self._edits[0]
            if edit.values and self._clock() < edit.deadline:
                return edit
            self._edits.popleft()
            if edit.values:
                reason = f"the robot did not acknowledge {next(iter(edit.values))}"
                self._out.append(unanswered(edit.number, reason))
            else:
                self._out.append({"id": edit.number, "result": edit.done})
        if self._start and self._posed:  # it is running already, and Passive would drop it
            self._start.values.pop("control_mode", None)
        return self._start if self._start and self._start.values else None

    def _send_due(self) -> None:
        now = self._clock()
        if self._drives and now >= self._beat + _GAMEPAD:
            self._beat = now
            wanted = Drive() if self._stopped else self._input
            wanted.write(self._operator)
            self._bus.send(original.GAMEPAD, original.encode_gamepad(wanted))
        if (edit := self._current()) and (self._flight is None or now >= self._sent + _RETRY):
            self._numbered = self._numbered + 1
            self._sent = now
            self._flight = self._names.exchange(self._numbered, *next(iter(edit.values.items())))
            self._carried = edit
            self._bus.send(original.REQUESTS, original.encode_exchange(self._flight))

    def _take_response(self, response: Exchange | None) -> None:
        sent = self._flight
        # A slow link answers a try after the next has left, so the number need not be the last.
        if sent and response and response[1:] == sent[1:] and response.number <= sent.number:
            self._flight, self._heard = None, self._clock()
            if response.number == sent.number:
                self._round_trip = self._heard - self._sent
            self._carried.values.pop(sent.name, None)
            self._carried.done[sent.name] = self._values[sent.name] = sent.value
            if self._start:  # a file's value must not undo an edit
                self._start.values.pop(sent.name, None)
            self._tell("values", dict(self._values))

    def _take_telemetry(self, latest: dict[str, bytes]) -> None:
        sensors = self._sensors
        report = self._report
        if legs := original.decoded(leg_control_data_lcmt, latest.get(_LEGS, b"")):
            sensors.qd = np.reshape(legs.qd, (4, 3))
        if estimate := original.decoded(state_estimator_lcmt, latest.get(_ESTIMATE, b"")):
            report.rpy = estimate.rpy
            report.v_world = estimate.vWorld
            report.omega_world = estimate.omegaWorld
            sensors.omega_body = estimate.omegaBody
        if pose := original.decoded(cheetah_visualization_lcmt, latest.get(POSE, b"")):
            self._heard = self._clock()
            self._posed = True
            report.time = self._heard - self._began
            report.position = pose.x
            report.quat = pose.quat
            sensors.q = np.reshape(pose.q, (4, 3))
            sensors.quat = pose.quat
            self._signal_buffer.add(report.time, sensors, report, self._operator)
            self._tell(
                "samples",
                {k: v.tolist() for k, v in self._signal_buffer.take(self._signals).items()},
            )
            estop = _STOPPED * self._stopped
            self._tell("state", describe_estimate(sensors, report, self._operator, [], estop))

    def _tell(self, topic: str, data: Any) -> None:
        self._out.append({"topic": topic, "data": data})

    def _status(self) -> Message:
        silence = self._clock() - self._heard
        return {
            "phase": ("running" if silence < SILENCE else "silent") if self._posed else "searching",
            "original": True,
            "url": self._url,
            "silence": silence,
            "round_trip": None if math.isnan(self._round_trip) else self._round_trip,
            "unsent": len(self._start.values) if self._start else 0,
            "stopping": bool(self._edits) and self._edits[0].deadline == math.inf,
        }
