"""RowQueue: rows of named numbers, carried by a ByteRing."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robot.process.ring import ByteRing

Columns: TypeAlias = Mapping[str, NDArray[Any]]
Sizes: TypeAlias = Mapping[str, int]  # the numbers that each column has in a row

CAPACITY = 4096  # rows: 8 s of ticks at 500 Hz


def ring_size(sizes: Sizes) -> int:
    """Return the capacity [bytes] of the ring for such rows."""
    return CAPACITY * np.dtype(float).itemsize * sum(sizes.values())


class RowQueue:
    """One end of the queue. `descriptor` is as for a ByteRing."""

    def __init__(self, descriptor: int, sizes: Sizes) -> None:
        self.dropped = 0  # rows that found the ring full
        self._ring = ByteRing(descriptor, ring_size(sizes))
        self._layout = np.dtype([(name, float, (size,)) for name, size in sizes.items()])
        self._row = np.zeros(sum(sizes.values()))
        self._row_bytes = self._row.data.cast("B")

    def write(self, parts: Sequence[NDArray[Any]]) -> None:
        """Add a row made of these flat arrays, or drop it if the reader is a whole ring behind."""
        np.concatenate(parts, out=self._row)
        if not self._ring.put(self._row_bytes):
            self.dropped += 1

    def read(self, most: int = 256) -> Columns:
        """Take the oldest rows, as an array for each name. Without any, return nothing."""
        rows = np.frombuffer(self._ring.take(most * self._layout.itemsize), self._layout)
        return {name: rows[name] for name in self._layout.names or ()} if len(rows) else {}
