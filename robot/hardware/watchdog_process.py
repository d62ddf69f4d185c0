"""The watchdog's process: the drivers and the Watchdog, joined to the other processes."""

import contextlib
import functools
import itertools
import json
import select
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from cheetah.files.errors import InputError
from cheetah.jit import compile_kernels
from cheetah.records import LegCommands, Operator, StopCause
from robot.drivers.registry import Drivers, build_drivers
from robot.hardware.cycle import Cycle, Task
from robot.hardware.driver_channels import raw_channels
from robot.hardware.pipe import Answer, PacketPipe
from robot.hardware.safety_limits import SafetyLimits
from robot.hardware.watchdog import Watchdog
from robot.process import realtime
from robot.process.gc import collect_if_due, collector_paused
from robot.process.messages import LinkError, Message
from robot.process.timing import Timing
from robot.rig.format import Safety, make_rig
from robot.telemetry.feed import Feed

_RADIO_PERIOD = 0.004  # [s]
_STATUS_PERIOD = 0.05  # [s]
_TIMING_PERIOD = 0.22  # [s] between rows of the timing
_LAST_CYCLES = 0.1  # [s] in which the buses repeat that the motors are off
_MAX_BURST = 16  # messages taken from one pipe in a period


class Supervisor:
    """Joins a Watchdog to the other processes. One thread calls `command` and `sense`."""

    def __init__(self, watchdog: Watchdog, controller: int, station: int) -> None:
        self.watchdog = watchdog
        self.ending = StopCause.NONE
        self._answer = Answer()
        self._commands = LegCommands()
        self._panel = Operator()
        self.controller = PacketPipe(controller, self._answer, self._commands)
        self.station = PacketPipe(station, self._panel)
        self._from_controller = self.controller.fileno()
        self._pipes = select.poll()
        for pipe in (self.controller, self.station):
            self._pipes.register(pipe, select.POLLIN)

    def command(self, now: float) -> None:
        """Take what the others have sent, and give the buses their commands."""
        watchdog = self.watchdog
        answered = False
        for _ in range(_MAX_BURST):
            if not (ready := self._pipes.poll(0)):
                break
            for number, _events in ready:
                if number == self._from_controller:
                    answered |= self._hear_controller()
                else:
                    self._hear_station(now)
        if self.ending:
            watchdog.end(self.ending)
        elif answered:
            watchdog.answer(self._answer.sampled, self._commands, self._answer.stop_cause)
        watchdog.command(now)

    def sense(self, now: float) -> None:
        """Give the controller a sample, and the station what has happened."""
        watchdog = self.watchdog
        edits = self.watchdog.edits
        watchdog.sense(now)
        while edits and self.controller.send({"edit": edits[0]}):
            edits.popleft()
        if not edits:
            self.controller.send_records(watchdog.readings.sensors, watchdog.operators.operator)
        while watchdog.events:
            self.station.send(dict(watchdog.events.popleft()))

    def _hear_controller(self) -> bool:
        """Return whether an answer has come."""
        try:
            message = self.controller.receive()
        except LinkError:
            self._pipes.unregister(self.controller)
            self.ending = self.ending or StopCause.CONTROLLER_SILENT
            return False
        if message:  # it has only one thing to say
            self.ending = StopCause.SHUTDOWN
        return message == {}

    def _hear_station(self, now: float) -> None:
        try:
            message = self.station.receive()
        except LinkError:  # the radio needs no station
            self._pipes.unregister(self.station)
            return
        if message:
            answer = {"id": message["id"]}
            try:
                self.watchdog.request_mode(message["control_mode"])
            except InputError as refusal:
                answer["refused"] = str(refusal)
            self.station.send(answer)
        elif message is not None:
            self.watchdog.operators.hear_panel(self._panel, now)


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
        publish = _raw_telemetry(drivers, job["lcm"]) if job["lcm"] else None
        stack.enter_context(collector_paused())
        realtime.take_cores(is_watchdog=True)
        realtime.lock_memory()
        supervisor.controller.send({"ready": True})  # before the first sample
        failed = _guard(supervisor, drivers, publish, period, rig.safety)
    sys.exit(int(failed))


def _raw_telemetry(drivers: Drivers, url: str) -> Callable[[float], None] | None:
    types, sources, refresh = raw_channels(drivers)
    if not types:  # the original has no channel for these devices
        return None
    feed = Feed(url, types, sources)

    def write(_: float) -> None:
        refresh()
        feed.write()

    return write


def _guard(
    supervisor: Supervisor,
    drivers: Drivers,
    publish: Callable[[float], None] | None,
    period: float,
    safety: Safety,
) -> bool:
    """Run until the motors have gone off for good. Return whether anything raised."""
    devices = device_tasks(supervisor.watchdog, drivers, period)
    tasks = [Task("watchdog", supervisor.command), *devices, Task("watchdog", supervisor.sense)]
    if publish:
        tasks.append(Task("telemetry", publish))
    station = supervisor.station
    cycle = Cycle(tasks, period, lambda text: station.send({"notice": text}))
    rows = {"watchdog": cycle.timing} | {task.name: task.timing for task in devices if task.timing}
    by_name = dict(drivers)
    names = itertools.cycle(rows)

    def send_timing(name: str) -> None:
        row = rows[name].summary()
        if driver := by_name.get(name):
            row |= {"bad": driver.bad, "unsent": driver.unsent}
        station.send({"timing": {name: row}})

    def send_status(_: float) -> None:
        station.send({"status": supervisor.watchdog.status()})
        collect_if_due()

    tasks.append(Task("status", send_status, _every(_STATUS_PERIOD, period)))
    tasks.append(Task("timing", lambda _: send_timing(next(names)), _every(_TIMING_PERIOD, period)))
    on_at = time.monotonic()

    def finished() -> bool:
        nonlocal on_at
        if cycle.failed:
            supervisor.ending = supervisor.ending or StopCause.SHUTDOWN
        if not supervisor.watchdog.finished:
            on_at = time.monotonic()
        return time.monotonic() > on_at + _LAST_CYCLES

    sys.setswitchinterval(period / 10)  # a driver that spins must let go of the GIL soon
    cycle.run(min(safety.sensor_timeout, safety.command_timeout) / 2, finished)
    send_status(0.0)
    for name in rows:
        send_timing(name)
    return cycle.failed


def device_tasks(watchdog: Watchdog, drivers: Drivers, period: float) -> list[Task]:
    """Return the step of each device, with the buses first."""
    tasks = []
    for name, driver in drivers:
        step = functools.partial(watchdog.step_bus, name) if name in drivers.buses else driver.step
        every = _every(_RADIO_PERIOD, period) if name == "radio" else 1
        tasks.append(Task(name, step, every, Timing(every * period)))
    return tasks


def _every(interval: float, period: float) -> int:
    return max(round(interval / period), 1)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
