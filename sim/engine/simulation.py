"""Simulation: a scenario's world, ticking in lock step with a controller."""

import functools
import math
from collections.abc import Callable
from typing import Any

from cheetah.files.errors import InputError, located
from cheetah.files.shipped import find_file
from cheetah.model.checks import check_workable
from cheetah.model.robot import Robot, load_robot
from cheetah.records import Operator, Report, StopCause
from robot.core.events import Event, has_failure, print_events
from robot.link.base import Link
from robot.parameter_files import read_parameter_file
from robot.process.messages import Message
from sim.engine.event_player import EventPlayer, first_tick
from sim.engine.message_router import MessageRouter
from sim.engine.parameter_router import ParameterRouter
from sim.parameters import SimulatorParameters
from sim.physics.engines import physics_engine
from sim.physics.true_robot import load_true_robot
from sim.recording.log import SimulationLog
from sim.recording.summary import Summary
from sim.recording.trace import TraceRecorder
from sim.scenario.format import Scenario
from sim.terrain import Terrain, load_terrain
from sim.terrain.description import describe_terrain
from sim.world.height_map_sensor import HeightMapSensor
from sim.world.world import World

_HOLD_STANCE = 1  # the control_mode of StandUp
_EMULATED = "emulated hardware (link: spine, can, ethercat or unitree)"
_DEVICE_FAULTS = {
    "motor_fault": f"{_EMULATED} whose motors report faults",
    "motor_hot": f"{_EMULATED} whose motors report their temperature",
    "radio_lost": f"{_EMULATED} with a radio",
    "panel_lost": _EMULATED,
    "battery_low": "an emulated Go2 (link: unitree)",
}


class Simulation:
    """Attach a controller, then call `tick` until `finished`. It never sleeps or reads a clock."""

    def __init__(
        self,
        scenario: Scenario,
        on_events: Callable[[list[Event], float], None] = print_events,
        lcm: str | None = None,
    ) -> None:
        """With `lcm`, a URL or "" for the default one, it and its controllers publish there."""
        self.scenario = scenario
        self.on_events = on_events
        given = scenario.objects
        with located(f"{scenario.path}: robot"):
            self.robot: Robot = given.get("robot") or load_robot(scenario.robot, scenario.folder)
            check_workable(self.robot)
        with located(f"{scenario.path}: terrain"):
            self.terrain: Terrain = given.get("terrain") or load_terrain(
                scenario.terrain, scenario.folder
            )
        if self.terrain.warning:
            on_events([{"notice": f"Warning: {self.terrain.warning}"}], 0.0)
        with located(f"{scenario.path}: true_robot"):
            self.true_robot = true = load_true_robot(scenario, self.robot)
        self.parameters = ParameterRouter(self.robot, self._configure)
        with located(f"{scenario.path}: physics"):
            engine = physics_engine(scenario.physics)
        with located(f"{scenario.path}: true_robot"):
            self.world = World(
                self.robot, true, self.terrain, engine, self.parameters.store.current
            )
        self.physics = self.world.physics
        if self.physics.notices:
            on_events([{"notice": notice} for notice in self.physics.notices], 0.0)
        self.truth = self.physics.truth
        floor = float(self.terrain.height_at(*scenario.start.position))
        self.summary = Summary(true.robot, floor if floor > -math.inf else 0.0)
        self.trace = TraceRecorder()
        self.trace.sinks.append(self.summary)
        self.link: Link | None = None
        self.log: SimulationLog | None = None
        self.operator = Operator()
        self.report = Report()
        self.faults: set[str] = set()
        self.dt = 0.0  # [s] of a tick
        self.controller_failed = False  # it raised an exception of its own
        self.signal_names: list[str] = []  # of those that the controller has recorded
        self._begun = -1  # the last tick whose events were played
        self._controlled = False  # the controller runs on that tick
        self.telemetry = None
        if lcm is not None:
            from sim.recording.lcm_channels import (
                SimulatorTelemetry,  # its kernel compiles only if it is wanted
            )

            self.telemetry = SimulatorTelemetry(true.bodies, self.truth, lcm)
        mapper = HeightMapSensor(self.terrain, self.truth, scenario.seed)
        self.messages = MessageRouter(mapper, self.telemetry.url if self.telemetry else None)

    @property
    def ticks(self) -> int:
        """The number of ticks that have run."""
        return self.world.ticks

    @property
    def time(self) -> float:
        """The time of the next tick [s]."""
        return self.ticks * self.dt

    @property
    def finished(self) -> bool:
        """Whether the tick at the scenario's `duration` has run."""
        return self.world.ticks > self._last_tick

    def attach(self, link: Link) -> None:
        """Take a controller. Bad input raises InputError before anything compiles or moves."""
        link.request("simulate")
        self.controller = link.request("describe")
        if self.controller["robot"] != self.robot.name:
            raise InputError(
                f"the controller is for {self.controller['robot']}, "
                f"but the simulator has {self.robot.name}. Start both with the same robot"
            )
        self.parameters.connect(link, self.controller["parameters"])
        if self.ticks == 0:
            with located(self.scenario.path):
                self._check_faults(link)
                self._prepare()
        else:
            self.world.boards.stop_cause = StopCause.NONE  # the silence was that of the one before
            if self._controller_dt() != self.dt:
                self.parameters.set({"controller_dt": self.dt})
        link.request("start")
        if self.log:
            self.log.begin(functools.partial(link.request, "log"), self._describe())
        if self.telemetry:
            link.request("publish", url=self.telemetry.url)
        link.sensors.leg_time[:] = -math.inf  # a bus that is silent from the start has said nothing
        self.link = link
        self.report = link.report
        self.signal_names = []
        self._begun = -1  # so that this link gets its readings

    def detach(self, refusal: str | None = None) -> None:
        """Let the controller go. Without one, the boards' watchdog damps the legs."""
        link = self.link
        self.link = None  # first, so that Ctrl-C during the close does not lead to a second one
        if link:
            link.close(refusal)
        self.report = Report()
        self.parameters.connect(None, {})
        self.messages.want([])

    def begin_tick(self) -> None:
        """Play the next tick's events, and sample its sensors. `tick` does it if need be."""
        world = self.world
        link = self.link
        if self._begun == world.ticks:
            return
        self._begun = world.ticks
        self._player.play(world.ticks)
        faults = self.faults - link.emulated_faults if link and self.faults else self.faults
        self._controlled = "controller_stall" not in faults
        if link and self._controlled:
            world.sense(link.sensors, faults)
            if "controller_exception" in faults:
                link.request("inject_exception")

    def tick(self) -> None:
        """Sense, control, and advance the physics to the next tick."""
        world = self.world
        link = self.link
        time = world.ticks * self.dt
        commands = None
        self.begin_tick()
        if link and self._controlled:
            link.operator.assign(self.operator)
            if events := link.tick():
                self.controller_failed |= has_failure(events)
                for event in events:
                    self.signal_names = event.get("signals", self.signal_names)
                self.messages.note(events)
                self.on_events(events, time)
            if self.messages.channels:
                self.messages.deliver(link, time, self.parameters.store.current)
            commands = link.commands
        if self.log:
            self.log.recorder.count_tick()
        if self.telemetry:
            self.telemetry.write(self.ticks, self.dt)
        self.trace.begin_row(time, self.truth, self.report)
        world.step(commands)
        self.trace.end_row(self.truth, bool(self.report.stop_cause or world.boards.stop_cause))

    def place(self) -> None:
        """Put the robot where the scenario starts it."""
        self.world.place(self.scenario.start, self.scenario.seed)

    def _describe(self) -> Message:
        """Return what a log keeps of the world."""
        scenario = self.scenario
        return {
            "scenario": str(scenario.path) if scenario.model_fields_set else None,
            "settings": scenario.model_dump(mode="json", by_alias=True, exclude_defaults=True),
            "parameters": self.world.parameters.model_dump(mode="json"),
            "mass": self.physics.mass,
            "condition": {"like": scenario.condition.like} | self.true_robot.errors,
            "terrain": describe_terrain(self.terrain, scenario.terrain),
        }

    def _configure(self, parameters: SimulatorParameters) -> None:
        self.world.configure(parameters)
        if self.log and self.link:
            self.log.edit(parameters)

    def _controller_dt(self) -> float:
        return self.parameters.sets["robot"]["values"]["controller_dt"]

    def _check_faults(self, link: Link) -> None:
        for i, event in enumerate(self.scenario.events):
            if event.fault in _DEVICE_FAULTS and event.fault not in link.emulated_faults:
                needs = _DEVICE_FAULTS[event.fault]
                raise InputError(f"events[{i}].fault: {event.fault} needs {needs}")

    def _prepare(self) -> None:
        """Put the values of time 0 in force, check the later ones, and build the world."""
        scenario = self.scenario
        self._load_parameter_files()
        for warning in self.parameters.warnings(scenario.path, [e.set for e in scenario.events]):
            self.on_events([{"notice": f"Warning: {warning}"}], 0.0)
        asked = self.parameters.sets["robot"]["values"]["control_mode"]
        if (
            scenario.start.pose == "standing"
            and not asked
            and _HOLD_STANCE in dict(self.controller["modes"])
        ):
            self.parameters.set({"control_mode": _HOLD_STANCE})
        labels: dict[Any, str] = {id(e): f"events[{i}].set" for i, e in enumerate(scenario.events)}
        for event in scenario.events:
            if event.at == 0 and event.set:
                with located(labels[id(event)]):
                    self.parameters.set_stored(event.set, scenario.folder)
        self.dt = self._controller_dt()
        self._player = EventPlayer(self)
        self._last_tick = first_tick(scenario.duration, self.dt)
        self.parameters.check(
            [(labels[id(e)], e.set) for e in self._player.edits()], scenario.folder
        )
        _ = self.robot.stand_pose  # refuses a stance that is out of reach, without the long wait
        self.parameters.check_strength([event.set for event in scenario.events])
        self.world.reset(scenario.start, self.dt, scenario.seed, scenario.delay)

    def _load_parameter_files(self) -> None:
        for name in self.scenario.parameter_files:
            path = find_file("parameter", name, self.scenario.folder)
            values, warning = read_parameter_file(path, self.parameters.schemas)
            if warning:
                self.on_events([{"notice": f"Warning: {warning}"}], 0.0)
            with located(path):
                self.parameters.set(values)
