"""Waypoints in a CSV file: a column of times, and one for each joint."""

import csv
import difflib
import itertools
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from cheetah.files.cells import without_comment
from cheetah.files.errors import InputError, folded, located, match_name, quoted
from cheetah.files.reader import read_bytes
from cheetah.waypoints.base import MAX_WAYPOINTS, Waypoints

MAX_BYTES = 32 * 2**20
_TITLE_LINES = 100  # that may come before the header
_MAX_COLUMNS = 100
_TIME_NAMES = ("time", "t", "time_from_start", "timestamp")
_TIME_UNITS = dict.fromkeys(("", "s", "sec", "seconds"), 1.0) | {"ms": 1e-3}
_ANGLE_UNITS = dict.fromkeys(("", "rad", "radians"), 1.0)
_ANGLE_UNITS |= dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
_SEPARATORS = ",;\t| "  # the last stands for any run of white space
_ANGLE = re.compile(
    r"#\D\S+$|Err:|=|[-+−]?(\d|\.\d|pi\b|π)[-+\d.,e*/ ]*(rad\w*|deg\w*|°|pi|π)?$", re.I
)
_OPEN_QUOTE = re.compile(r'(^|[,;\t|])"([^"]|"")*+$')  # a cell that goes on in the next line
_COMMENT = re.compile(r"\s#(?!\S*[!?/])")  # in a header
_ANY = re.compile(r"[,;|\s]+")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_REMARK_NAMES = ("remark", "remarks", "note", "notes", "comment", "comments", "label")
_SAMPLE = 1000  # rows by which a column of remarks is known
_UNIT = re.compile(r"[(\[]([^()\[\]]{0,20})[)\]]$")


def read_table(path: Path, joints: Collection[str] = ()) -> Waypoints:
    """Return the waypoints in a CSV file. A heading may end in a unit, as in `time [ms]`.

    A column of text holds remarks, unless its heading is like one of `joints`.
    """
    with located(path):
        text = read_bytes(path, MAX_BYTES).decode("utf-8-sig", "replace")
        if "\0" in text:
            raise InputError("is not UTF-8 text. Save it as CSV in UTF-8")
        try:
            return _parse(text.splitlines(), joints)
        except csv.Error as error:
            raise InputError(f"broken CSV: {error}") from None


def _parse(lines: list[str], joints: Collection[str]) -> Waypoints:
    first, separator, headings = _find_header(lines)
    names, units = zip(*map(_name_and_unit, headings), strict=True)
    clock = next(i for i, name in enumerate(names) if match_name(name, _TIME_NAMES))
    sample = [
        _cells(without_comment(line), separator)
        for _, line in itertools.islice(_lines(lines, first), _SAMPLE)
    ]
    named = [i for i, name in enumerate(names) if name and i != clock]
    remarks = [i for i in named if _holds_remarks(names[i], joints, sample, i)]
    used = [clock, *(i for i in named if i not in remarks)]
    scales = [
        _scale(headings[i], units[i], _TIME_UNITS if i == clock else _ANGLE_UNITS) for i in used
    ]
    last = max(used)
    may_run_on = separator != " " or last + 1 in remarks  # a remark may hold the separator
    rows = []
    for number, line in _lines(lines, first):
        cells = _cells(without_comment(line), separator)
        if "#" in line and len(cells) <= last:
            cells = _with_remark(_cells(line, separator), remarks, clock, number) or cells
        if not any(cell for i, cell in enumerate(cells) if i not in remarks):
            continue
        runs_on = may_run_on and len(cells) > last + 1 and _is_text(cells[last + 1])
        if not (last < len(cells) <= len(headings) or runs_on):
            raise InputError(f"line {number}: got {len(cells)} values; expected {len(headings)}")
        rows.append([_number(cells[i], number, names[i]) for i in used])
        if len(rows) > MAX_WAYPOINTS:
            raise InputError(f"has more than the limit of {MAX_WAYPOINTS:,} waypoints")
    table = np.reshape(rows, (-1, len(used))) * scales
    return Waypoints([names[i] for i in used[1:]], table[:, 0], table[:, 1:])


def _lines(lines: list[str], header: int) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each row below the header that is not blank."""
    following = enumerate(lines[header + 1 :], header + 2)
    for number, line in following:
        for _ in range(_TITLE_LINES if '"' in line else 0):
            if not _OPEN_QUOTE.search(without_comment(line)):
                break
            _, more = next(following, (0, None))
            if more is None or ('"' not in more and _is_numbers(_ANY.split(more))):
                raise InputError(f"line {number}: a quote is not closed")
            line = f"{line} {more}"
        if line.strip(f'{_SEPARATORS}"'):
            yield number, line


def _with_remark(cells: list[str], remarks: list[int], clock: int, number: int) -> list[str]:
    """Return a line's cells if its first # is in a remark, and so starts no comment."""
    column = next(i for i, cell in enumerate(cells) if "#" in cell)
    if column not in remarks or clock >= len(cells) or not _is_number(cells[clock]):
        return []
    if cells[0].startswith("#"):
        raise InputError(f"line {number}: this may be a waypoint or a comment. Remove it, or its #")
    return cells


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's index, its separator and its cells. Lines before it are a title."""
    top = lines[:_TITLE_LINES]
    candidates = [
        (index, separator, cells)
        for index, line in enumerate(top)
        for separator in _SEPARATORS
        if 1 < len(cells := _cells(_heading(line), separator)) <= _MAX_COLUMNS
        if any(match_name(_name_and_unit(cell)[0], _TIME_NAMES) for cell in cells)
    ]
    if not candidates:
        raise InputError(
            "has no header. Expected a line such as time,JOINT,JOINT among the first "
            f"{_TITLE_LINES}, of up to {_MAX_COLUMNS} columns, and then the waypoints' numbers"
        )
    texts = list(map(without_comment, top))
    widths = {  # of each line of numbers, by the separator and then the line's index
        separator: {
            i: len(c) for i, c in enumerate(_cells(t, separator) for t in texts) if _is_numbers(c)
        }
        for separator in {separator for _, separator, _ in candidates}
    }
    numeric = sorted({i for each in widths.values() for i in each})

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[int, ...]:
        """A title or a comment may mention time too, but it does not head the first numbers."""
        index, separator, cells = candidate
        data = next((i for i in numeric if i > index), len(top))
        width = widths[separator].get(data)
        return (
            -data,
            bool(width),
            width == len(cells),
            bool(texts[index].strip()),
            separator != " ",
            index,
        )

    return max(candidates, key=rank)


def _heading(line: str) -> str:
    """NumPy writes a header as a comment."""
    return _COMMENT.split(line.lstrip("# "), 1)[0]


def _holds_remarks(name: str, joints: Collection[str], rows: list[list[str]], column: int) -> bool:
    if name.startswith("#") or difflib.get_close_matches(
        folded(name), [*map(folded, joints)], 1, 0.7
    ):
        return False
    filled = [cells[column] for cells in rows if column < len(cells) and cells[column]]
    return 2 * sum(map(_is_text, filled)) >= len(filled) or bool(match_name(name, _REMARK_NAMES))


def _is_numbers(cells: list[str]) -> bool:
    count = sum(map(_is_number, cells[:_MAX_COLUMNS]))
    return count >= 2 and 3 * count >= sum(map(bool, cells[:_MAX_COLUMNS]))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_text(cell: str) -> bool:
    """Return whether a cell holds words, and not an attempt at a number."""
    return bool(cell) and not _ANGLE.match(cell)


def _cells(text: str, separator: str) -> list[str]:
    """Return a line's cells, less the empty ones at its end."""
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
            f"{quoted(heading)}: expected a unit among {', '.join(filter(None, known))}"
        )
    return known[unit]


def _number(cell: str, line: int, column: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e15:
        raise InputError(f"line {line}, {column}: got {quoted(cell or None)}; expected a number")
    return value
