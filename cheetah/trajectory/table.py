"""Waypoints in a CSV file: a column of times, and one for each joint."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from cheetah.files.errors import InputError, located, match_name, shown
from cheetah.files.reader import read_bytes
from cheetah.trajectory.curve import MAX_WAYPOINTS, Waypoints

MAX_BYTES = 32 * 2**20
_TITLE_LINES = 100  # that may come before the header
_MAX_COLUMNS = 100
_TIME_NAMES = ("time", "t", "time_from_start", "timestamp")
_TIME_UNITS = dict.fromkeys(("", "s", "sec", "seconds"), 1.0) | {"ms": 1e-3}
_ANGLE_UNITS = dict.fromkeys(("", "rad", "radians"), 1.0)
_ANGLE_UNITS |= dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
_SEPARATORS = ",;\t| "  # the last stands for any run of white space
_COMMENT = re.compile(r"\s#")
_UNIT = re.compile(r"[(\[]([^()\[\]]{0,20})[)\]]$")


def read_table(path: Path) -> Waypoints:
    """Return the waypoints in a CSV file. A heading may end in a unit, as in `time [ms]`."""
    with located(path):
        text = read_bytes(path, MAX_BYTES).decode("utf-8-sig", "replace")
        if "\0" in text:
            raise InputError("is not UTF-8 text. Save it as CSV in UTF-8")
        try:
            return _parse(text.splitlines())
        except csv.Error as error:
            raise InputError(f"broken CSV: {error}") from None


def _parse(lines: list[str]) -> Waypoints:
    first, separator, headings = _find_header(lines)
    names, units = zip(*map(_name_and_unit, headings), strict=True)
    clock = next(i for i, name in enumerate(names) if match_name(name, _TIME_NAMES))
    used = [clock, *(i for i, name in enumerate(names) if name and i != clock)]
    scales = [
        _scale(headings[i], units[i], _TIME_UNITS if i == clock else _ANGLE_UNITS) for i in used
    ]
    rows = []
    for number, line in enumerate(lines[first + 1 :], first + 2):
        if not (line and _is_row(line)):
            continue
        cells = _cells(line, separator)
        if not max(used) < len(cells) <= len(headings):
            raise InputError(f"line {number}: got {len(cells)} values; expected {len(headings)}")
        rows.append([_number(cells[i], number, names[i]) for i in used])
        if len(rows) > MAX_WAYPOINTS:
            raise InputError(f"has more than the limit of {MAX_WAYPOINTS:,} waypoints")
    table = np.reshape(rows, (-1, len(used))) * scales
    return Waypoints([names[i] for i in used[1:]], table[:, 0], table[:, 1:])


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's index, its separator and its cells. Lines before it are a title."""
    top = lines[:_TITLE_LINES]
    candidates = [
        (index, separator, cells)
        for index, line in enumerate(top)
        for separator in _SEPARATORS
        if 1 < len(cells := _cells(line.lstrip("# "), separator)) <= _MAX_COLUMNS
        if any(match_name(_name_and_unit(cell)[0], _TIME_NAMES) for cell in cells)
    ]
    if not candidates:
        raise InputError(
            "has no header. Expected a line such as time,JOINT,JOINT among the first "
            f"{_TITLE_LINES}, of up to {_MAX_COLUMNS} columns, and then the waypoints' numbers"
        )
    numeric = [i for i, line in enumerate(top) if _is_numbers(line)]

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[int, ...]:
        """A title or a comment may mention time too, but it does not head the first numbers."""
        index, separator, cells = candidate
        data = next((i for i in numeric if i > index), len(top))
        fits = data < len(top) and len(_cells(top[data], separator)) == len(cells)
        return -data, fits, _is_row(top[index]), separator != " ", index

    return max(candidates, key=rank)


def _is_row(line: str) -> bool:
    """Return whether a line is neither empty nor a comment."""
    return bool(line.strip(f'{_SEPARATORS}"')) and not line.lstrip().startswith("#")


def _is_numbers(line: str) -> bool:
    text = _COMMENT.split(line, 1)[0]
    return bool(re.fullmatch(r'[-+\d.eE,;|"\s]+', text) and re.search(r'\d[,;|\s"]+[-+.\d]', text))


def _cells(line: str, separator: str) -> list[str]:
    """Return a line's cells, less a comment and the empty ones at its end."""
    text = _COMMENT.split(line, 1)[0]
    if separator == " ":
        text = " ".join(text.split()).replace(" [", "[").replace(" (", "(")
    (cells,) = csv.reader(
        [text.rstrip(f" {separator}")], delimiter=separator, skipinitialspace=True
    )
    return [cell.strip() for cell in cells]


def _name_and_unit(heading: str) -> tuple[str, str]:
    unit = _UNIT.search(heading)
    return (heading[: unit.start()].strip(), unit[1].strip().lower()) if unit else (heading, "")


def _scale(heading: str, unit: str, known: dict[str, float]) -> float:
    if unit not in known:
        raise InputError(
            f"{shown(heading)}: expected a unit among {', '.join(filter(None, known))}"
        )
    return known[unit]


def _number(cell: str, line: int, column: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e15:
        raise InputError(f"line {line}, {column}: got {shown(cell or None)}; expected a number")
    return value
