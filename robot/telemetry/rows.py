"""RowQueue: rows of named numbers, carried by a ByteRing."""

import itertools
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
        starts = itertools.accumulate(sizes.values(), initial=0)
        self.columns = {
            name: range(start, start + size)
            for (name, size), start in zip(sizes.items(), starts, strict=False)
        }
        self._width = sum(sizes.values())

    def write(self, parts: Sequence[memoryview]) -> None:
        """Add a row made of these floats, or drop it if the reader is a whole ring behind."""
        if not self._ring.put(b"".join(parts)):
            self.dropped += 1

    def read(self, most: int = 256) -> NDArray[np.float64]:
        """Take the oldest rows, as a table with `columns`."""
        data = self._ring.take(most * self._width * np.dtype(float).itemsize)
        return np.frombuffer(data).reshape(-1, self._width)
