"""Simulator: a simulation that the caller steps."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cheetah.files.errors import InputError, choose, quoted
from cheetah.jit import Array
from cheetah.records import LegCommands, Sensors
from robot.core.controller import RobotController
from robot.panel.base_client import PanelClient
from robot.panel.protocol import Arguments, Drive, Op
from robot.panel.topics import fields_of
from robot.parameters.sets import PASSIVE
from robot.process.messages import Message
from sim.client import as_namespace
from sim.engine.event_player import first_tick
from sim.engine.launch import started_controller
from sim.engine.objects import ScenarioLike, scenario_of
from sim.engine.run import Listener
from sim.engine.signals import SignalRecorder
from sim.engine.simulation import Simulation
from sim.gui.picture import Photographer
from sim.library.caller_link import CallerLink
from sim.recording.log import SimulationLog
from sim.recording.outputs import check_recordings
from sim.scenario.format import MAX_DURATION, Scenario
from sim.server.requests import apply_edit, checked_request
from sim.server.topics import describe_state, describe_world
from sim.terrain.description import PLANE


@dataclasses.dataclass
class _Run:
    """What lasts from one reset to the next."""

    simulation: Simulation
    listener: Listener
    caller: CallerLink | None  # if there is no controller
    ending: contextlib.ExitStack  # which lets the controller go
    photographer: Photographer | None = None


class Simulator(PanelClient):
    """A robot, its world and its controller, in this process. Time passes only when you step.

    >>> with Simulator(robot="go2", terrain="stairs") as sim:  # doctest: +SKIP
    ...     sim.set(control_mode=4)
    ...     sim.drive(0.5)
    ...     print(sim.step(500).position)

    It has the methods of Client. Bad input raises InputError.

    Args:
        scenario: A scenario to start from: its name, its file, or a mapping. Its events are
            played, and time goes on past its `duration`.
        log: A file to record every tick in.
        **keys: A scenario's keys. `robot` may also be a Robot, `terrain` a Terrain, and
            `controller` a class, or None.

    Attributes:
        commands: With `controller=None`, the LegCommands that you write. They hold until changed.
        sensors: With `controller=None`, the Sensors as they read now.
        robot: The Robot.
        terrain: The Terrain.
        dt: The length of a tick [s].
    """

    def __init__(
        self, scenario: ScenarioLike = None, *, log: str | Path | None = None, **keys: Any
    ) -> None:
        super().__init__()
        self.commands = LegCommands()
        self.sensors = Sensors()
        self._edits: Message = {}  # which outlast a reset
        self._log: SimulationLog | None = None
        self._run: _Run | None = None
        if isinstance(scenario, dict):
            keys = scenario | keys
            scenario = None
        chosen = _scenario(scenario, keys)
        if log:
            check_recordings(None, Path(log), chosen)
            _check_loggable(chosen)
            self._log = SimulationLog(Path(log))
        with contextlib.ExitStack() as failed:
            failed.callback(self.close)
            self._start(chosen)
            failed.pop_all()

    def step(self, ticks: int = 1) -> SimpleNamespace:
        """Run exactly `ticks` ticks, and return the state.

        Raises:
            ControllerError: The controller raised an exception. `reset` starts a new one.
        """
        if isinstance(ticks, bool) or not isinstance(ticks, int | np.integer) or ticks < 1:
            raise InputError(f"ticks: got {quoted(ticks)}; expected a whole number, at least 1")
        self._advance(ticks)
        return self.state()

    def wait(self, seconds: float) -> SimpleNamespace:
        """Run for `seconds` of simulated time, as fast as possible, and return the state."""
        self._advance(self._ticks_in(seconds))
        return self.state()

    def record(self, signals: Sequence[str], seconds: float) -> dict[str, Array]:
        """Run as `wait` does, and record signals meanwhile.

        Args:
            signals: Their names, such as "true.position.z", or "true.foot_force" for that array.
            seconds: Of simulated time [s].

        Returns:
            `t` [s] and each signal, as arrays whose first axis is the tick.
        """
        recorder = SignalRecorder(signals)
        self._advance(self._ticks_in(seconds), recorder)
        return recorder.arrays()

    def state(self) -> SimpleNamespace:
        """Return a copy of the true state, with the controller's Report as its `report`."""
        return as_namespace(self._state())

    def render(
        self,
        width: int = 640,
        height: int = 480,
        azimuth: float | None = None,
        elevation: float | None = None,
        distance: float | None = None,
    ) -> NDArray[np.uint8]:
        """Return a picture of the robot, (height, width, 3) in RGB. It needs no display.

        Args:
            width: In pixels, up to 2048.
            height: The same.
            azimuth: The camera's direction from the robot, anticlockwise from the world's x [rad].
            elevation: Its angle above the horizon [rad].
            distance: From the robot [m].
        """
        run = self._running()
        if run.photographer is None:
            world = describe_world(run.simulation)
            run.photographer = Photographer(world["robot"], world["terrain"])
        state = fields_of(run.simulation.truth)
        return run.photographer.picture(state, width, height, azimuth, elevation, distance)

    def reset(
        self, robot: Any = None, terrain: Any = None, condition: Any = None, **keys: Any
    ) -> SimpleNamespace:
        """Start again at time 0 with a new controller, and return the state.

        Any of a scenario's keys, such as `seed`, may change. Parameters that you have set stay in
        force, except a controller's if the robot or the controller changes.
        """
        old = self._running().simulation
        given = {"robot": robot, "terrain": terrain, "condition": condition}
        keys |= {key: value for key, value in given.items() if value is not None}
        if isinstance(terrain, str) and terrain == PLANE:
            keys["terrain"] = None
        if robot is not None:  # which the physics then simulates too
            keys.setdefault("true_robot", None)
        edits = dict(self._edits)
        if keys.keys() & {"robot", "controller"}:
            edits = {k: v for k, v in edits.items() if k in old.parameters.store.names}
        if edits.get("control_mode") == PASSIVE:  # a standing robot would collapse
            del edits["control_mode"]
        self._start(_scenario(old.scenario, keys), edits)
        return self.state()

    def kick(self, linear: ArrayLike, angular: ArrayLike = (0.0, 0.0, 0.0)) -> None:
        """Add a velocity [m/s] and an angular velocity [rad/s] to the trunk, in its own axes."""
        self.request("kick", linear=np.ravel(linear).tolist(), angular=np.ravel(angular).tolist())

    def start_controller(self, controller: str | type[RobotController] | None = None) -> None:
        """Start again with this controller. Without one, keep the one that runs, or start `mit`."""
        if controller or self._running().caller:
            self.reset(controller=controller or "mit")

    def wait_for_controller(self) -> None:
        """Return at once: the controller is ready when the Simulator is."""

    def pause(self) -> None:
        """Do nothing: time stands still between calls."""

    def resume(self) -> None:
        """Do nothing: `wait` and `step` make time pass."""

    def request(self, op: Op, /, **arguments: Unpack[Arguments]) -> Any:
        """Do any request of the protocol but `watch`, and return its result."""
        name, given = checked_request(op, arguments)
        simulation = self._running().simulation
        match choose("request", name, _REQUESTS):
            case "set":
                values = apply_edit(simulation, given["values"])
                self._edits |= values
                return values
            case "state":
                return self._state()
            case "step":
                self._advance(given["ticks"])
                return self._state()
            case "drive":
                Drive(**given).write(simulation.operator)
            case "estop":
                simulation.operator.estop = True
            case "release":
                self.set(control_mode=PASSIVE)
            case "kick":
                simulation.world.kick(**given)
            case "go_home":
                simulation.world.go_home()
            case "reset":
                self.reset(**given)
            case "start_controller":
                self.start_controller(**given)
            case "stop_controller":
                self.reset(controller=None)
        return None

    def refresh(self) -> None:
        """Bring `topics["values"]` up to date."""
        self.topics["values"] = self._running().simulation.parameters.values()

    def close(self) -> None:
        """End the controller, and finish the log."""
        if self._run:
            self._run.ending.close()
        if self._log:
            self._log.recorder.close()
        self._run = None
        self._log = None

    def _start(self, scenario: Scenario, edits: Message | None = None) -> None:
        """Replace the run. If that fails, the old one goes on."""
        listener = Listener()
        simulation = Simulation(scenario, listener)
        caller = None
        with contextlib.ExitStack() as stack:
            if scenario.objects.get("controller") is RobotController:
                caller = CallerLink(simulation.robot, Sensors(), self.commands)
            if self._log:
                _check_loggable(scenario)
            simulation.log = self._log
            simulation.attach(caller or stack.enter_context(started_controller(simulation)))
            if edits:
                apply_edit(simulation, edits)
            if self._run:
                self._run.ending.close()
            self._run = _Run(simulation, listener, caller, stack.pop_all())
        self._edits = edits or {}
        self.robot = simulation.robot
        self.terrain = simulation.terrain
        self.dt = simulation.dt
        self.commands.clear()
        self.commands.enable = True
        if caller:
            self.sensors.assign(caller.sensors)
            caller.sensors = self.sensors
            simulation.begin_tick()

    def _advance(self, ticks: int, recorder: SignalRecorder | None = None) -> None:
        run = self._running()
        simulation = run.simulation
        if run.caller:
            run.caller.check()
        for _ in range(ticks):
            simulation.tick()
            if recorder:
                recorder.add(simulation)
            if run.listener.failures:
                raise run.listener.take_error()
        if run.caller:
            simulation.begin_tick()

    def _ticks_in(self, seconds: float) -> int:
        if not (isinstance(seconds, int | float | np.number) and 0 <= seconds <= MAX_DURATION):
            raise InputError(f"seconds: got {quoted(seconds)}; expected 0 to {MAX_DURATION}")
        return first_tick(seconds, self.dt)

    def _state(self) -> Message:
        run = self._running()
        state = describe_state(run.simulation, run.simulation.signal_names)
        return state | {"report": None} if run.caller else state

    def _running(self) -> _Run:
        if self._run is None:
            raise InputError("this Simulator is closed. Make a new one")
        return self._run


_REQUESTS = (
    *("set", "state", "step", "drive", "estop", "release", "pause", "kick", "go_home", "reset"),
    *("start_controller", "stop_controller"),
)


def _scenario(base: ScenarioLike, keys: Message) -> Scenario:
    """The base class of controllers stands for none."""
    if "controller" in keys and keys["controller"] is None:
        keys = keys | {"controller": RobotController}
    scenario = scenario_of(base, keys)
    if scenario.objects.get("controller") is RobotController and scenario.link != "direct":
        raise InputError(f"link: {scenario.link} needs a controller")
    return scenario


def _check_loggable(scenario: Scenario) -> None:
    if scenario.objects.get("controller") is RobotController:
        raise InputError("log: a log is of a controller's ticks, and there is no controller")
