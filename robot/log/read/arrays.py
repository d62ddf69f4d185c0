"""A log or a recording as NumPy arrays, for users' own programs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cheetah.files.errors import InputError, located, unknown_name
from cheetah.files.kinds import LOG
from cheetah.files.shipped import missing_file
from cheetah.model.robot import Robot
from robot.log.read.columns import read_columns
from robot.log.read.reader import open_recording, progress
from robot.log.read.runs import Recording
from robot.log.read.tables import Fields, rows_between

_BLOCK = 2000  # rows that are read whole


class LogArrays(dict[str, NDArray[Any]]):
    """A mapping from `t` [s] and each field, such as "report.position", to an array.

    The first axis of each array is the tick.

    Attributes:
        robot: The Robot that a log was made with. None for a CSV file.
        parameters: The controller's parameters at the first tick.
        notes: The time [s] and the text of each edit and notice.
    """

    def __init__(self, fields: Fields, recording: Recording | None = None) -> None:
        super().__init__(fields)
        header = recording.header if recording else None
        self.robot: Robot | None = recording.robot if recording else None
        self.parameters: dict[str, Any] = header.parameters if header else {}
        notes = [(note.time, str(note.content)) for note in recording.notes] if recording else []
        self.notes = [(time, text) for time, text in notes if text]

    def __missing__(self, name: str) -> NDArray[Any]:
        raise KeyError(unknown_name("field", name, self))


def read_log(
    path: str | Path,
    only: Iterable[str] = (),
    start: float | None = None,
    end: float | None = None,
    run: int | None = None,
) -> LogArrays:
    """Read a log, or a recording in a CSV file.

    Args:
        path: The file.
        only: The fields to read, such as "sensors.q", or their first words, such as "report".
            By default all, which takes 1.1 MB for each second of a log.
        start: The time to begin at [s].
        end: The time to end at [s].
        run: Which of a log's runs, counted from 1. By default the last.

    Raises:
        InputError: The file cannot be read, or lacks one of `only`, or that span of time.
    """
    wanted = [only] if isinstance(only, str) else list(only)
    source = open_source(Path(path).expanduser(), run)
    fields = source.read(slice(0)) if isinstance(source, Recording) else source
    known = dict.fromkeys(way for name in fields for way in _ways(name))
    with located(path):
        if unknown := [name for name in wanted if name not in known and name != "t"]:
            raise InputError(unknown_name("field", unknown[0], known))
        return arrays_of(source, wanted, start, end)


def open_source(path: Path, run: int | None) -> Recording | Fields:
    """Return one run of a log, or else the fields of a CSV file."""
    if not os.path.isfile(path):  # noqa: PTH113, as Path's test raises in a closed folder
        raise InputError(missing_file("log", path))
    if not os.access(path, os.R_OK) or LOG.recognises(path):  # whose reader says what is wrong
        return open_recording(path, run)
    if run not in (None, 1):
        raise InputError(f"{path}: got run {run}; a CSV file has only one")
    return read_columns(path)


def arrays_of(
    source: Recording | Fields, only: list[str], start: float | None, end: float | None
) -> LogArrays:
    """Return those of `only` that a source has, or with none all, from `start` to `end` [s]."""
    times = source.times if isinstance(source, Recording) else source["t"]
    if not (rows := rows_between(times, start, end)):
        span = f"It has from {times[0]:g} to {times[-1]:g} s" if len(times) else "It has no rows"
        raise InputError(f"there is nothing in that span of time. {span}")

    def chosen(fields: Fields) -> Fields:
        return {k: v for k, v in fields.items() if not only or not _ways(k).isdisjoint(only)}

    if not isinstance(source, Recording):
        fields = {"t": times} | chosen(source)
        return LogArrays({name: each[rows.start : rows.stop] for name, each in fields.items()})
    examples = chosen(source.read(slice(0)))
    fields = {k: np.empty((len(rows), *v.shape[1:]), v.dtype) for k, v in examples.items()}
    with progress("Reading", len(rows), " rows") as bar:
        for first in range(0, len(rows), _BLOCK):
            part = rows[first : first + _BLOCK]
            for name, each in chosen(source.read(slice(part.start, part.stop))).items():
                fields[name][first : first + _BLOCK] = each
            bar.update(len(part))
    return LogArrays({"t": times[rows.start : rows.stop]} | fields, source)


def _ways(field: str) -> set[str]:
    """Return the names that select a field."""
    return {field, field.partition(".")[0], field.partition("[")[0]}
