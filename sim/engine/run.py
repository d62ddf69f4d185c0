"""Running a scenario as fast as it will go."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from robot.core.events import Event, has_failure, print_events
from sim.engine.event_player import first_tick
from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.recording.log import SimulationLog
from sim.recording.outputs import check_recordings
from sim.recording.trace import Rows
from sim.recording.trace_file import CsvTrace
from sim.scenario.format import Scenario, make_scenario


class ControllerError(RuntimeError):
    """An exception in the controller during `simulate`. `trace` has the rows up to that tick."""

    trace: Rows


def simulate(scenario: Scenario | dict[str, Any], log: Path | None = None) -> Rows:
    """Run a scenario in this process, as fast as possible.

    Args:
        scenario: From `load_scenario`, or a mapping with the keys of a scenario file.
        log: A file to record every tick in.

    Returns:
        The trace: one row for each tick, with named columns. A fall or an e-stop shows there.

    Raises:
        ControllerError: The controller raised an exception.
    """
    failures: list[str] = []

    def hear(events: list[Event], time: float) -> None:
        print_events([event for event in events if not has_failure([event])], time)
        failures.extend(
            f"the controller raised at {time:.3f} s:\n{event['traceback'].rstrip()}"
            for event in events
            if has_failure([event])
        )

    chosen = scenario if isinstance(scenario, Scenario) else make_scenario(scenario)
    simulation = Simulation(chosen, hear)
    blocks: list[Rows] = []
    simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
    with logging_to(simulation, log), started_controller(simulation) as link:
        simulation.attach(link)
        while not (simulation.finished or failures):
            simulation.tick()
    simulation.trace.flush()
    if failures:
        error = ControllerError(failures[0])
        error.trace = np.concatenate(blocks)
        raise error
    return np.concatenate(blocks)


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
