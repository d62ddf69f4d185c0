"""Tables: the events of one channel, read from the disk a few rows at a time."""

import itertools
from array import array
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cheetah.jit import Array
from robot.core.labels import entry_labels

Fields: TypeAlias = dict[str, NDArray[Any]]  # each with a row per event
Source: TypeAlias = Callable[[int, int], bytes]  # gives the bytes at an offset, of a size

_BLOCK = 2**22  # [bytes] of events in a block


class Stream:
    """Where a channel's events are in the file."""

    def __init__(self) -> None:
        self.stamps = array("q")
        self.offsets = array("q")
        self.sizes = array("I")


class Table:
    """A stream whose events have one dtype. `times` [s] count from `epoch` [µs since 1970]."""

    def __init__(
        self, name: str, source: Source, stream: Stream, dtype: np.dtype[np.void], epoch: int
    ) -> None:
        self.name = name
        self.dtype = dtype
        self.epoch = epoch
        self.times: Array = (np.asarray(stream.stamps) - epoch) / 1e6
        self._source = source
        self._blank = bytes(dtype.itemsize)
        self._offsets = np.asarray(stream.offsets)
        self._sizes = np.asarray(stream.sizes)

    def read(self, rows: slice | ArrayLike = slice(None)) -> Fields:
        """Return each field of these rows. All of an hour's ticks take 4 GB."""
        at: Any = rows
        offsets = self._offsets[at].tolist()
        width = self.dtype.itemsize
        sizes = np.minimum(self._sizes[at], width).tolist()
        data = bytearray(self._blank) * len(offsets)
        view = memoryview(data)
        for start, offset, size in zip(itertools.count(0, width), offsets, sizes):
            view[start : start + size] = self._source(offset, size)
        return self._fields(np.frombuffer(data, self.dtype))

    def blocks(self, rows: range) -> Iterator[Fields]:
        """Yield `t` and each field, for as many of the rows at a time as are light to hold."""
        count = max(_BLOCK // self.dtype.itemsize, 1)
        for start in rows[::count]:
            part = slice(start, min(start + count, rows.stop))
            yield {"t": self.times[part]} | self.read(part)

    def labels(self, field: str, shape: tuple[int, ...]) -> list[str]:
        """Name each number of a field."""
        return [".".join([field, *map(str, index)]) for index in np.ndindex(shape)]

    def _fields(self, records: NDArray[np.void]) -> Fields:
        return {
            name: records[name].astype(self.dtype[name].base.newbyteorder("="))
            for name in self.dtype.names or ()
        }


class TickTable(Table):
    """Has the names of the window's signals: true.q, sensors.q, command.kp, signal.NAME, …"""

    def __init__(
        self, source: Source, stream: Stream, dtype: np.dtype[np.void], epoch: int, names: list[str]
    ) -> None:
        """`names` are those of the controller's signals, each of which is NaN until it is used."""
        super().__init__("ticks", source, stream, dtype, epoch)
        blank = np.zeros(1, dtype)
        blank["report"]["signals"] = np.nan
        self._blank = blank.tobytes()
        self._signals = names
        self.has_truth = True
        self.has_truth = bool(self.read(slice(1))["sensors.has_truth"].any())

    def labels(self, field: str, shape: tuple[int, ...]) -> list[str]:
        return record_labels(field, shape)

    def _fields(self, records: NDArray[np.void]) -> Fields:
        fields = {}
        truth = {}
        for record in self.dtype.names or ():
            for name in self.dtype[record].names or ():
                if not name.startswith("true_"):
                    fields[f"{record}.{name}"] = records[record][name]
                elif self.has_truth:
                    truth[name.replace("_", ".", 1)] = records[record][name]
        signals = zip(self._signals, fields.pop("report.signals").T, strict=False)
        return truth | fields | {f"signal.{name}": column for name, column in signals}


def record_labels(field: str, shape: tuple[int, ...]) -> list[str]:
    """Name each number of a tick's field as the window does, such as true.q.FR.knee."""
    entries = entry_labels(field.partition(".")[2], shape) if shape else {(): ()}
    return [".".join([field, *labels]) for labels in entries.values()]


def rows_between(times: Array, start: float | None, end: float | None) -> range:
    """Return the rows from `start` to `end` [s], both included. None is no limit."""
    first = 0 if start is None else int(np.searchsorted(times, start - 1e-9))
    return range(first, len(times) if end is None else int(np.searchsorted(times, end + 1e-9)))
