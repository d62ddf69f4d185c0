"""Recordings from elsewhere: a CSV file with a column for each number that a robot measured."""

import codecs
import csv
import gzip
import itertools
import math
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cheetah.files.errors import InputError, folded, located, quoted
from cheetah.files.reader import read_bytes
from cheetah.jit import Array
from robot.log.read.reader import progress
from robot.log.read.tables import Fields

MAX_BYTES = 256 * 2**20  # once it is unpacked
_TITLE_LINES = 50
_JOINTS = [str(joint) for joint in range(12)]
_GROUPS = {  # a log's name for each field: how its columns begin, and how they end
    "sensors.quat": ("quat_", "wxyz"),
    "sensors.omega_body": ("gyro_", "xyz"),
    "sensors.accel_body": ("accel_", "xyz"),
    "sensors.q": ("q", _JOINTS),
    "sensors.qd": ("qd", _JOINTS),
    "sensors.tau": ("tau", _JOINTS),
    "sensors.foot_force": ("foot", "0123"),
    "command.q_des": ("q_des", _JOINTS),
    "true.position": ("true_pos_", "xyz"),
    "true.quat": ("true_quat_", "wxyz"),
}


def columns_of(field: str) -> list[str]:
    """Return the names of a field's columns."""
    start, ends = _GROUPS[field]
    return [start + end for end in ends]


def read_columns(path: Path) -> Fields:
    """Return `t`, and each field that the file has, under a log's names. It may be gzipped."""
    with located(path):
        lines = _text(path).splitlines()
        first, separator, header = _header(lines)
        fields = {"t": ["t"]}
        for field in _GROUPS:
            names = columns_of(field)
            missing = [name for name in names if name not in header]
            if not missing:
                fields[field] = names
            elif missing != names:
                raise InputError(f"lacks the column {missing[0]}, of {names[0]} to {names[-1]}")
        used = [name for names in fields.values() for name in names]
        if twice := [name for name in used if header.count(name) > 1]:
            raise InputError(f"has the column {twice[0]} twice. Keep one")
        rows = _rows(lines, first, separator, {name: header.index(name) for name in used})
        table = np.fromiter(itertools.chain.from_iterable(rows), float).reshape(-1, len(used))
        if len(table) < 2:
            raise InputError("has fewer than two rows of numbers")
    arrays = {field: table[:, [*map(used.index, names)]] for field, names in fields.items()}
    return {field: _shaped(each) for field, each in arrays.items()}


def _shaped(columns: Array) -> Array:
    width = columns.shape[1]
    return columns.reshape(-1, *{1: (), 12: (4, 3)}.get(width, (width,)))


def _text(path: Path) -> str:
    content = read_bytes(path, MAX_BYTES)
    if content.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as file:
                content = file.read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot be unpacked: {error}") from None
        if len(content) > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES // 2**20} MB, unpacked")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the number of the line with the columns' names, its separator, and those names."""
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for separator in ",;\t ":
            names = [folded(cell.strip('"#')) for cell in _cells(line.lstrip("# "), separator)]
            names = ["t" if name == "time" and "t" not in names else name for name in names]
            if "t" in names and any(columns_of(field)[0] in names for field in _GROUPS):
                return number, separator, names
    raise InputError(
        "is not an LCM log, nor a CSV file whose header has `t` and columns such as q0 or gyro_x"
    )


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _rows(
    lines: list[str], first: int, separator: str, places: dict[str, int]
) -> Iterator[list[float]]:
    """Yield the numbers of each line after the header. Only the truth may have gaps."""
    before = -math.inf
    with progress("Reading", len(lines) - first, " rows") as bar:
        for number, line in enumerate(itertools.islice(lines, first, None), first + 1):
            bar.update()
            if not line.strip(' \t,;"') or line.lstrip().startswith("# "):
                continue
            cells = _cells(line, separator)
            try:
                row = [_number(cells, place, name) for name, place in places.items()]
            except InputError as error:
                raise InputError(f"line {number}, {error}") from None
            if row[0] < before:
                raise InputError(f"line {number}: t goes back from {before:g} to {row[0]:g}")
            before = row[0]
            yield row


def _number(cells: list[str], place: int, name: str) -> float:
    cell = cells[place].strip() if place < len(cells) else ""
    if name.startswith("true_") and cell.lower() in ("", "nan"):
        return math.nan
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"column {name}: got {quoted(cell or None)}; expected a finite number")
    return value
