"""Records that lie end to end, so that NumPy reads a field of all, and a kernel loops over them."""

import ctypes
from typing import Any, Generic, TypeVar

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from cheetah.jit import Record

_Record = TypeVar("_Record", bound=Record)


class RecordArray(Generic[_Record]):
    """`array["q"]` is that field of every record. A stage is given `first`, and calls `nth`."""

    def __init__(self, kind: type[_Record], count: int) -> None:
        memory = bytearray(count * kind.dtype.itemsize)
        self.first = kind(memory)
        self._fields = np.frombuffer(memory, kind.dtype)
        self._bytes = np.frombuffer(memory, np.uint8).reshape(count, -1)

    def __getitem__(self, field: str) -> NDArray[Any]:
        return self._fields[field]

    def put(self, index: int, record: _Record) -> None:
        """Copy a record into one place."""
        self._bytes[index] = record.raw

    def clear(self, index: int) -> None:
        """Zero one record."""
        self._bytes[index] = 0


def nth(first: _Record, index: int) -> _Record:
    """Return a record of the array that begins with `first`. The index is not checked.

    The next two functions let kernels do the same.
    """
    size = first.dtype.itemsize
    address = first.array.ctypes.data + int(index) * size
    return type(first)(memoryview((ctypes.c_char * size).from_address(address)))


@type_callable(nth)
def _type_nth(typing: Any) -> Any:
    return lambda first, index: first


@lower_builtin(nth, types.Record, types.Integer)
def _lower_nth(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(values[0], [values[1]])  # a record is a pointer to all its bytes
