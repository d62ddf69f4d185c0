"""Writing a log to a disk that may be full, or slow."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeAlias

from cheetah.files.errors import InputError
from cheetah.files.kinds import LOG
from cheetah.files.outputs import open_output

Warn: TypeAlias = Callable[[str], None]

MAX_BACKLOG = 2**28  # [bytes] that wait for a slow disk: 4 minutes of ticks at 500 Hz
_LAST_WRITE = 5.0  # [s] that the disk gets at the end


class LogFile:
    """Opens the file on the first write. A failure ends the log with a warning, never raises."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.path = path
        self._warn = warn
        self._file: BinaryIO | None = None
        # The disk has refused; the warning has been given:
        self._broken = False
        self._ended = False

    def write(self, events: bytes | bytearray) -> None:
        """Append whole events."""
        left = memoryview(events)
        try:
            while left and not self._broken:
                self._file = self._file or open_output(self.path, LOG)
                left = left[os.write(self._file.fileno(), left) :]
        except (OSError, InputError) as error:
            self._broken = True
            reason = error.strerror if isinstance(error, OSError) else error
            self._give_up(str(reason).removeprefix(f"{self.path}: "))

    def close(self) -> None:
        """Let go of the file."""
        if self._file:
            try:
                self._file.close()
            except OSError as error:  # a network's disk may say only now that it is full
                self._give_up(str(error.strerror))
            self._file = None

    def _give_up(self, reason: str) -> None:
        if not self._ended:
            self._ended = True
            self._warn(f"Warning: the log {self.path} ends here: {reason}. Control goes on.")


class BackgroundFile(LogFile):
    """Leaves the waiting to a thread, which also syncs, for a robot's power may go at any time."""

    def __init__(self, path: Path, warn: Warn) -> None:
        super().__init__(path, warn)
        self._queue = queue.SimpleQueue[bytes | bytearray | None]()
        self._queued = 0  # [bytes]
        self._written = 0  # [bytes]
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def write(self, events: bytes | bytearray) -> None:
        if self._ended:
            return
        if self._queued - self._written > MAX_BACKLOG:
            self._give_up("the disk does not keep up")
        else:
            self._queued += len(events)
            self._queue.put(events)

    def finish(self) -> None:
        """Have the file closed once all is written, without waiting for that."""
        self._queue.put(None)

    def close(self) -> None:
        self.finish()
        self._thread.join(_LAST_WRITE)
        if self._thread.is_alive():
            self._give_up("the disk does not keep up")

    def _work(self) -> None:
        synced = 0
        while (events := self._queue.get()) is not None:
            super().write(events)
            self._written += len(events)
            if self._written > synced + 2**20:
                synced = self._sync()
        self._sync()
        super().close()

    def _sync(self) -> int:
        with contextlib.suppress(OSError):  # a pipe cannot
            if self._file:
                os.fsync(self._file.fileno())
        return self._written
