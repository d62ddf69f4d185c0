"""A simulation's signals, under the names that the window's plots have."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from cheetah.files.errors import InputError, unknown_name
from cheetah.jit import Array
from cheetah.records import LegCommands, Operator, Report
from robot.panel.signals import SignalBuffer
from sim.engine.simulation import Simulation
from sim.physics.base import Truth

RECORDED = "signal."  # before the name of a signal that the controller records
_BLOCK = 500  # ticks that are held whole


class SimulatorSignals(SignalBuffer):
    """Has the truth, where a robot's has its sensors."""

    def __init__(self) -> None:
        super().__init__(
            {"true": Truth, "report": Report, "command": LegCommands, "operator": Operator}
        )

    def append(self, simulation: Simulation) -> None:
        """Note the tick that has just run."""
        records = (
            simulation.truth,
            simulation.report,
            simulation.world.boards.active,
            simulation.operator,
        )
        self.add((simulation.ticks - 1) * simulation.dt, *records)


class SignalRecorder:
    """Keeps some signals of every tick. A name is of one number, or of a whole array.

    A controller's signal is NaN until it is first recorded.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        self._buffer = SimulatorSignals()
        self._recorded: list[str] = []
        self._blocks: list[dict[str, Array]] = []
        self._held = 0
        for name in self._names:
            if not str(name).startswith(RECORDED):
                self._require(str(name))

    def add(self, simulation: Simulation) -> None:
        """Note the tick that has just run."""
        if simulation.signal_names is not self._recorded or self._held == _BLOCK:
            self._take()
            self._recorded = simulation.signal_names
            self._buffer.name_recorded(self._recorded)
        self._buffer.append(simulation)
        self._held += 1

    def arrays(self) -> dict[str, Array]:
        """Return `t` and each signal, or raise InputError for one that was never recorded."""
        self._take()
        arrays = {"t": np.concatenate([block["t"] for block in self._blocks])}
        for name in self._names:
            labels = self._require(name)
            parts = [re.findall(r"\w+", label.removeprefix(name)) for label in labels]
            shape = [len(set(axis)) for axis in zip(*parts, strict=True)]
            arrays[name] = np.column_stack([*map(self._column, labels)]).reshape(-1, *shape)
        return arrays

    def drain(self) -> list[dict[str, Array]]:
        """Return blocks of `t` and single numbers for the ticks so far, and forget them."""
        self._take()
        blocks = self._blocks
        self._blocks = []
        return blocks

    def _take(self) -> None:
        labels = [label for name in self._names for label in entries(name, self._buffer.places)]
        self._blocks.append(self._buffer.take(labels))
        self._held = 0

    def _column(self, label: str) -> Array:
        return np.concatenate([b.get(label, np.full(len(b["t"]), np.nan)) for b in self._blocks])

    def _require(self, name: str) -> list[str]:
        if not (labels := entries(name, self._buffer.places)):
            raise InputError(unknown_name("signal", name, self._buffer.places))
        return labels


def entries(name: str, labels: Collection[str]) -> list[str]:
    """Return those of `labels` that are the number `name`, or the entries of that array."""
    if name in labels:
        return [name]
    start = f"{name}[" if name.startswith(RECORDED) else f"{name}."
    return [label for label in labels if label.startswith(start)] if "." in name else []
