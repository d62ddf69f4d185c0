"""Writing a MAT-file of level 5 without holding a variable in memory, which SciPy cannot do."""

import itertools
import math
import os
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
import scipy.io

from cheetah.files.errors import InputError
from robot.log.read.selection import Selection, identifier

_MAX_BYTES = 2**31 - 2**10  # of a variable
_INT8 = 1  # the format's numbers
_INT32 = 5
_UINT32 = 6
_DOUBLE = 9
_MATRIX = 14
_DOUBLE_CLASS = 6


def write_matlab(tables: list[Selection], texts: dict[str, str], path: Path) -> None:
    """Write each field as an array of doubles, whose first axis is time, and each text."""
    taken = set(texts)
    with path.open("wb") as file:
        scipy.io.savemat(file, texts)
        for table in tables:
            count = len(table.rows)
            starts = {}
            for field, example in ({"t": np.empty(0)} | table.examples).items():
                name = _unused(identifier(table.prefix + field), taken)
                starts[field] = _reserve(file, name, (count, *(example.shape[1:] or [1])))
            file.flush()
            done = 0
            for block in table.blocks():
                for field, values in block.items():  # MATLAB's arrays go column by column
                    columns = np.ascontiguousarray(values.T, float).reshape(-1, len(values))
                    for i, column in enumerate(columns):
                        _write_at(
                            file, column.data.cast("B"), starts[field] + 8 * (i * count + done)
                        )
                done += len(block["t"])


def variable_names(path: Path) -> list[str]:
    """Return the names in a MAT-file, or none if it cannot be read."""
    try:
        return [name for name, *_ in scipy.io.whosmat(path, appendmat=False)]
    except Exception:  # SciPy raises a different one for each kind of damage
        return []


def _write_at(file: BinaryIO, data: memoryview, offset: int) -> None:
    while data:
        written = os.pwrite(file.fileno(), data, offset)
        data = data[written:]
        offset = offset + written


def _unused(name: str, taken: set[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
    found = next(each for each in candidates if each not in taken)
    taken.add(found)
    return found


def _reserve(file: BinaryIO, name: str, shape: tuple[int, ...]) -> int:
    """Write a variable's tags, leave room for its numbers, and return where those begin."""
    if (size := 8 * math.prod(shape)) > _MAX_BYTES:
        raise InputError(f"{name} passes the format's limit of 2 GB. Use --from, --to or --only")
    tags = (
        _element(_UINT32, struct.pack("=II", _DOUBLE_CLASS, 0))
        + _element(_INT32, struct.pack(f"={len(shape)}i", *shape))
        + _element(_INT8, name.encode())
        + struct.pack("=II", _DOUBLE, size)
    )
    file.write(struct.pack("=II", _MATRIX, len(tags) + size) + tags)
    return file.seek(size, os.SEEK_CUR) - size


def _element(kind: int, data: bytes) -> bytes:
    return struct.pack("=II", kind, len(data)) + data + bytes(-len(data) % 8)
