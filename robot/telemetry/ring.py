"""A ring of rows in shared memory, with one writer that never waits and one reader."""

import mmap
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Columns: TypeAlias = Mapping[str, NDArray[Any]]
Sizes: TypeAlias = Mapping[str, int]  # the numbers that each column has in a row

CAPACITY = 4096  # rows: 8 s of ticks at 500 Hz
_HEADER = 16  # bytes: the counts of rows written, and of rows read


def ring_size(sizes: Sizes) -> int:
    """Return the bytes that a ring takes."""
    return _HEADER + 8 * CAPACITY * sum(sizes.values())


class Ring:
    """Each side moves only its own count, after its copy, so a row is never read half written."""

    def __init__(self, memory: mmap.mmap | bytearray, sizes: Sizes) -> None:
        self.dropped = 0  # rows that found the ring full
        self._counts = memoryview(memory)[:_HEADER].cast("q")
        self._row = np.dtype([(name, float, (size,)) for name, size in sizes.items()])
        size = CAPACITY * self._row.itemsize // 8
        self._rows = np.frombuffer(memory, float, size, _HEADER).reshape(CAPACITY, -1)

    def write(self, parts: Sequence[NDArray[Any]]) -> None:
        """Add a row made of these flat arrays, or drop it if the reader is a whole ring behind."""
        written, read = self._counts
        if written - read >= CAPACITY:
            self.dropped += 1
            return
        np.concatenate(parts, out=self._rows[written % CAPACITY])
        self._counts[0] = written + 1

    def read(self, most: int = 256) -> Columns:
        """Take the oldest rows, as an array for each name. Without any, return nothing."""
        written, read = self._counts
        rows = self._rows[np.arange(read, min(written, read + most)) % CAPACITY]
        self._counts[1] = read + len(rows)
        named = rows.view(self._row)[:, 0]
        return {name: named[name] for name in self._row.names or ()} if len(rows) else {}
