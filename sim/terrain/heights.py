"""Reading the numbers of a height map."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cheetah.files.cells import without_comment
from cheetah.files.errors import InputError, located, quoted
from cheetah.files.reader import read_bytes
from cheetah.jit import Array

MAX_BYTES = 64 * 2**20
MAX_SIDE = 4097  # nodes
MAX_HEIGHT = 1e4  # [m]


def read_heights(path: Path) -> Array:
    """Return the heights in a text file, in which lines run along x and columns along y."""
    with located(path):
        try:
            text = read_bytes(path, MAX_BYTES).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"byte {error.start} is not text. Save the file as UTF-8") from None
        return heights_from_rows(_rows(text))


def heights_from_rows(rows: Iterable[tuple[str, Sequence[Any]]]) -> Array:
    """Return (label, entries) rows as an array, or raise InputError about the first bad one."""
    heights: list[Array] = []
    for label, entries in rows:
        if len(entries) > MAX_SIDE or len(heights) == MAX_SIDE:
            raise InputError(f"is larger than the limit of {MAX_SIDE} × {MAX_SIDE} heights")
        with located(label):
            heights.append(_numbers(entries))
        if len(entries) != len(heights[0]):
            expected = f"expected {len(heights[0])}, as in the first row"
            raise InputError(f"{label}: got {len(entries)} heights; {expected}")
    if len(heights) < 2 or len(heights[0]) < 2:
        raise InputError("expected at least 2 rows of at least 2 heights")
    return np.array(heights)


def _rows(text: str) -> Iterable[tuple[str, list[str]]]:
    lines = text.splitlines()
    if len(lines) > 10 * MAX_SIDE:
        raise InputError(f"has more than the limit of {10 * MAX_SIDE} lines")
    for number, line in enumerate(lines, 1):
        if entries := _split(without_comment(line.replace('"', "")).strip().rstrip(",; \t")):
            yield f"line {number}", entries


def _split(line: str) -> list[str]:
    """Where semicolons or blanks part the numbers, a comma within one is its decimal mark."""
    if ";" in line:
        return line.replace(",", ".").split(";", MAX_SIDE)
    words = line.split(None, MAX_SIDE)
    if "," not in line or (len(words) > 1 and not re.search(r",\s|\s,", line)):
        return [word.replace(",", ".") for word in words] if "," in line else words
    return line.split(",", MAX_SIDE)


def _numbers(entries: Sequence[Any]) -> Array:
    try:
        row = np.array(entries, dtype=float)
    except ValueError:
        row = np.array([_number(entry) for entry in entries])
    if (bad := np.flatnonzero(~(np.abs(row) <= MAX_HEIGHT))).size:
        raise InputError(
            f"column {bad[0] + 1}: got {quoted(entries[bad[0]])}; "
            f"expected a finite number within ±{MAX_HEIGHT:g} (m). A comment starts with '# '"
        )
    return row


def _number(entry: str) -> float:
    try:
        return float(entry)
    except ValueError:
        return np.nan
