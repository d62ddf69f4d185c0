"""Every number of a tick under a name, such as report.position.z, and a tape of recent ticks."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from cheetah.jit import Array, Record
from robot.core.labels import entry_labels

_Place = tuple[str, str, tuple[int, ...]]  # record, field and index


class SignalBuffer:
    """Copies each tick whole, which is cheaper than picking from it, until somebody takes them."""

    def __init__(self, records: Mapping[str, type[Record]]) -> None:
        """`records` has the first word of each one's signals. One of them is "report"."""
        self._tick = np.dtype([(name, record.dtype) for name, record in records.items()])
        self._fixed = _fixed_places(self._tick)
        self._bytes = bytearray()
        self._times = list[float]()
        self.name_recorded(())

    def name_recorded(self, names: Iterable[str]) -> None:
        """Take the names that the controller has given to Report.signals."""
        recorded = {f"signal.{name}": ("report", "signals", (i,)) for i, name in enumerate(names)}
        self.places: dict[str, _Place] = recorded | self._fixed

    def add(self, time: float, *records: Record) -> None:
        """Note a tick."""
        self._times.append(time)
        for record in records:
            self._bytes += record.raw

    def take(self, names: Iterable[str]) -> dict[str, Array]:
        """Return `t` and those of `names` that exist, for every tick since the last call."""
        ticks = np.frombuffer(self._bytes, self._tick)
        columns = {"t": np.array(self._times)}
        for name in self.places.keys() & names:
            record, field, index = self.places[name]
            at: Any = (slice(None), *index)
            columns[name] = ticks[record][field][at].astype(float)
        self._bytes = bytearray()
        self._times = []
        return columns


def _fixed_places(tick: np.dtype[np.void]) -> dict[str, _Place]:
    places = {}
    for record in tick.names or ():
        for field in tick[record].names or ():
            if field == "signals" or field.startswith(("true_", "has_truth")):
                continue
            for index, labels in entry_labels(field, tick[record][field].shape).items():
                places[".".join([record, field, *labels])] = record, field, index
    return places
