"""SimulationLog: a controller's log, with what only the simulator knows."""

from collections.abc import Callable
from pathlib import Path

from robot.log.write.recorder import Recorder
from robot.process.messages import Message
from sim.parameters import SimulatorParameters


class SimulationLog:
    """Each controller that attaches, and each reset, begins a new run in the file."""

    def __init__(self, path: Path) -> None:
        self.recorder = Recorder.to_file(path)
        self._values: dict[str, object] = {}

    def begin(self, start_writer: Callable[..., object], world: Message) -> None:
        """Begin the run of a controller that has just started, in the `world` described."""
        self.recorder.follow(start_writer)
        self._values = world["parameters"]
        self.recorder.note({"world": world})

    def edit(self, parameters: SimulatorParameters) -> None:
        """Note those of the simulator's parameters that have changed."""
        before = self._values
        self._values = parameters.model_dump(mode="json")
        if changes := {
            name: value for name, value in self._values.items() if value != before.get(name)
        }:
            self.recorder.note({"simulator": changes})
