"""One run of an experiment, as a worker does it."""

import contextlib
import functools
import hashlib
import importlib.metadata
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pydantic_core

from cheetah.files.errors import InputError, folded
from cheetah.files.ranges import brought_in_range
from cheetah.files.shipped import config_folder
from robot.core.events import Event as TickEvent
from robot.core.events import has_failure
from robot.core.loading import load_controller
from sim.engine.launch import started_controller
from sim.engine.signals import SignalRecorder
from sim.engine.simulation import Simulation
from sim.experiments.metrics import Figures, Metrics
from sim.experiments.overrides import Settings, parameter_changes, with_keys, without_parameters
from sim.experiments.signal_metrics import SignalMetrics
from sim.recording.trace import Rows
from sim.scenario.file_bundle import PACKAGES, FileBundle
from sim.scenario.format import Event, Scenario, make_scenario

_LONGEST_ERROR = 500  # characters


@dataclass(frozen=True)
class Run:
    """A scenario and what to change in it. Its files are in a FileBundle."""

    path: Path  # of the scenario, in its resolved folder
    content: dict[str, Any]  # with every key written out
    fingerprint: str  # of the scenario and its files, wherever they are kept
    settings: Settings = ()
    metrics: tuple[str, ...] = ()  # of signals, to measure besides the usual ones
    rivals: frozenset[str] = frozenset()  # the parameters of every controller that is compared

    @classmethod
    def of(cls, scenario: Scenario, bundle: FileBundle) -> Self:
        """Pack a scenario."""
        content, files = bundle.pack(scenario.model_dump(by_alias=True), scenario.folder)
        # Without the defaults, a key that a later release adds leaves the fingerprint as it was.
        given = scenario.model_dump(by_alias=True, exclude_defaults=True)
        path = scenario.folder.resolve() / scenario.path.name
        return cls(path, content, fingerprint(given, files))

    def changed(self, settings: Settings) -> Self:
        """Return the run with further settings."""
        return replace(self, settings=(*self.settings, *settings))


@dataclass(frozen=True)
class Outcome:
    """What came of a run. One that failed has an `error`, and no figures."""

    figures: Figures = field(default_factory=dict)
    error: str = ""
    code: str = ""  # the `code_version` of its worker


DIED = Outcome(error="its process died, and so did the next that tried it")


@dataclass(frozen=True)
class Start:
    """How a run starts."""

    schemas: dict[str, Any]  # of every parameter
    values: dict[str, Any]  # in force at time 0
    simulators: list[str]  # the parameters that are not the controller's
    notices: list[str]


def perform(bundle: FileBundle, run: Run) -> Outcome:
    """Simulate a run. Whatever goes wrong in it is in the Outcome."""
    code = code_version()
    events = list[TickEvent]()
    try:
        with _attached(bundle, run, events) as simulation:
            return Outcome(_measure(simulation, events, run.metrics), code=code)
    except InputError as error:
        return Outcome(error=" ".join(str(error).split())[:_LONGEST_ERROR], code=code)


def check_run(bundle: FileBundle, run: Run) -> Start:
    """Do all that comes before a run's first tick, or raise InputError."""
    events: list[TickEvent] = []
    with _attached(bundle, run, events) as simulation:
        notices = [event["notice"] for event in events if "notice" in event]
        parameters = simulation.parameters
        return Start(parameters.schemas, parameters.values(), parameters.store.names, notices)


def controller_parameters(bundle: FileBundle, run: Run) -> list[str]:
    """Return the names of the parameters of a run's controller, or raise InputError."""
    with bundle.opened(run.path.parent) as folder:
        return _parameters_of(with_keys(run.content, run.settings)["controller"], folder)


def fingerprint(*parts: Any) -> str:
    """Return 16 hexadecimal digits that stand for some plain data."""
    return hashlib.sha256(pydantic_core.to_json(parts, fallback=str)).hexdigest()[:16]


@functools.cache
def code_version() -> str:
    """Return this project's version, and a hash that follows edits to its source and its config."""
    root = Path(__file__).parents[2]
    files = [path for package in PACKAGES for path in sorted((root / package).rglob("*.py"))]
    files += sorted(config_folder().glob("*/*.*"))
    sources = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    return f"{importlib.metadata.version('cheetah-control')}+{sources.hexdigest()[:8]}"


@contextlib.contextmanager
def _attached(bundle: FileBundle, run: Run, events: list[TickEvent]) -> Iterator[Simulation]:
    """Yield a simulation at time 0. Any failure becomes an InputError, alike on every worker."""
    with bundle.opened(run.path.parent) as folder:
        path = folder / run.path.name
        try:
            content = with_keys(run.content, run.settings)
            settings = run.settings
            if run.rivals:
                own = _parameters_of(content["controller"], folder)
                content, settings = without_parameters(content, settings, run.rivals - set(own))
            in_force = {}
            if any(key.is_parameter and key.steps[1:] for key, _ in settings):
                with _simulation(make_scenario(content, path), []) as unchanged:
                    in_force = unchanged.parameters.values()
            scenario = make_scenario(content, path)
            played = [*scenario.events, Event(set=parameter_changes(in_force, settings))]
            with _simulation(scenario.model_copy(update={"events": played}), events) as simulation:
                _refuse_beyond_ranges(simulation, run.settings)
                yield simulation
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            text = f"{kind}{error}".replace(f"events[{len(run.content['events'])}].set: ", "")
            copy = str(folder).removesuffix(str(run.path.parent))
            raise InputError(text.replace(f"{path}: ", "").replace(copy, "")) from None


def _parameters_of(controller: object, folder: Path) -> list[str]:
    return list(load_controller(str(controller), folder).Parameters.model_fields)


def _refuse_beyond_ranges(simulation: Simulation, settings: Settings) -> None:
    """A file's value is brought into its range. A varied one must not be, or its row would lie."""
    *own, varied = simulation.scenario.events
    edits = [varied.set]
    for key, _ in settings:
        match [folded(step) for step in key.steps]:
            case ["events", number, "set", name, *_]:
                edits += [{k: v} for k, v in own[int(number)].set.items() if folded(k) == name]
            case ["events", number] | ["events", number, "set"]:
                edits.append(own[int(number)].set)
    for edit in edits:
        if brought_in_range(edit, simulation.parameters.schemas)[1]:
            simulation.parameters.set(edit, simulation.scenario.folder)  # whose owner refuses it


@contextlib.contextmanager
def _simulation(scenario: Scenario, events: list[TickEvent]) -> Iterator[Simulation]:
    simulation = Simulation(scenario, on_events=lambda new, time: events.extend(new))
    with started_controller(simulation) as link:
        simulation.attach(link)
        yield simulation


def _measure(simulation: Simulation, events: list[TickEvent], names: Sequence[str]) -> Figures:
    summary = simulation.summary
    metrics = Metrics(summary, simulation.physics.mass)
    of_signals = SignalMetrics(names)
    recorder = SignalRecorder(of_signals.signals)
    blocks: list[Rows] = []
    simulation.trace.sinks.append(blocks.append)
    commands = []
    while not simulation.finished:
        simulation.tick()
        commands.append(simulation.operator.velocity.tolist())
        if names:
            recorder.add(simulation)
        if simulation.controller_failed:
            failure = next(event for event in events if has_failure([event]))
            when = simulation.time - simulation.dt
            raise InputError(f"the controller raised at {when:.3f} s: {_gist(failure)}")
        if simulation.finished:
            simulation.trace.flush()
        if blocks:
            metrics.add(blocks.pop(), commands)
            of_signals.add(recorder.drain())
            commands.clear()
            events.clear()
        if summary.diverged_at is not None:
            raise InputError(f"the physics diverged at {summary.diverged_at:.3f} s")
    return metrics.figures() | of_signals.figures()


def _gist(failure: TickEvent) -> str:
    """Return the exception of a traceback, and the file and line that raised it."""
    *_, last = re.finditer(r'File "(.*)", line (\d+).*\n(?:    .*\n)*', failure["traceback"])
    return f"{failure['traceback'][last.end() :].strip()} ({Path(last[1]).name}, line {last[2]})"
