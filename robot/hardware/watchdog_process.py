"""The watchdog's process: a real-time thread for each driver, and one for the Watchdog."""

import contextlib
import functools
import json
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from cheetah.files.errors import InputError
from cheetah.jit import compile_kernels
from cheetah.records import LegCommands, Operator, StopCause
from robot.drivers.registry import Drivers, build_drivers
from robot.hardware.pipe import Answer, PacketPipe
from robot.hardware.safety_limits import SafetyLimits
from robot.hardware.watchdog import Watchdog
from robot.process import realtime
from robot.process.gc import collect_if_due, collector_paused
from robot.process.messages import LinkError, Message
from robot.rig.format import make_rig

_SENSE_PHASE = 0.5  # of a period: after the buses, and in time for the controller to answer
_RADIO_PERIOD = 0.005  # [s]
_STATUS_PERIOD = 0.05  # [s]
_TIMING_PERIOD = 1.0  # [s]
_LAST_CYCLES = 0.1  # [s] in which the buses repeat that the motors are off
_MAX_BURST = 16  # messages taken from one pipe in a period


class Supervisor:
    """Joins a Watchdog to the other processes. One thread calls `command` and `sense`."""

    def __init__(self, watchdog: Watchdog, controller: int, station: int) -> None:
        self.watchdog = watchdog
        self.ending = StopCause.NONE
        self.after_sense: Callable[[], None] | None = None
        self._answer = Answer()
        self._commands = LegCommands()
        self._panel = Operator()
        self.controller = PacketPipe(controller, self._answer, self._commands)
        self.station = PacketPipe(station, self._panel)

    def command(self, now: float) -> None:
        """Take what the controller has answered, and give the buses their commands."""
        watchdog = self.watchdog
        answered = False
        try:
            for _ in range(_MAX_BURST):
                if (message := self.controller.receive()) is None:
                    break
                if message:  # it has only one thing to say
                    self.ending = StopCause.SHUTDOWN
                answered |= not message
        except LinkError:
            self.ending = self.ending or StopCause.CONTROLLER_SILENT
        if self.ending:
            watchdog.end(self.ending)
        elif answered:
            watchdog.answer(self._answer.sampled, self._commands, self._answer.stop_cause)
        watchdog.command(now)

    def sense(self, now: float) -> None:
        """Give the controller a sample, and serve the station."""
        watchdog = self.watchdog
        edits = self.watchdog.edits
        with contextlib.suppress(LinkError):  # the radio needs no station
            self._serve_station(now)
        watchdog.sense(now)
        while edits and self.controller.send({"edit": edits[0]}):
            edits.popleft()
        if not edits:
            self.controller.send_records(watchdog.readings.sensors, watchdog.operators.operator)
        while watchdog.events:
            self.station.send(dict(watchdog.events.popleft()))
        if self.after_sense:
            self.after_sense()

    def _serve_station(self, now: float) -> None:
        for _ in range(_MAX_BURST):
            if (message := self.station.receive()) is None:
                break
            if not message:
                self.watchdog.operators.hear_panel(self._panel, now)
                continue
            answer = {"id": message["id"]}
            try:
                self.watchdog.request_mode(message["control_mode"])
            except InputError as refusal:
                answer["refused"] = str(refusal)
            self.station.send(answer)


class Threads:
    """The periodic threads. One whose work raises says so, and its device falls silent."""

    def __init__(self, station: PacketPipe) -> None:
        self.timings: dict[str, realtime.Timing] = {}
        self.running = True
        self.failed = False
        self._station = station
        self._threads: list[threading.Thread] = []

    def start(
        self,
        name: str,
        priority: int,
        period: float,
        phases: Sequence[tuple[float, Callable[[float], None]]],
    ) -> None:
        """Start a thread that calls each function at its fraction of every period."""
        timing = self.timings[name] = realtime.Timing(period)

        def run() -> None:
            realtime.set_priority(priority)
            said = False
            while self.running:  # a bus must go on sending, so that its motors damp
                try:
                    realtime.run_periodically(phases, timing, lambda: self.running)
                except Exception:
                    if not said:
                        self._station.send({"notice": f"{name} failed:\n{traceback.format_exc()}"})
                    said = True
                    self.failed = True

        self._threads.append(threading.Thread(target=run, name=name, daemon=True))
        self._threads[-1].start()

    def stop(self) -> None:
        """End them all."""
        self.running = False
        for thread in self._threads:
            thread.join(1.0)


def main(job: Message) -> None:
    """Open the devices, tell the controller how that went, and guard them to the end."""
    rig = make_rig(job["rig"], Path(job["path"]))
    period = job["period"]
    drivers = build_drivers(rig, period)
    compile_kernels()
    watchdog = Watchdog(
        drivers, rig.safety, SafetyLimits.from_json(job["safety_limits"]), job["dry_run"]
    )
    supervisor = Supervisor(watchdog, job["controller"], job["station"])
    for number in realtime.ENDING_SIGNALS:
        signal.signal(number, lambda *_: setattr(supervisor, "ending", StopCause.SHUTDOWN))
    with contextlib.ExitStack() as stack:
        for name, driver in drivers.in_opening_order():
            stack.callback(driver.close)
            try:
                driver.open()
            except (InputError, LinkError, OSError) as error:
                supervisor.controller.send({"failed": f"{name}: {error}"})
                sys.exit(1)
        if job["lcm"]:
            supervisor.after_sense = _raw_telemetry(drivers, job["lcm"])
        stack.enter_context(collector_paused())
        supervisor.controller.send({"ready": True})  # before the first sample
        threads = _start_threads(supervisor, drivers, period)
        stack.callback(threads.stop)
        _report(supervisor, drivers, threads)
    sys.exit(int(threads.failed))


def _raw_telemetry(drivers: Drivers, url: str) -> Callable[[], None]:
    from robot.hardware.driver_channels import raw_channels
    from robot.telemetry.feed import Feed

    types, sources, refresh = raw_channels(drivers)
    feed = Feed(url, types, sources)

    def write() -> None:
        refresh()
        feed.write()

    return write


def _start_threads(supervisor: Supervisor, drivers: Drivers, period: float) -> Threads:
    realtime.take_cores(is_watchdog=True)
    realtime.lock_memory()
    realtime.set_priority(realtime.STATUS)  # whoever holds the GIL must not wait for a core
    sys.setswitchinterval(period / 4)
    threads = Threads(supervisor.station)
    phases = (0.0, supervisor.command), (_SENSE_PHASE, supervisor.sense)
    threads.start("watchdog", realtime.WATCHDOG, period, phases)
    for name in drivers.buses:
        step = functools.partial(supervisor.watchdog.step_bus, name)
        threads.start(name, realtime.BUS, period, [(0.0, step)])
    schedule = {"imu": (realtime.IMU, period), "radio": (realtime.RADIO, _RADIO_PERIOD)}
    for name, driver in drivers.accessories().items():
        threads.start(name, *schedule[name], [(0.0, driver.step)])
    return threads


def _report(supervisor: Supervisor, drivers: Drivers, threads: Threads) -> None:
    """Keep the station up to date, until the motors have gone off for good."""
    timed = 0.0
    finished = False
    while not finished:
        if threads.failed:
            supervisor.ending = supervisor.ending or StopCause.SHUTDOWN
        finished = supervisor.watchdog.finished
        time.sleep(_LAST_CYCLES if finished else _STATUS_PERIOD)
        supervisor.station.send({"status": supervisor.watchdog.status()})
        if finished or time.monotonic() > timed + _TIMING_PERIOD:
            timed = time.monotonic()
            bad = {name: {"bad": each.bad} for name, each in drivers}
            for name, timing in threads.timings.items():
                supervisor.station.send({"timing": {name: timing.summary() | bad.get(name, {})}})
            collect_if_due()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
