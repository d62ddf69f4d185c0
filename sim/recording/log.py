"""SimulationLog: a controller's log, with what only the simulator knows."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

from robot.link.base import Link
from robot.log.write.recorder import Recorder
from sim.engine.simulation import Simulation
from sim.parameters import SimulatorParameters
from sim.scenario.outputs import check_recordings
from sim.server.topics import describe_terrain


class SimulationLog:
    """Each controller that attaches, and each reset, begins a new run in the file."""

    def __init__(self, path: Path) -> None:
        self.recorder = Recorder.to_file(path)
        self._values: dict[str, object] = {}

    def begin(self, simulation: Simulation, link: Link) -> None:
        """Begin the run of a controller that has just started."""
        self.recorder.follow(functools.partial(link.request, "log"))
        scenario = simulation.scenario
        self._values = simulation.tuning.store.current.model_dump(mode="json")
        world = {
            "scenario": str(scenario.path) if scenario.model_fields_set else None,
            "settings": scenario.model_dump(mode="json", by_alias=True, exclude_defaults=True),
            "parameters": self._values,
            "mass": simulation.physics.mass,
            "condition": {"like": scenario.condition.like} | simulation.true_robot.errors,
            "terrain": describe_terrain(simulation),
        }
        self.recorder.note({"world": world})

    def edit(self, parameters: SimulatorParameters) -> None:
        """Note those of the simulator's parameters that have changed."""
        before, self._values = self._values, parameters.model_dump(mode="json")
        if changes := {
            name: value for name, value in self._values.items() if value != before.get(name)
        }:
            self.recorder.note({"simulator": changes})


@contextlib.contextmanager
def logging_to(simulation: Simulation, path: Path | None) -> Iterator[None]:
    """Log to `path`, if there is one, up to the last tick. Enter it before any `attach`."""
    with contextlib.ExitStack() as stack:
        if path:
            check_recordings(None, path := Path(path), simulation.scenario)
            simulation.log = SimulationLog(path)
            stack.callback(simulation.log.recorder.close)
        yield
