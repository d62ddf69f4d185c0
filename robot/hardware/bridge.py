"""HardwareBridge: runs a controller on a robot."""

import contextlib
import math
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from cheetah.files.errors import InputError, choose
from cheetah.mpc.sparse import SparseMpc
from cheetah.records import Operator, Sensors
from robot.core.events import has_failure
from robot.core.runner import RobotRunner
from robot.drivers.registry import build_drivers
from robot.hardware.pipe import Answer, PacketPipe, pipe_pair
from robot.hardware.safety_limits import SafetyLimits
from robot.link.endpoint import Endpoint
from robot.process import realtime
from robot.process.gc import collect_if_due, collector_paused
from robot.process.messages import LinkError, Message
from robot.process.ring import new_segment
from robot.process.spawn import spawn
from robot.process.timing import Timing
from robot.rig.format import Rig
from robot.telemetry.feed import lcm_url

_UNSIGNED = {"panel": ["panel"], "channels": ["channels"], "all": ["panel", "channels"]}
_TIMING_PERIOD = 1.0  # [s]
_EXIT_TIMEOUT = 10.0  # [s] that the other processes get to end


class HardwareBridge:
    """Runs a controller on a real robot, beside the watchdog and the station, which it starts.

    Args:
        runner: The controller's RobotRunner.
        rig: Which devices the robot has, and how they are wired.
        lcm: The URL for telemetry and panels, if not the default one.
        dry_run: Read all devices, and never enable the motors.
        torque_limit: The most that any joint may give [N·m].
        log: A file to record every tick in.
        allow_unsigned: What to obey although anyone could send it: Cheetah-Software's "panel",
            the "channels" that the controller subscribes to, or "all".
        results: A JSON file for the run's e-stops and its timing.
    """

    def __init__(
        self,
        runner: RobotRunner,
        rig: Rig,
        lcm: str | None = None,
        dry_run: bool = False,
        torque_limit: float | None = None,
        log: Path | None = None,
        allow_unsigned: str | None = None,
        results: Path | None = None,
    ) -> None:
        self._unsigned: list[str] = []
        if allow_unsigned:
            self._unsigned = _UNSIGNED[choose("allow_unsigned", allow_unsigned, _UNSIGNED)]
        if torque_limit is not None and not 0 < torque_limit < math.inf:
            raise InputError(f"--torque-limit: got {torque_limit}; expected a torque above 0")
        self._drivers = build_drivers(rig, runner.dt)  # refuses a bad rig before any compiling
        runner.set_parameters({"sensor_timeout": rig.safety.sensor_timeout, "control_mode": 0})
        self.runner = runner
        self.rig = rig
        self.controller_failed = False
        self._lcm = lcm_url(lcm or "")
        self._dry_run = dry_run
        self._torque_limit = torque_limit
        self._endpoint = Endpoint(runner)
        self._log = str(log) if log else ""
        self._results = str(results) if results else ""
        self._sensors = Sensors()
        self._operator = Operator()
        self._answer = Answer()

    def run(self) -> None:
        """Serve until a signal ends it. Raise LinkError if the devices or the watchdog fail."""
        for number in realtime.ENDING_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        self._endpoint.start()
        self._timing = Timing(self.runner.dt)
        SparseMpc()  # loads its solver, which would hold up a tick for longer than the time-out
        self._open_lcm()
        realtime.lock_memory()  # it takes seconds, which must be over before the motors can go on
        with self._other_processes() as watchdog, collector_paused():
            if not self._take_privileges():
                self._station.send({"notice": realtime.NO_PRIVILEGE})
            self._station.send({"notice": self._greeting()})
            with contextlib.suppress(LinkError):
                self._serve()
            if watchdog.wait():
                if self._sensors.time and not self._sensors.disabled:
                    for bus in self._drivers.buses.values():
                        bus.damp_abandoned()
                raise LinkError(f"the watchdog ended with status {watchdog.returncode}")

    def _open_lcm(self) -> None:
        try:
            self._endpoint.publish(self._lcm)
        except LinkError as error:
            print(f"Warning: {error}\nGoing on with the radio alone.", file=sys.stderr)
            self._lcm = ""

    def _greeting(self) -> str:
        if self._dry_run:
            return f"Dry run of {self.rig.path}: the motors stay off. Ctrl-C ends it."
        radio = f"{self._drivers.radio.how_to_enable}, or " if self._drivers.radio else ""
        return (
            f"Ready, with {self.rig.path}. To enable the motors, {radio}pick a mode in the panel."
        )

    @contextlib.contextmanager
    def _other_processes(self) -> Iterator["subprocess.Popen[bytes]"]:
        runner = self.runner
        damping = runner.parameters.robot.current.estop_damping
        guard = {
            "rig": self.rig.model_dump(mode="json"),
            "path": str(self.rig.path),
            "period": runner.dt,
            "safety_limits": SafetyLimits.of(runner.robot, damping, self._torque_limit).to_json(),
            "dry_run": self._dry_run,
            "lcm": self._lcm,
        }
        front: Message = {"robot": str(runner.robot.path), "lcm": self._lcm, "log": self._log}
        front |= {"unsigned": self._unsigned, "results": self._results}
        to_watchdog = pipe_pair()
        to_station = pipe_pair()
        between = pipe_pair()
        self._watchdog = PacketPipe(to_watchdog[0], self._sensors, self._operator)
        self._station = PacketPipe(to_station[0])
        self._station.send({"controller": self._endpoint.describe()})
        with new_segment() as segment:  # always, for the black box
            self._endpoint.log(segment.name, time.time_ns() // 1000)
            ring = os.fdopen(os.dup(segment.fd), "rb")
        station = _start("station", front, controller=to_station[1], watchdog=between[0], ring=ring)
        watchdog = _start("watchdog_process", guard, controller=to_watchdog[1], station=between[1])
        try:
            select.select([self._watchdog], [], [])
            if failure := (self._watchdog.receive() or {}).get("failed"):
                raise LinkError(f"{self.rig.path}: {failure}")
            yield watchdog
        finally:
            self._station.send({"quit": watchdog.poll() is None})  # or else it has failed
            self._watchdog.send({"quit": True})
            self._watchdog.close()
            self._station.send({"timing": {"controller": self._timing.summary()}})
            for number in realtime.ENDING_SIGNALS:  # the motors are not off yet
                signal.signal(number, signal.SIG_IGN)
            for process in (watchdog, station):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_EXIT_TIMEOUT)

    def _take_privileges(self) -> bool:
        realtime.take_cores(is_watchdog=False)
        return realtime.lock_memory() & realtime.set_priority(realtime.CONTROLLER)

    def _serve(self) -> None:
        """The watchdog's messages come first, so a tick that overran is made up at once."""
        watchdog = self._watchdog.fileno()
        waiting = [watchdog, self._station.fileno()]
        timed = 0.0
        while True:
            ready = select.select(waiting, [], [])[0]
            if watchdog not in ready:
                try:
                    self._serve_station()
                except LinkError:  # the radio needs no station
                    waiting.pop()
            elif message := self._watchdog.receive():
                self._edit(message["edit"])
            else:
                self._tick()
                collect_if_due()
            if self._sensors.time > timed + _TIMING_PERIOD:
                timed = self._sensors.time
                self._station.send({"timing": {"controller": self._timing.summary()}})

    def _tick(self) -> None:
        runner = self.runner
        sensors = self._sensors
        answer = self._answer
        began = time.monotonic()
        if began - sensors.time > self.rig.safety.command_timeout:
            return  # the watchdog would not take the answer
        if runner.initialized or sensors.disabled:
            runner.step(sensors, self._operator)
        else:  # `initialize` may be long, and the kernel's workers that carry serial bytes must run
            realtime.drop_priority()
            runner.step(sensors, self._operator)
            realtime.set_priority(realtime.CONTROLLER)
        answer.sampled = sensors.time
        answer.stop_cause = runner.stop_cause
        self._watchdog.send_records(answer, runner.commands)
        self._timing.add(sensors.time, began, time.monotonic())
        if events := runner.outbox.take():
            self.controller_failed |= has_failure(events)
            self._station.send({"events": events})

    def _edit(self, changes: Mapping[str, Any]) -> None:
        self._station.send({"values": apply_edit(self._endpoint, changes)})

    def _serve_station(self) -> None:
        if request := self._station.receive():
            self._station.send(self._endpoint.handle(request) | {"id": request.get("id")})


def apply_edit(endpoint: Endpoint, changes: Mapping[str, Any]) -> Message:
    """Apply what a controller has of the watchdog's edit, and return the values in force."""
    runner = endpoint.runner
    names = runner.parameters.robot.names + runner.parameters.user.names
    known = {name: changes[name] for name in changes if name in names}
    values = Message()
    with contextlib.suppress(InputError):
        return endpoint.set(known)["values"]
    for name in known:  # singly, so that a refused gait holds up no mode
        try:
            values = endpoint.set({name: changes[name]})["values"]
        except InputError as refusal:
            runner.outbox.notify(f"Refused: {refusal}")
    return values


def _start(
    module: str, job: Message, **pipes: socket.socket | IO[bytes]
) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one, and that Ctrl-C at the terminal does not reach."""
    numbers = {name: end.fileno() for name, end in pipes.items()}
    with contextlib.ExitStack() as ends:
        for end in pipes.values():
            ends.enter_context(end)
        return spawn(
            f"robot.hardware.{module}",
            job | numbers,
            stdin=subprocess.DEVNULL,
            pass_fds=list(numbers.values()),
        )
