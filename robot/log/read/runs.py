"""Run: one controller's life in a log, from a header to the next."""

import functools
from typing import Annotated, Any, NamedTuple

import numpy as np
import pydantic
from numpy.typing import ArrayLike
from pydantic import Field

from cheetah.jit import Array
from cheetah.model.robot import Robot
from robot.log.header import Header
from robot.log.read.tables import Fields, Source, Stream, Table, TickTable


class NoteContent(pydantic.BaseModel):
    """What a note may hold. Keys that it does not know are ignored."""

    set: dict[str, Any] = Field(default_factory=dict)  # the controller's parameters
    simulator: dict[str, Any] = Field(default_factory=dict)  # the simulator's
    world: dict[str, Any] = Field(default_factory=dict)  # scenario, terrain, true mass, parameters
    notice: str = ""
    traceback: str = ""
    signals: list[str] | None = None  # the names of all, so far
    inject_exception: bool = False
    lost: Annotated[int, Field(ge=0)] = 0  # events that were left out just before this one

    def __str__(self) -> str:
        edits = ", ".join(f"{k} = {v}" for k, v in (self.set | self.simulator).items())
        lost = f"{self.lost} events are missing here" if self.lost else ""
        return f"Set {edits}" if edits else self.notice or self.traceback.rstrip() or lost


class Note(NamedTuple):
    """Something that happened besides a tick."""

    time: float  # [s]
    content: NoteContent


class Recording:
    """What the tools need of a log, ours or the original's."""

    robot: Robot
    times: Array  # [s] of each row
    tables: list[Table]
    notes: list[Note]
    header: Header | None = None

    @property
    def world(self) -> dict[str, Any]:
        """What a simulator has said of itself, if anything."""
        return next((note.content.world for note in self.notes if note.content.world), {})

    def read(self, rows: slice | ArrayLike = slice(None)) -> Fields:
        """Return these rows of each field, such as report.position."""
        raise NotImplementedError


class Run(Recording):
    """Filled in by the reader, which then calls `finish`."""

    header: Header

    def __init__(self, header: Header, epoch: int, offset: int) -> None:
        self.header = header
        self.epoch = epoch  # [µs] since 1970
        self.notes = []
        self.start = self.end = offset  # [bytes] of its events after the header
        # A count for each channel:
        self.stream = Stream()
        self.messages = dict[str, int]()

    @functools.cached_property
    def robot(self) -> Robot:  # type: ignore[override]
        """The robot as the controller knew it."""
        return Robot(self.header.robot)

    def finish(self, source: Source) -> None:
        """Make the table of ticks."""
        layouts = self.header.records.items()
        dtype = np.dtype([(name, np.dtype(dict(layout))) for name, layout in layouts])  # type: ignore[call-overload]
        names = [note.content.signals for note in self.notes if note.content.signals]
        self.ticks = TickTable(source, self.stream, dtype, self.epoch, names[-1] if names else [])
        self.times = self.ticks.times
        self.tables = [self.ticks]
        del self.stream

    @property
    def first_tick(self) -> int:
        """The number of its first tick, which is 0 unless the log begins in mid-run."""
        return round(self.read(slice(1))["report.time"][0] / self.header.dt)

    def read(self, rows: slice | ArrayLike = slice(None)) -> Fields:
        return self.ticks.read(rows)
