"""One program compiles at a time, and a terminal is told once, however many programs share it."""

import contextlib
import fcntl
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_SAME_RUN = 60.0  # [s] compiling that follows other compiling this closely is part of it


class CompileLock:
    """The lock on a folder of compiled kernels."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "lock"
        self._told = folder / "told"  # a line for each stream that has had the notice

    @contextlib.contextmanager
    def held(self, notice_if_waiting: str) -> Iterator[None]:
        """Wait for the lock, and hold it."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._file.open("w") as file:
            if notice_if_waiting and self.is_held() and _stream() not in self._streams_told():
                print(notice_if_waiting, file=sys.stderr)
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def is_held(self) -> bool:
        """Return whether some program holds the lock."""
        try:
            with self._file.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def announce(self, notice: str) -> None:
        """Print `notice`, unless this run has done so on the same stream. Hold the lock for it."""
        streams = self._streams_told()
        if _stream() not in streams:
            print(notice, file=sys.stderr)
        self._told.write_text("\n".join(streams | {_stream()}), "utf-8")

    def note_progress(self) -> None:
        """Note that the run which was announced is still compiling."""
        self._told.touch()

    def _streams_told(self) -> set[str]:
        if not self._told.exists():
            return set()
        age = self._file.stat().st_mtime - self._told.stat().st_mtime  # `held` renews the first
        return set(self._told.read_text("utf-8").split()) if age < _SAME_RUN else set()


def _stream() -> str:
    """Return a name for the terminal, pipe or file that is standard error."""
    status = os.fstat(2)
    return f"{status.st_dev}:{status.st_ino}"
