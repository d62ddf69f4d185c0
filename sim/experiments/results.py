"""A sweep's results file: a row for each run, on the disk as soon as that run has finished."""

import contextlib
import csv
import io
import itertools
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import head
from cheetah.files.outputs import Kind, keep_copy, naming, reserved, write_text
from cheetah.files.reader import read_bytes
from sim.experiments.metrics import UNITS
from sim.experiments.runs import Outcome

FORMAT = 2  # the runs of format 1 had an ideal robot, whose legs passed through each other
MAX_BYTES = 256 * 2**20
OWN_COLUMNS = [*UNITS, "error", "code", "run"]  # `run` is last, so a row that is cut short has none

_RUN = re.compile(r"v(\d{1,4})-([0-9a-f]{16})")  # the format, and the run's fingerprint
_FORMULA = re.compile(r"(^|[;\t])(?=[\s\"]*[-+=@])")  # a spreadsheet may split cells at ; or a tab
_NONE = "none"  # a signal's metric that has no value. An empty one was never measured
_TITLE_LINES = 20
_UNREADABLE = "\N{REPLACEMENT CHARACTER}"  # stands for bytes that are not UTF-8


def _is_results(path: Path) -> bool:
    """A lone line may be a header that was cut short, which only its own sweep can tell."""
    text = head(path).decode("utf-8-sig", errors="replace")
    try:
        return "\n" not in text.strip() or bool(_table(text))
    except csv.Error:
        return False


RESULTS = Kind("a sweep's results", _is_results)


class Results:
    """The rows of a sweep. They are known by `run` alone, which no spreadsheet reformats."""

    def __init__(
        self, path: Path, varied: Mapping[str, Mapping[str, Any]], metrics: Sequence[str] = ()
    ) -> None:
        """`varied` has each run's values, by its fingerprint. `metrics` are those of signals."""
        self.path = path
        self.varied = varied
        self.outcomes: dict[str, Outcome] = {}
        self._metrics = metrics
        self._columns = [*next(iter(varied.values())), *metrics, *OWN_COLUMNS]
        self._notes: dict[str, dict[str, str]] = {}  # columns that the user added, then by run
        self._outdated = False  # the file has runs of an earlier format

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Take up the rows that the file has, and leave it in the grid's order at the end."""
        with reserved(self.path, "sweep"):
            self._tidy()
            yield
            self._tidy()

    def add(self, run: str, outcome: Outcome) -> None:
        """Append a row."""
        self.outcomes[run] = outcome
        with naming(self.path), self.path.open("a", encoding="utf-8", newline="") as file:
            file.write(_lines([self._cells(run)]))
            file.flush()
            os.fsync(file.fileno())

    def rows(self) -> list[dict[str, Any]]:
        """Return the finished rows as plain data, in the grid's order."""
        return [self._row(run) for run in self.varied if run in self.outcomes]

    def _row(self, run: str) -> dict[str, Any]:
        outcome = self.outcomes[run]
        figures = {n: _number(cell(outcome.figures.get(n))) for n in (*self._metrics, *UNITS)}
        about = {"error": outcome.error, "code": outcome.code, "run": f"v{FORMAT}-{run}"}
        return {**self.varied[run], **figures, **about}

    def _cells(self, run: str) -> list[str]:
        row = self._row(run) | {name: written(value) for name, value in self.varied[run].items()}
        row |= {name: _NONE for name in self._metrics if row[name] is None}
        return [*map(cell, row.values()), *(notes.get(run, "") for notes in self._notes.values())]

    def _tidy(self) -> None:
        """Write the file afresh. If that would drop any of the user's own text, keep a copy."""
        with located(self.path):
            content = read_bytes(self.path, MAX_BYTES) if self.path.exists() else b""
            text = content.decode("utf-8-sig", errors="replace")
            try:
                whole = self._read(text)
            except csv.Error as error:
                raise InputError(f"is not CSV: {error}. Give another name as --out") from None
        garbled = text.rstrip(_UNREADABLE).count(_UNREADABLE) > content.count(_UNREADABLE.encode())
        if self._outdated:
            copy = keep_copy(self.path, ".bak")
            self._outdated = False
            print(
                f"{self.path} has runs of an earlier release, whose simulated robot was ideal. "
                f"{copy} keeps them, and they are run again.",
                file=sys.stderr,
            )
        elif garbled or not whole:
            copy = keep_copy(self.path, ".bak")
            print(f"Not all of {self.path} could stay. {copy} is a copy.", file=sys.stderr)
        header = [*map(cell, self._columns), *self._notes]
        rows = (self._cells(run) for run in self.varied if run in self.outcomes)
        write_text(self.path, RESULTS, _lines([header, *rows]))

    def _read(self, text: str) -> bool:
        """Take up a file's rows, and return whether they are all that it holds."""
        if _lines([map(cell, self._columns)]).startswith(text.strip()):
            return True
        titles, header, rows = _table(text)
        ours = {cell(name).lower() for name in self._columns}
        added = {i: name for i, name in enumerate(header) if name and name.lower() not in ours}
        self._notes = {name: {} for name in added.values()}
        unnamed = {i for i, name in enumerate(header) if not name or name in header[:i]}
        whole = not titles
        for row in rows:
            named = dict(zip(map(str.lower, header), map(str.strip, row), strict=False))
            if run := self._take(named):
                whole &= run in self.outcomes
                for i in added.keys() & range(len(row)):
                    self._notes[added[i]][run] = row[i]
                whole &= not any(c for i, c in enumerate(row) if i in unnamed or i >= len(header))
            else:
                cut_short = row is rows[-1] and not text.endswith("\n")
                whole &= cut_short and len(row) <= header.index("run") + 1
        return whole

    def _take(self, row: Mapping[str, str]) -> str | None:
        """Return a row's fingerprint, unless it is no whole row. Refuse one of another sweep."""
        if not (found := _RUN.fullmatch(row.get("run", ""))):
            return None
        if int(found[1]) > FORMAT:
            raise InputError(f"has format {found[1]}, of a later release. This one reads {FORMAT}")
        if found[2] not in self.varied:
            raise InputError(
                "has runs of a different sweep: the scenario, one of its files or a --vary has "
                "changed. Give another name as --out, or delete this file"
            )
        if int(found[1]) < FORMAT:
            self._outdated = True
            return None
        of_signals = {name: row.get(cell(name).lower(), "") for name in self._metrics}
        if not all(of_signals.values()):  # it is run again, and keeps the user's columns
            return found[2]
        try:
            figures = {name: _number(row[name]) for name in UNITS}
            figures |= {
                k: None if v.lower() == _NONE else _number(v) for k, v in of_signals.items()
            }
        except ValueError:  # such as a figure that a spreadsheet took for a date
            return None
        if not row["error"] and figures["distance"] is None:
            return None
        self.outcomes.setdefault(found[2], Outcome(figures, row["error"], row["code"]))
        return found[2]


def written(value: Any) -> Any:
    """Return a varied value as it is shown: a number or text as it is, and the rest as JSON."""
    return value if type(value) in (int, float, str) else json.dumps(value, default=str)


def cell(value: float | str | None) -> str:
    """Return a cell's text. An apostrophe keeps a spreadsheet from taking text for a formula."""
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", " ".join(value.splitlines()))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _number(text: str) -> float | None:
    """Read a figure, perhaps with a decimal comma, to the six digits that are kept."""
    return float(f"{float(text.replace(',', '.')):.6g}") if text else None


def _lines(rows: Iterable[Iterable[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def _table(text: str) -> tuple[list[list[str]], list[str], list[list[str]]]:
    """Return the rows above the header, the header, and the rows below, but for empty ones."""
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        rows = (row for row in reader if "".join(row).strip())
        titles: list[list[str]] = []
        for row in itertools.islice(rows, _TITLE_LINES):
            names = [name.strip() for name in row]
            folded = [name.lower() for name in names]
            if {"run", "error"} <= set(folded):
                if missing := [name for name in OWN_COLUMNS if name not in folded]:
                    raise InputError(f"lacks the column {missing[0]}. Give another name as --out")
                pairs = zip(names, folded, strict=True)
                return titles, [low if low in OWN_COLUMNS else n for n, low in pairs], list(rows)
            titles.append(row)
    raise InputError(
        "is not a sweep's results as CSV in UTF-8, with the columns `error` and `run`. "
        "Save it as that, or give another name as --out"
    )
