"""The station: the process that prints, logs and speaks LCM, so the other two never have to."""

import base64
import contextlib
import itertools
import json
import secrets
import select
import signal
import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

import numpy as np

from cheetah.files.errors import InputError, match_name
from cheetah.model.robot import Robot, load_robot
from cheetah.records import Operator, StopCause
from robot.core.events import Event, NoticeKind, kind_of, text_of
from robot.hardware.latest_tick import LatestTick
from robot.hardware.pipe import PacketPipe
from robot.hardware.results import RunResults, Stop, write_results
from robot.log.write.on_robot import RobotLog
from robot.panel.connections import Connections
from robot.panel.gateway import LOCAL_URL, SocketGateway
from robot.panel.lcm.keys import KEY_BYTES, own_key
from robot.panel.server import PanelServer
from robot.process.local_socket import simulator_name
from robot.process.messages import LinkError, Message
from robot.process.realtime import ENDING_SIGNALS
from robot.process.timing import timing_table
from robot.process.user import sudo_user
from robot.telemetry.subscriber import Subscriber

_POLL = 0.005  # [s]
_ANSWER_TIMEOUT = 0.5  # [s] for an answer
_MAX_BURST = 200  # messages taken from one pipe between looks at the panel
_MAX_STOPS = 1000  # that `--json` lists
_LOG_EVERY = 4  # polls
_READOUT_PERIOD = 1.0  # [s] in a dry run


class Station:
    """What a panel may see and do. It ends with the watchdog."""

    def __init__(
        self,
        robot: Robot,
        controller: int,
        watchdog: int,
        url: str,
        log: RobotLog,
        ticks: LatestTick,
        unsigned: Collection[str],
        results: Path | None,
    ) -> None:
        """`unsigned` is what it obeys without a signature: "panel", "channels", or neither."""
        self._unsigned = unsigned
        self._ignored: set[str] = set()  # channels, of which the operator has been told
        self.robot = robot
        self._log = log
        self.signal_names: list[str] = []
        self.channels: list[str] = []
        self.sensors = ticks.sensors
        self.operator = ticks.operator
        self.commands = ticks.commands
        self.report = ticks.report
        self._results = results
        self._stops: list[Stop] = []
        self.status: Message = {"motors": "off", "cause": "", "in_charge": "", "timing": {}}
        self.status |= {"radio": False, "dry_run": False}
        self._controller = PacketPipe(controller)
        self._watchdog = PacketPipe(watchdog)
        self._pipes = [self._watchdog, self._controller]
        self.controller: Message = (self._controller.receive() or {})["controller"]
        self._numbers = itertools.count(1)
        self._answer = Message()
        self._listener = Subscriber(url) if url else None
        self._gateway = SocketGateway(_local_socket(), self)
        self._server = PanelServer(
            self, url or LOCAL_URL, _key(), "panel" in unsigned, self._gateway.open_transport
        )
        ticks.on_tick = self._server.on_tick

    def set(self, values: dict[str, Any]) -> None:
        """Apply an edit whole, or raise InputError. The watchdog decides on control_mode."""
        key = next((name for name in values if match_name(name, ["control_mode"])), None)
        rest = {name: value for name, value in values.items() if name != key}
        if key is not None:
            if values != {key: 0}:  # a stop must not wait for the controller
                self._ask(self._controller, op="check", arguments={"edits": [[None, values]]})
            self._ask(self._watchdog, control_mode=int(float(values[key])))
        if rest or self._controller in self._pipes:  # which also waits for the new mode
            self._ask(self._controller, op="set", arguments={"values": rest})

    def drive(self, operator: Operator) -> None:
        """Pass on the panel's sticks, which also show that it is alive."""
        self._watchdog.send_records(operator)

    def deliver(self, channel: str, data: bytes) -> None:
        """Give the controller a message from someone who holds the key, or raise LinkError."""
        if not self._controller.send(_delivery(channel, data)):
            raise LinkError("the robot cannot take the request")

    def run(self) -> None:
        """Serve until the watchdog has ended, then print the timing."""
        shown = time.monotonic()
        polls = itertools.count()
        while self._watchdog in self._pipes:
            time.sleep(_POLL)
            self._read_pipes()
            if next(polls) % _LOG_EVERY == 0:
                self._log.poll()
            self._gateway.poll()
            self._server.poll()
            if self._listener:
                for channel, data in self._listener.take():
                    self._deliver(channel, data)
            if self.status["dry_run"] and time.monotonic() > shown + _READOUT_PERIOD:
                shown = time.monotonic()
                _print(self._readout())
        self._server.close()
        self._gateway.close()
        if "watchdog" in self.status["timing"]:
            _print(timing_table(self.status["timing"]))
        self._write_results()

    def _write_results(self) -> None:
        if self._results:
            try:
                results = RunResults(format=1, stops=self._stops, timing=self.status["timing"])
                write_results(self._results, results)
            except (InputError, OSError) as error:
                _print(f"Warning: {error}")

    def _deliver(self, channel: str, data: bytes) -> None:
        if "channels" in self._unsigned:
            self._controller.send(_delivery(channel, data))
        elif channel not in self._ignored:
            self._ignored.add(channel)
            self._say(
                f"Messages on {channel} are ignored, because anyone on this network could send "
                "them. To obey them, start again with --allow-unsigned channels"
            )

    def _ask(self, pipe: PacketPipe, **request: Any) -> None:
        number = next(self._numbers)
        deadline = time.monotonic() + _ANSWER_TIMEOUT
        if not pipe.send(request | {"id": number}):
            raise LinkError("the robot cannot take the request")
        while self._answer.get("id") != number:
            if (left := deadline - time.monotonic()) < 0:
                raise LinkError("the controller does not answer")
            select.select(self._pipes, [], [], left)
            self._read_pipes()
        if "refused" in self._answer:
            raise InputError(self._answer["refused"])

    def _read_pipes(self) -> None:
        for pipe in select.select(self._pipes, [], [], 0)[0][::-1]:
            try:
                for _ in range(_MAX_BURST):
                    if (message := pipe.receive()) is None:
                        break
                    self._take(message)
            except LinkError:
                self._pipes.remove(pipe)

    def _take(self, message: Message) -> None:
        if message.get("id"):
            self._answer = message
        self.status |= message.get("status", {})
        self.status["timing"] |= message.get("timing", {})
        if values := message.get("values"):
            for each in self.controller["parameters"].values():
                each["values"] = {name: values[name] for name in each["values"]}
        if "notice" in message:
            event = cast(Event, message)
            self._say(event["notice"], kind_of(event))
            self._log.note_event(event)
            if "estop" in event and len(self._stops) < _MAX_STOPS:
                cause = StopCause(event["estop"]).name
                self._stops.append(
                    Stop(cause=cause, text=event["notice"], monotonic=time.monotonic())
                )
                self._write_results()
        if message.get("quit"):
            self._log.ended_well = True
        for event in message.get("events", ()):
            self._take_event(event)

    def _take_event(self, event: Event) -> None:
        self.signal_names = event.get("signals", self.signal_names)
        self.channels = event.get("channels", self.channels)
        if "channels" in event and self._listener:
            self._listener.listen_to(event["channels"])
        if (text := text_of(event)) and "estop" not in event:  # the watchdog has more detail
            self._say(text)

    def _say(self, text: str, kind: NoticeKind = "info") -> None:
        _print(text)
        self._server.notify(text, kind)

    def _readout(self) -> str:
        legs = " | ".join(" ".join(f"{q:5.2f}" for q in leg) for leg in self.sensors.q)
        roll, pitch, yaw = np.degrees(self.report.rpy)
        radio = "heard" if self.status["radio"] else "silent"
        line = f"q {legs}  roll {roll:.0f}° pitch {pitch:.0f}° yaw {yaw:.0f}°  radio {radio}"
        return f"{line}  FAULT: {self.status['cause']}" if self.status["cause"] else line


def _delivery(channel: str, data: bytes) -> Message:
    arguments = {"channel": channel, "data": base64.b64encode(data).decode()}
    return {"op": "deliver", "arguments": arguments}


def _local_socket() -> Connections | None:
    """Return the socket for scripts on this computer. The robot runs without it, if it must."""
    try:
        return Connections(simulator_name(), sudo_user())
    except (InputError, LinkError, OSError) as error:
        _print(f"Warning: {error}.\nScripts on this computer can reach the robot only over LCM.")
        return None


def _key() -> bytes:
    """Return the robot's key, or one that nobody holds: the radio needs none."""
    try:
        return own_key()
    except (InputError, OSError) as error:
        _print(f"Warning: {error}.\nWithout a key, panels can only watch and press the e-stop.")
        return secrets.token_bytes(KEY_BYTES)


def _print(text: str) -> None:
    with contextlib.suppress(OSError):  # the terminal may have hung up
        print(text, file=sys.stderr, flush=True)


def main(job: Message) -> None:
    """Outlast any signal, to tell how the others ended."""
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    ticks = LatestTick()
    with contextlib.closing(RobotLog(job["ring"], job["log"], _print, ticks)) as log:
        pipes = job["controller"], job["watchdog"]
        results = Path(job["results"]) if job["results"] else None
        robot = load_robot(job["robot"])
        Station(robot, *pipes, job["lcm"], log, ticks, job["unsigned"], results).run()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
