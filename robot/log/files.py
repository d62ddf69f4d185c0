"""Writing a log to a disk that may be full, or slow."""

import contextlib
import fcntl
import os
import queue
import stat
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

Warn: TypeAlias = Callable[[str], None]

MAX_BACKLOG = 2**28  # [bytes] that wait for a slow disk: 4 minutes of ticks at 500 Hz
_LAST_WRITE = 5.0  # [s] that the disk gets at the end


class LogFile:
    """Replaces the file on the first write. A failure ends the log with a warning, never raises."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self.path, self._warn, self._descriptor = path, warn, -1
        self._broken = self._ended = False  # the disk has refused; the warning has been given

    def write(self, events: bytes | bytearray) -> None:
        """Append whole events."""
        left = memoryview(events)
        try:
            while left and not self._broken:
                if self._descriptor < 0:
                    self._open()
                left = left[os.write(self._descriptor, left) :]
        except OSError as error:
            self._broken, in_use = True, isinstance(error, BlockingIOError)
            self._give_up("another program is writing it" if in_use else str(error.strerror))

    def close(self) -> None:
        """Let go of the file."""
        if self._descriptor >= 0:
            try:
                os.close(self._descriptor)
            except OSError as error:  # a network's disk may say only now that it is full
                self._give_up(str(error.strerror))
            self._descriptor = -1

    def _open(self) -> None:
        self._descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o666)
        if stat.S_ISREG(os.fstat(self._descriptor).st_mode):
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.ftruncate(self._descriptor, 0)

    def _give_up(self, reason: str) -> None:
        if not self._ended:
            self._ended = True
            self._warn(f"Warning: the log {self.path} ends here: {reason}. Control goes on.")


class BackgroundFile(LogFile):
    """Leaves the waiting to a thread, which also syncs, for a robot's power may go at any time."""

    def __init__(self, path: Path, warn: Warn) -> None:
        super().__init__(path, warn)
        self._queue = queue.SimpleQueue[bytes | bytearray | None]()
        self._queued = self._written = 0  # [bytes]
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
            os.fsync(self._descriptor)
        return self._written
