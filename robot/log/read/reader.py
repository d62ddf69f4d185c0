"""Opening a log. Only an index is held in memory, of 20 bytes an event."""

import collections
import json
import os
import sys
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Never

from tqdm import tqdm

from cheetah.files.errors import InputError, located
from cheetah.files.schema import validate
from cheetah.files.shipped import missing_file
from cheetah.model.robot import load_robot
from robot.log.format import HEAD, HEADER, MESSAGE, NOTE, SYNC, TICK
from robot.log.header import FORMAT, Header
from robot.log.read.legacy import OriginalRun
from robot.log.read.runs import Note, NoteContent, Recording, Run
from robot.log.read.tables import Stream

MAX_CHANNELS = 1000
_MAX_CHANNEL_BYTES = 1000  # of a name, as in LCM's own reader
_LATEST = 2**53  # [µs since 1970] in the year 2255


class Log:
    """A log file, up to its last whole event.

    `runs` are ours, and `streams` are any other channels. `unread` bytes follow the last event.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = path = Path(path)
        self.runs: list[Run] = []
        self.streams: dict[str, Stream] = collections.defaultdict(Stream)
        if not os.path.isfile(path):  # noqa: PTH113, as Path's test raises in a closed folder
            raise InputError(missing_file("log", path))
        try:
            self._file = path.open("rb", buffering=2**20)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from None
        weakref.finalize(self, self._file.close)
        self.size = path.stat().st_size
        with located(path):
            self.unread = self.size - self._index()
            if self.unread == self.size:
                begins = SYNC.to_bytes(4).startswith(self.data(0, 4))
                raise InputError("holds no whole event" if begins else "is not an LCM log")

    def events(self, start: int, end: int) -> Iterator[tuple[int, bytes, int, int]]:
        """Yield the time, channel, and the data's offset and size, of each whole event."""
        seek = self._file.seek
        read = self._file.read
        while start + HEAD.size <= end:
            seek(start)
            sync, _, stamp, named, size = HEAD.unpack(read(HEAD.size))
            data = start + HEAD.size + named
            sound = sync == SYNC and 0 < named < _MAX_CHANNEL_BYTES and 0 <= stamp < _LATEST
            if not sound or (start := data + size) > end:
                return
            yield stamp, read(named), data, size

    def data(self, offset: int, size: int) -> bytes:
        """Return an event's data."""
        return os.pread(self._file.fileno(), size, offset)

    def recording(self, number: int | None = None, robot: str | None = None) -> Recording:
        """Return a run, counted from 1; by default the last. `robot` is for the original's logs."""
        runs: list[Recording] = [*self.runs]
        if not runs and self.streams:
            runs = [OriginalRun(self.data, self.streams, load_robot(robot or "mini-cheetah"))]
        elif robot:
            raise InputError(f"{self.path} has its robot in its header, so leave out --robot")
        if not (runs and runs[0].tables):
            raise InputError(f"{self.path}: holds no tick, and no channel of Cheetah-Software")
        if number is not None and not 1 <= number <= len(runs):
            raise InputError(f"--run: got {number}; {self.path} has runs 1 to {len(runs)}")
        return runs[(number or 0) - 1]

    def _index(self) -> int:
        """Return where the last whole event ends."""
        run = None
        end = 0
        shown = 0
        with progress(f"Opening {self.path.name}", self.size, "B") as bar:
            for stamp, channel, offset, size in self.events(0, self.size):
                end = offset + size
                if run and channel == TICK:
                    stream = run.stream
                    run.end = end
                elif channel == HEADER:
                    self.runs.append(run := Run(_header(self.data(offset, size)), stamp, end))
                    continue
                elif run and (channel == NOTE or channel.startswith(MESSAGE)):
                    self._take(run, stamp, channel, offset, size)
                    continue
                else:
                    stream = self.streams[channel.decode(errors="replace")]
                    if len(self.streams) > MAX_CHANNELS:
                        raise InputError(f"has more than the limit of {MAX_CHANNELS} channels")
                stream.stamps.append(stamp)
                stream.offsets.append(offset)
                stream.sizes.append(size)
                if end > shown + 2**24:
                    bar.update((shown := end) - bar.n)
        self.runs = [each for each in self.runs if each.stream.offsets]
        for each in self.runs:
            try:
                each.finish(self.data)
            except (ValueError, KeyError) as error:
                raise InputError(f"its header's records are damaged: {error}") from None
        return end

    def _take(self, run: Run, stamp: int, channel: bytes, offset: int, size: int) -> None:
        if channel == NOTE:
            run.notes.append(Note((stamp - run.epoch) / 1e6, note_of(self.data(offset, size))))
        else:
            name = channel.removeprefix(MESSAGE).decode(errors="replace")
            run.messages[name] = run.messages.get(name, 0) + 1


def open_recording(path: Path, number: int | None = None, robot: str | None = None) -> Recording:
    """Return one run of a log, and say on the terminal what is left out."""
    log = Log(path)
    recording = log.recording(number, robot)
    warn_if_cut(log)
    if len(log.runs) > 1 and number is None:
        print(f"{path} has {len(log.runs)} runs. This is the last; see --run.", file=sys.stderr)
    return recording


def warn_if_cut(log: Log) -> None:
    """Say that a log was cut short, or is damaged."""
    if log.unread:
        lost = f"the {log.unread:,} bytes after its last whole event"
        print(f"Warning: {log.path} is cut short or damaged. Left out: {lost}.", file=sys.stderr)


def progress(doing: str, total: int, unit: str) -> "tqdm[Never]":
    """Return a bar, which shows if the work is long and there is a terminal."""
    return tqdm(
        desc=doing, total=total, unit=unit, unit_scale=True, delay=1, leave=False, disable=None
    )


def note_of(data: bytes) -> NoteContent:
    """Return the content of a note's event."""
    with located("a note is damaged"):
        return validate(NoteContent, _json(data))


def _header(data: bytes) -> Header:
    with located("its header"):
        content = _json(data)
        if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
            raise InputError(f"has format {content['format']}, and needs a later release")
        return validate(Header, content)


def _json(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise InputError("it is not JSON") from None
