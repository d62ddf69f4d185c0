"""BlackBox: a robot's last seconds, kept in memory and saved on a fault."""

import collections
import contextlib
import json
import time
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from robot.log.format import HEAD, HEADER, NOTE, TICK, event, json_event, renumber, split
from robot.log.write.files import BackgroundFile, Warn

BEFORE = 30  # [s] about a fault that are saved
AFTER = 3  # [s] about a fault that are saved
MAX_FILES = 50  # the oldest go, so that a robot's disk does not fill
_MAX_BYTES = 2**28 - 2**24  # within a BackgroundFile's backlog, whatever messages come
_PATTERN = "fault-????????T??????Z*.lcmlog"


def faults_folder() -> Path:
    """Return where black boxes are saved."""
    return user_state_path("cheetah") / "faults"


class BlackBox:
    """A Recorder's sink, for one run. Of what it forgets, it keeps the header and the edits."""

    def __init__(self, say: Warn) -> None:
        self._say = say
        self._batches = collections.deque[tuple[int, bytes]]()  # each with its first event's time
        self._size = 0
        self._now = 0
        self._until = 0
        self._number = 0
        self._header = b""
        self._earlier = dict[str, Any](set={})
        self._files: list[BackgroundFile] = []
        self._saving = False

    def write(self, events: bytearray) -> None:
        """Take whole events."""
        self._now = HEAD.unpack_from(events)[2]
        batches = self._batches
        batches.append((self._now, bytes(events)))
        self._size += len(events)
        while len(batches) > 1 and (
            batches[1][0] < self._now - BEFORE * 1e6 or self._size > _MAX_BYTES
        ):
            self._forget(batches.popleft()[1])
        if self._saving:
            self._append(batches[-1][1])
            if self._now > self._until:
                self._files[-1].finish()
                self._saving = False

    def save(self) -> None:
        """Write what it has to a new file at once, and go on with that for AFTER seconds."""
        self._until = self._now + AFTER * 10**6
        channels = (channel for _, batch in self._batches for _, channel, _ in split(batch))
        if self._saving or TICK not in channels:
            return
        self._files.append(BackgroundFile(path := _new_path(), self._say))
        self._saving = True
        self._number = 0
        if self._header:
            self._append(self._header + json_event(self._batches[0][0], NOTE, self._earlier))
        for _, batch in self._batches:
            self._append(batch)
        self._say(f"Saving the last {BEFORE} s in {path}")

    def close(self) -> None:
        """Wait for the disk."""
        for file in self._files:
            file.close()

    def _append(self, batch: bytes) -> None:
        self._number, _ = renumber(events := bytearray(batch), self._number)
        self._files[-1].write(events)

    def _forget(self, batch: bytes) -> None:
        self._size -= len(batch)
        for stamp, channel, data in split(batch):
            if channel == HEADER:
                self._header = event(stamp, channel, data)
            elif channel == NOTE:
                note = json.loads(data)
                self._earlier["set"] |= note.get("set", {})
                self._earlier["signals"] = note.get("signals", self._earlier.get("signals"))


def _new_path() -> Path:
    folder = faults_folder()
    name = time.strftime("fault-%Y%m%dT%H%M%SZ", time.gmtime())
    with contextlib.suppress(OSError):  # the file's own failure will say why
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.glob(_PATTERN))[: 1 - MAX_FILES]:
            old.unlink()
        if twins := len(list(folder.glob(f"{name}*"))):  # a clock that starts afresh at each boot
            name += f"_{twins + 1}"
    return folder / f"{name}.lcmlog"
