"""Running a whole emulated robot, in real time."""

import collections
import contextlib
import shlex
import time
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, match_name
from robot.process.gc import collect_if_due
from robot.process.interrupts import uninterrupted
from robot.rig.format import Rig
from sim.emulators.hardware import FAULTS, EmulatedHardware
from sim.engine.simulation import Simulation
from sim.live_emulator.console import Console, Keyboard
from sim.live_emulator.link import LiveLink, RadioParameters
from sim.live_emulator.ports import PortServer
from sim.live_emulator.process import in_real_time
from sim.live_emulator.wiring import Wiring
from sim.parameters import SimulatorParameters
from sim.recording.trace import Rows
from sim.recording.trace_file import CsvTrace
from sim.scenario.format import Scenario

_GREETING = 0.5  # [s] of frames from a host, in which it sees the radio at "off"
_ENABLING = 5.0  # [s] that the world then waits for the motors
_LISTEN_EVERY = 10  # ticks


class Emulation:
    """A scenario's world behind the devices of `wiring`."""

    def __init__(self, scenario: Scenario, wiring: Rig, stand: bool) -> None:
        _check_scenario(scenario)
        self.simulation = simulation = Simulation(scenario)
        hardware = EmulatedHardware(wiring, simulation.robot)
        hardware.stand_in(simulation.world, scenario.start.pose == "lying")
        self.link = LiveLink(hardware, simulation.robot, lambda: simulation.faults)
        self._stand = stand
        self._console = Console(simulation, self.link)
        self._keyboard = Keyboard()
        self._unwritten: collections.deque[Rows] = collections.deque()
        self._trace: CsvTrace | None = None

    def run(
        self, rig: Rig, path: Path | None, endless: bool, trace: CsvTrace | None
    ) -> dict[str, Any]:
        """Write `rig` to `path`, if any, serve whoever opens it, and return the results."""
        simulation = self.simulation
        link = self.link
        purpose = str(path.resolve()) if path else rig.robot
        with PortServer(purpose) as board, contextlib.ExitStack() as ending:
            ending.callback(self._write_the_rest)
            link.harness = Wiring(link.hardware, board)
            self._prepare(trace)
            began = time.monotonic()
            used = time.process_time()
            with in_real_time() as fifo:
                link.patience = 0.0 if fifo else rig.safety.command_timeout
                if path:
                    link.harness.write_rig(rig, simulation.robot, path)
                print(self._greeting(rig, path, endless), flush=True)
                if not endless:
                    self._await_host()
                while not self._console.finished and (endless or not simulation.finished):
                    simulation.tick()
                    self._between_ticks()
            load = (time.process_time() - used) / (time.monotonic() - began)
        summary = {
            name: value for name, value in vars(simulation.summary).items() if name[0] != "_"
        }
        timing = {"period": simulation.dt, "ticks": link.cycles, "lost": link.lost}
        timing |= {"waited": round(link.waited, 3), "cpu": round(load, 3), "sched_fifo": fifo}
        return {"format": 1, **timing, "summary": summary, "changes": list(link.changes)}

    def _write_the_rest(self) -> None:
        with uninterrupted():
            self.simulation.trace.flush()
            self._write_rows(sum(map(len, self._unwritten)))

    def _prepare(self, trace: CsvTrace | None) -> None:
        simulation = self.simulation
        if self._stand:
            simulation.parameters.set({"go_home": True})
        simulation.attach(self.link)
        if self._stand:
            simulation.world.go_home()
            simulation.truth.position[:] = simulation.parameters.store.current.home_pos
        if trace:
            self._trace = trace
            simulation.trace.sinks.append(lambda rows: self._unwritten.append(rows.copy()))

    def _greeting(self, rig: Rig, path: Path | None, endless: bool) -> str:
        robot = self.simulation.robot
        name = {"mini-cheetah": "m", "cheetah-3": "3", "go2": "go2"}.get(rig.robot, str(robot.path))
        command = shlex.join(["mit-ctrl", name, "r", "--rig", str(path), "--lcm", "memq://"])
        then = "Type `help` for what you can do here." if endless else "The scenario waits for it."
        where = f"In another terminal: {command}" if path else "It is on the adapter lo."
        return f"Ready. {where}\n{then}"

    def _await_host(self) -> None:
        """Hold the world at time 0, until a host runs its buses and has obeyed the radio."""
        link = self.link
        dt = self.simulation.dt
        link.hands_off = True
        heard = 0.0
        frames = 0
        while heard < _GREETING and not self._console.finished:
            self._tick_frozen()
            before = frames
            frames = link.hardware.received
            heard += dt * (frames > before)
        link.hands_off = False
        for _ in range(round(_ENABLING / dt) if link.radio.current.control_mode else 0):
            if link.motors == "driven" or self._console.finished:
                break
            self._tick_frozen()

    def _tick_frozen(self) -> None:
        self.simulation.world.sensors.sample(0.0, (), self.link.sensors)
        self.simulation.on_events(self.link.tick(), 0.0)
        self._between_ticks()

    def _between_ticks(self) -> None:
        if self.link.cycles % _LISTEN_EVERY == 0:
            if answer := self._console.obey(self._keyboard.line()):
                print(answer, flush=True)
            collect_if_due()
        self._console.hold()
        self._write_rows(2)

    def _write_rows(self, count: int) -> None:
        """Writing a whole block of the trace at once would silence the devices for too long."""
        while self._trace and self._unwritten and count > 0:
            rows = self._unwritten.popleft()
            self._trace(rows[:count])
            if len(rows) > count:
                self._unwritten.appendleft(rows[count:])
            count -= len(rows)


def _check_scenario(scenario: Scenario) -> None:
    ours = RadioParameters.model_fields
    if scenario.torque_limit:
        raise InputError(
            f"{scenario.path}: torque_limit: give the controller --torque-limit instead"
        )
    for i, event in enumerate(scenario.events):
        place = f"{scenario.path}: events[{i}]"
        if event.fault and event.fault not in FAULTS:
            raise InputError(
                f"{place}.fault: {event.fault} is no fault of a device. "
                f"The emulator has {', '.join(FAULTS)}"
            )
        for name in event.set:
            if not match_name(name, [*ours, *SimulatorParameters.model_fields]):
                raise InputError(
                    f"{place}.set: the radio cannot set {name}. The emulator takes "
                    f"{', '.join(ours)} and the simulator's parameters"
                )
