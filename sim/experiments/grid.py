"""The grid of a sweep: what `--vary` says, checked before anything runs."""

import math
import os
import random
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, choose, located, match_name, quoted
from cheetah.files.reader import parse_yaml
from sim.experiments.overrides import KEYS, Key
from sim.experiments.runs import Run, Start, check_run, controller_parameters, fingerprint
from sim.scenario.file_bundle import FileBundle, named_file
from sim.scenario.format import Scenario

MAX_RUNS = 100_000
_NUMBER = r"\s*([-+]?(?:\d{1,20}(?:\.\d{1,20})?|\.\d{1,20})(?:[eE][-+]?\d{1,2})?)\s*"
RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")  # first..last:step
_CHANCES = 8  # companies in which a value must fail, before the sweep is refused for it

Point = tuple[int, ...]  # which value of each axis


@dataclass(frozen=True)
class Axis:
    """One `--vary`."""

    key: Key
    values: list[Any]  # as typed
    packed: list[tuple[Any, str]]  # as a run takes each, and a hash of the files that it names


class Grid:
    """Every combination of the axes' values."""

    def __init__(
        self, scenario: Scenario, options: Sequence[str], metrics: Sequence[str] = ()
    ) -> None:
        """`metrics` are those of signals."""
        self.bundle = FileBundle()
        self.base = replace(Run.of(scenario, self.bundle), metrics=tuple(metrics))
        self.axes = [self._axis(option) for option in options]
        self.shape = [len(axis.values) for axis in self.axes]
        if (size := math.prod(self.shape)) > MAX_RUNS:
            raise InputError(f"the grid has {size:,} runs, more than the limit of {MAX_RUNS:,}")
        self._starts: dict[Point, Start | InputError] = {}
        self.base = replace(self.base, rivals=self._rivals())
        self._check(scenario)

    def run(self, point: Point) -> Run:
        """Return the run at a point."""
        pairs = zip(self.axes, point, strict=True)
        return self.base.changed([(axis.key, axis.packed[i][0]) for axis, i in pairs])

    def values(self, point: Point) -> list[Any]:
        """Return the values at a point, as they were typed."""
        return [axis.values[i] for axis, i in zip(self.axes, point, strict=True)]

    def fingerprint(self, point: Point) -> str:
        """Return what tells the run at a point from any other, of any sweep."""
        pairs = sorted(zip(self.axes, point, strict=True), key=lambda pair: str(pair[0].key))
        settings = [(str(axis.key), axis.values[i], axis.packed[i][1]) for axis, i in pairs]
        return fingerprint(self.base.fingerprint, settings)

    def _axis(self, option: str) -> Axis:
        name, _, text = option.partition("=")
        with located(f"--vary {quoted(option)}"):
            key = Key.parse(name)
            values = parse_values(text)
        folder = self.base.path.parent
        return Axis(key, values, [self.bundle.pack(from_here(value), folder) for value in values])

    def _rivals(self) -> frozenset[str]:
        """Return the parameters of all the controllers, if those are varied."""
        runs = [
            self.base.changed([(axis.key, value)])
            for axis in self.axes
            for value, _ in axis.packed
            if axis.key == Key.parse("controller")
        ]
        with located("controller"):
            return frozenset(n for run in runs for n in controller_parameters(self.bundle, run))

    def _check(self, scenario: Scenario) -> None:
        """Refuse a wrong name, or a value with which no run starts. Others fail in their rows."""
        try:
            start = self._start_with(0, 0)
        except InputError:
            self._check_names()
            raise
        for i, axis in enumerate(self.axes):
            for index in _suspects(axis.values):
                self._start_with(i, index)
        names = [*start.schemas, *self.base.rivals]
        self.axes = [replace(axis, key=axis.key.spelled(names)) for axis in self.axes]
        keys = [axis.key for axis in self.axes]
        for key in keys:
            if [str(each).lower() for each in keys].count(str(key).lower()) > 1:
                raise InputError(f"{key} is varied twice. Give all its values in one --vary")
        for notice in [*start.notices, *set_again(scenario, keys)]:
            print(notice, file=sys.stderr)

    def _check_names(self) -> None:
        """Answer an unknown name with a scenario's keys too, of which the controller knows none."""
        try:
            names = [*KEYS, *check_run(self.bundle, self.base).schemas]
        except InputError:
            return
        if not any(axis.key.steps == ("controller",) for axis in self.axes):
            for axis in self.axes:
                choose("key or parameter", axis.key.steps[0], names)

    def _start_with(self, axis: int, index: int) -> Start:
        generator = random.Random(0)
        company = [point for point, start in self._starts.items() if isinstance(start, Start)][:1]
        company += [tuple(0 for _ in self.shape)]
        company += [tuple(map(generator.randrange, self.shape)) for _ in range(_CHANCES)]
        points = [(*each[:axis], index, *each[axis + 1 :]) for each in company]
        for point in points:
            if point not in self._starts:
                try:
                    self._starts[point] = check_run(self.bundle, self.run(point))
                except InputError as error:
                    self._starts[point] = error
            if isinstance(start := self._starts[point], Start):
                return start
        raise InputError(f"{self.base.path.name}: {self._starts[points[0]]}")


def parse_values(text: str) -> list[Any]:
    """Return the values of a list such as `trot,pace`, `[1,0,0],[2,0,0]` or `0.2..0.3:0.02`."""
    try:
        entries = parse_yaml(b"[" + os.fsencode(text) + b"]")
    except InputError:
        entries = None
    if not (entries and isinstance(entries, list)):
        raise InputError("expected NAME=VALUE,VALUE,… with brackets closed and odd text in quotes")
    values = {}
    for value in (each for entry in entries for each in _expanded(entry)):
        values[fingerprint(value)] = value
        if len(values) > MAX_RUNS:
            raise InputError(f"has more than the limit of {MAX_RUNS:,} values")
    return list(values.values())


def from_here(value: Any) -> Any:
    """Return a value from the command line, with files of the working folder named in full."""
    if isinstance(value, list):
        return [from_here(entry) for entry in value]
    named = named_file(value, Path()) if isinstance(value, str) else None
    return f"{named[0]}{named[1]}" if named else value


def set_again(scenario: Scenario, keys: Sequence[Key]) -> Iterator[str]:
    """Warn of the events that overwrite a varied parameter."""
    for name in dict.fromkeys(key.steps[0] for key in keys if key.is_parameter):
        for i, event in enumerate(scenario.events):
            if event.at > 0 and match_name(name, event.set):
                yield (
                    f"Warning: {name} is varied only until {event.at:g} s, "
                    f"when {scenario.path.name} sets it as events[{i}].set.{name}."
                )
                break


def _expanded(entry: Any) -> Iterator[Any]:
    if not (isinstance(entry, str) and (found := RANGE.fullmatch(entry))):
        yield int(entry) if isinstance(entry, float) and entry.is_integer() else entry
        return
    first, last, step = (Decimal(each or 1) for each in found.groups())
    if step <= 0 or last < first or (not found[3] and "." in found[1] + found[2]):
        raise InputError(f"got {entry}; expected a rising range, as 1..5 or 0.2..0.3:0.02")
    if (last - first) / step >= MAX_RUNS:
        raise InputError(f"has more than the limit of {MAX_RUNS:,} values")
    for i in range(int((last - first) / step) + 1):
        value = first + i * step
        yield int(value) if value == int(value) else float(value)


def _suspects(values: Sequence[Any]) -> list[int]:
    """Return the values to check first: of numbers, only the least and the greatest."""
    numbers = [i for i, value in enumerate(values) if type(value) in (int, float)]
    numbers.sort(key=values.__getitem__)
    return sorted(set(range(len(values))) - set(numbers[1:-1]))
