"""Every number of a tick under a name, such as true.position.z, and a tape of recent ticks."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cheetah.jit import Array
from cheetah.model.description import JOINT_KINDS, LEG_NAMES
from cheetah.records import LegCommands, Operator, Report
from sim.physics.base import Truth
from sim.simulation import Simulation

_TICK = np.dtype(
    [
        ("true", Truth.dtype),
        ("report", Report.dtype),
        ("command", LegCommands.dtype),
        ("operator", Operator.dtype),
    ]
)
_PER_JOINT = {"q", "qd", "tau", "q_des", "qd_des", "kp", "kd", "tau_ff"}
_LAST_AXIS: dict[str, Sequence[str]] = {
    "quat": "wxyz",
    "rpy": ("roll", "pitch", "yaw"),
    "velocity": ("x", "y", "yaw"),
    **dict.fromkeys(_PER_JOINT, JOINT_KINDS),
}
_BY_LENGTH: dict[int, Sequence[str]] = {2: "xy", 3: "xyz", 4: LEG_NAMES}

_Place = tuple[str, str, tuple[int, ...]]  # record, field and index


class Tape:
    """Copies each tick whole, which is cheaper than picking from it, until somebody takes them."""

    def __init__(self) -> None:
        self._bytes, self._times = bytearray(), list[float]()
        self.name_recorded(())

    def name_recorded(self, names: Iterable[str]) -> None:
        """Take the names that the controller has given to Report.signals."""
        recorded = {f"signal.{name}": ("report", "signals", (i,)) for i, name in enumerate(names)}
        self.places: dict[str, _Place] = recorded | _FIXED

    def append(self, simulation: Simulation) -> None:
        """Note the tick that has just run."""
        self._times.append(simulation.time - simulation.dt)
        records = simulation.truth, simulation.report, simulation.boards.active, simulation.operator
        for record in records:
            self._bytes += record.raw

    def take(self, names: Iterable[str]) -> dict[str, Array]:
        """Return `t` and those of `names` that exist, for every tick since the last call."""
        ticks, columns = np.frombuffer(self._bytes, _TICK), {"t": np.array(self._times)}
        for name in self.places.keys() & names:
            record, field, index = self.places[name]
            at: Any = (slice(None), *index)
            columns[name] = ticks[record][field][at].astype(float)
        self._bytes, self._times = bytearray(), []
        return columns


def _fixed_places() -> dict[str, _Place]:
    places = {}
    for record in _TICK.names or ():
        for field in _TICK[record].names or ():
            if field == "signals":
                continue
            axes = [_BY_LENGTH.get(n, range(n)) for n in _TICK[record][field].shape]
            if axes:
                axes[-1] = _LAST_AXIS.get(field, axes[-1])
            if field == "swing_path":
                axes[1] = ("lift_off", "apex", "landing")
            for index in itertools.product(*(range(len(axis)) for axis in axes)):
                labels = (str(axis[i]) for axis, i in zip(axes, index, strict=True))
                places[".".join([record, field, *labels])] = record, field, index
    return places


_FIXED = _fixed_places()
