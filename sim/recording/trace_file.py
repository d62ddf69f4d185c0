"""CsvTrace: the trace as a file."""

import contextlib
import os
from pathlib import Path

from cheetah.files.outputs import is_stream, naming, open_output
from sim.recording.outputs import TRACE
from sim.recording.trace import COLUMNS, Rows

_LINE = ",".join("%.17g" if name.endswith("yaw") else "%.10g" for name in COLUMNS) + "\n"


class CsvTrace:
    """A sink that writes CSV to ten digits, and yaw in full, which must not round past π."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = open_output(path, TRACE)
        self._size = 0  # [bytes] of whole rows
        self._write(",".join(COLUMNS) + "\n")

    def __call__(self, rows: Rows) -> None:
        self._write("".join(_LINE % row for row in rows.tolist()))

    def close(self) -> None:
        """Let go of the file."""
        with naming(self._path):
            self._file.close()

    def _write(self, lines: str) -> None:
        data = lines.encode()
        done = 0
        with naming(self._path):
            try:
                while done < len(data):
                    done += os.write(self._file.fileno(), memoryview(data)[done:])
            finally:
                self._size += data.rfind(b"\n", 0, done) + 1
                if done < len(data) and not is_stream(self._path):
                    with contextlib.suppress(OSError):  # a number cut short would read as another
                        self._file.truncate(self._size)
