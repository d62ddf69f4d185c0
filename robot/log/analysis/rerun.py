"""Feeding a log's inputs to a controller, and comparing its commands with the log's."""

import dataclasses
import importlib.metadata
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from cheetah.files.errors import InputError, located
from cheetah.files.ranges import brought_in_range, range_remark
from cheetah.jit import Record
from cheetah.records import LegCommands, Operator, Sensors
from robot.core.controller import RobotController
from robot.core.events import print_events
from robot.core.loading import GROUP, load_controller
from robot.core.runner import RobotRunner
from robot.log.format import MESSAGE, NOTE, TICK
from robot.log.header import Header, code_version
from robot.log.read.reader import Log, note_of, progress, warn_if_cut
from robot.log.read.runs import NoteContent, Run
from robot.parameters.text import typed_edits


@dataclasses.dataclass
class Difference:
    """The first command that is not the log's."""

    tick: int
    time: float  # [s]
    signal: str
    logged: float
    now: float
    doubt: str  # why the code may not be to blame, or "". It is a key of the JSON result

    def __str__(self) -> str:
        return (
            f"The first difference is at tick {self.tick} ({self.time:.3f} s), in {self.signal}: "
            f"the log has {self.logged!r}, and the controller gave {self.now!r}."
        )


def rerun_log(
    log: Log,
    number: int | None = None,
    controller: str | None = None,
    values: Mapping[str, Any] | None = None,
    tolerance: float = 0.0,
) -> dict[str, Any]:
    """Run each of a log's runs again, or one. Print the outcome, and return it as plain data."""
    if log.recording(number).header is None:
        raise InputError(
            f"{log.path} has only Cheetah-Software's channels, which lack a tick's inputs. "
            "--rerun needs a log that was made with --log"
        )
    warn_if_cut(log)
    numbers = [number] if number else range(1, len(log.runs) + 1)
    given = load_controller(controller) if controller else None
    with located(log.path):
        kinds = {each: given or _installed(log.runs[each - 1].header) for each in numbers}
    for each, kind in kinds.items():
        run = log.runs[each - 1]
        label = f"Run {each}: " if len(log.runs) > 1 else ""
        rerun = Rerun(log, run, kind, values or {})
        if difference := rerun.compare(tolerance):
            print(label + str(difference))
            if difference.doubt or not values:  # else the cause is plain
                print(difference.doubt or _changes(run.header, kind))
            return {"same": False, "run": each} | dataclasses.asdict(difference)
        alike = f"within {tolerance:g} of the log's" if tolerance else "the same, bit for bit"
        print(f"{label}The commands of all {len(run.times):,} ticks are {alike}.")
    return {"same": True, "ticks": sum(len(log.runs[each - 1].times) for each in numbers)}


class Rerun:
    """A new controller, set up as the logged one was. `values` replace those of the header."""

    def __init__(
        self, log: Log, run: Run, controller: type[RobotController], values: Mapping[str, Any]
    ) -> None:
        self.runner = runner = RobotRunner(controller, run.robot)
        self._log = log
        self._run = run
        self._doubt = ""
        self._missing: set[str] = set()
        self._schemas = runner.parameters.schemas()
        if run.header.simulated:
            runner.parameters.use_simulation_defaults()
        with located("--set"):
            values = typed_edits(list(values.items()), runner.parameters)
        self._set(self._first_values(values))
        with located("--set"):
            runner.set_parameters(values)
        runner.start()
        if first := run.first_tick:
            runner.ticks = first
            self._lose_track(f"This log begins in mid-run, at tick {first}")

    def compare(self, tolerance: float = 0.0) -> Difference | None:
        """Return the first difference. After one with another cause, the rest is still fed."""
        log = self._log
        run = self._run
        runner = self.runner
        found = None
        tick = np.zeros(1, run.ticks.dtype)
        raw = tick.view(np.uint8).data
        sensors = Sensors()
        operator = Operator()
        logged = LegCommands()
        records = {"sensors": sensors, "operator": operator, "command": logged}
        copies = [_copier(tick[name], record) for name, record in records.items()]
        with progress("Running again", len(run.times), " ticks") as bar:
            for stamp, channel, offset, size in log.events(run.start, run.end):
                data = log.data(offset, size)
                if channel == NOTE:
                    self._obey(note_of(data))
                elif channel.startswith(MESSAGE):
                    runner.deliver(channel.removeprefix(MESSAGE).decode(errors="replace"), data)
                elif channel == TICK:
                    raw[:size] = data[: len(raw)]
                    for copy in copies:
                        copy()
                    time = (stamp - run.epoch) / 1e6
                    if runner.step(sensors, operator).raw != logged.raw and not found:
                        found = self._difference(logged, time, tolerance)
                    print_events(runner.outbox.take(), time)
                    if found and not found.doubt:
                        break
                    bar.update()
        return found

    def _first_values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A default is a part of the controller, so what nobody had set takes today's."""
        header = self._run.header
        today = self.runner.parameters.values()
        values = dict(header.parameters)
        for name, then in header.defaults.items():
            if today.get(name, then) != then and name not in given:
                print(f"The default of {name} was {then}, and is now {today[name]}. See --set.")
                values[name] = today[name]
        return values

    def _set(self, values: dict[str, Any]) -> None:
        parameters = self.runner.parameters
        gone = values.keys() - parameters.robot.names - set(parameters.user.names)
        if new := gone - self._missing:
            print(f"Left out, as the controller has no such parameter: {', '.join(sorted(new))}.")
            self._missing |= new
        values, changes = brought_in_range(values, self._schemas)
        if changes and not self._doubt:
            print(f"Warning: {self._log.path}: {range_remark(changes)}", file=sys.stderr)
            self._doubt = "The logged parameters were beyond their ranges, and have been changed."
        with located(f"{self._log.path}: a logged parameter is refused"):
            self.runner.set_parameters({k: v for k, v in values.items() if k not in gone})

    def _obey(self, note: NoteContent) -> None:
        if note.set:
            self._set(note.set)
        if note.inject_exception:
            self.runner.inject_exception()
        if note.lost:
            self._lose_track(f"This log lacks {note.lost} events before tick {self.runner.ticks}")

    def _lose_track(self, reason: str) -> None:
        self._doubt = self._doubt or (
            f"{reason}, and what the controller and its estimators remembered then is not in it.\n"
            "The controller was given all the inputs that there are, but this difference does not "
            "show that its code has changed."
        )

    def _difference(self, logged: LegCommands, time: float, tolerance: float) -> Difference | None:
        for field in logged.dtype.names or ():
            then, now = (
                np.asarray(getattr(c, field), float) for c in (logged, self.runner.commands)
            )
            if (far := np.flatnonzero(~(np.abs(now - then) <= tolerance))).size:
                signal = self._run.ticks.labels(f"command.{field}", then.shape)[far[0]]
                pair = float(then.flat[far[0]]), float(now.flat[far[0]])
                return Difference(self.runner.ticks - 1, time, signal, *pair, self._doubt)
        return None


def _copier(logged: Any, record: Record) -> Callable[[], None]:
    """Copy by name, since a later release's records may have more fields."""
    names = [name for name in record.dtype.names or () if name in logged.dtype.names]
    source = logged[names]
    target = record.array[names]
    return lambda: target.__setitem__(..., source)


def _installed(header: Header) -> type[RobotController]:
    """A log is data: it may name an installed controller, but never a file to run."""
    who = header.controller
    points = importlib.metadata.entry_points(group=GROUP)
    if who.entry_point in points.names:
        return points[who.entry_point or ""].load()
    raise InputError(
        f"its controller, {who.name!r}, is not installed, and a log never runs a file by itself. "
        f"Add --controller FILE.py:CLASS. The log says that the file was {who.file!r}"
    )


def _changes(header: Header, controller: type) -> str:
    now = code_version(controller)
    changes = [f"{k} {v} → {now.get(k)}" for k, v in header.code.items() if now.get(k) != v]
    if changes:
        return f"Changed since the log was made: {'; '.join(changes)}."
    return (
        "No version has changed. Look for an edit to another file, a different processor, "
        "or a controller that reads a clock or draws unseeded random numbers."
    )
