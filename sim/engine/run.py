"""Running a scenario as fast as it will go."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from cheetah.jit import Array
from robot.core.events import Event, has_failure, print_events
from sim.engine.event_player import first_tick
from sim.engine.launch import started_controller
from sim.engine.objects import ScenarioLike, scenario_of
from sim.engine.signals import SignalRecorder
from sim.engine.simulation import Simulation
from sim.recording.log import SimulationLog
from sim.recording.outputs import check_recordings
from sim.recording.trace import COLUMNS, Rows
from sim.recording.trace_file import CsvTrace
from sim.scenario.format import Scenario


class ControllerError(RuntimeError):
    """An exception in the controller. After `simulate`, `trace` has the rows up to that tick."""

    trace: Rows


class Listener:
    """A Simulation's `on_events`, which prints notices and keeps the controller's exceptions."""

    def __init__(self) -> None:
        self.failures: list[str] = []

    def __call__(self, events: list[Event], time: float) -> None:
        print_events([event for event in events if not has_failure([event])], time)
        self.failures.extend(
            f"the controller raised at {time:.3f} s:\n{event['traceback'].rstrip()}"
            for event in events
            if has_failure([event])
        )

    def take_error(self) -> ControllerError:
        """Return the first failure as an exception, and forget them all."""
        error = ControllerError(self.failures[0])
        self.failures.clear()
        return error


def simulate(
    scenario: ScenarioLike = None,
    log: Path | None = None,
    *,
    signals: Sequence[str] = (),
    **keys: Any,
) -> Rows:
    """Run a scenario in this process, as fast as possible.

    Args:
        scenario: A shipped scenario's name, a file, or a mapping with the keys of such a file.
        log: A file to record every tick in.
        signals: Further columns, such as "true.foot_force", "command.tau_ff" or "signal.NAME".
        **keys: A scenario's keys, which replace its own. `robot` may also be a Robot, `terrain`
            a Terrain, and `controller` a class.

    Returns:
        The trace: one row for each tick, with named columns. A fall or an e-stop shows there.

    Raises:
        ControllerError: The controller raised an exception.
    """
    listener = Listener()
    recorder = SignalRecorder(signals) if signals else None
    simulation = Simulation(scenario_of(scenario, keys), listener)
    blocks: list[Rows] = []
    simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
    with logging_to(simulation, log), started_controller(simulation) as link:
        simulation.attach(link)
        while not (simulation.finished or listener.failures):
            simulation.tick()
            if recorder:
                recorder.add(simulation)
    simulation.trace.flush()
    trace = np.concatenate(blocks)
    if listener.failures:
        error = listener.take_error()
        error.trace = trace
        raise error
    return _with_columns(trace, recorder.arrays()) if recorder else trace


def _with_columns(trace: Rows, arrays: dict[str, Array]) -> Rows:
    columns = {name: trace[name] for name in COLUMNS} | arrays
    joined = np.empty(len(trace), [(name, float, each.shape[1:]) for name, each in columns.items()])
    for name, each in columns.items():
        joined[name] = each
    return joined


def run_scenario(
    scenario: Scenario, trace: Path | None, lcm: str | None = None, log: Path | None = None
) -> Simulation:
    """Run a scenario with a progress bar, and print its summary."""
    check_recordings(trace, log, scenario)
    simulation = Simulation(scenario, lcm=lcm)
    with logging_to(simulation, log), started_controller(simulation) as link:
        simulation.attach(link)
        began = time.perf_counter()
        ticks = first_tick(scenario.duration, simulation.dt) + 1
        bar = tqdm(total=ticks, unit="tick", leave=False, delay=1, disable=None)
        with bar, tracing(simulation, trace):
            simulation.trace.sinks.append(lambda rows: bar.update(len(rows)))
            while not simulation.finished:
                simulation.tick()
        print_summary(simulation, time.perf_counter() - began)
    return simulation


@contextlib.contextmanager
def tracing(simulation: Simulation, path: Path | None) -> Iterator[None]:
    """Write the trace to `path`, if there is one, up to the last tick however the run ends."""
    with contextlib.ExitStack() as stack:
        if path:
            file = stack.enter_context(contextlib.closing(CsvTrace(path)))
            simulation.trace.sinks.append(file)
        stack.callback(simulation.trace.flush)
        yield


def print_summary(simulation: Simulation, elapsed: float) -> None:
    """Say what ran, how fast, and what came of it."""
    summary = simulation.summary
    print(
        f"{simulation.controller['controller']} on {simulation.robot.name}: "
        f"{summary.duration:g} s simulated in {elapsed:.1f} s "
        f"({summary.duration / elapsed:.1f}× real time).\n{summary}"
    )


@contextlib.contextmanager
def logging_to(simulation: Simulation, path: Path | None) -> Iterator[None]:
    """Log to `path`, if there is one, up to the last tick. Enter it before any `attach`."""
    with contextlib.ExitStack() as stack:
        if path:
            check_recordings(None, path := Path(path), simulation.scenario)
            simulation.log = SimulationLog(path)
            stack.callback(simulation.log.recorder.close)
        yield
