"""What a run may write, and the files that it reads, which it must not."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from cheetah.files.errors import InputError
from cheetah.files.kinds import LOG, head
from cheetah.files.outputs import Kind, check_outputs
from sim.scenario.file_bundle import FileBundle
from sim.scenario.format import Scenario


def _is_trace(path: Path) -> bool:
    """Later releases only add columns, so any release's header is the start of today's."""
    from sim.recording.trace import COLUMNS  # which is slow to import

    header = head(path).partition(b"\n")[0].decode(errors="replace").rstrip("\r").split(",")
    return "trunk_contact" in header and header == COLUMNS[: len(header)]


TRACE = Kind("a trace", _is_trace)


def inputs_of(scenario: Scenario) -> Iterator[Path]:
    """Yield a scenario's file, the files that it names, and those that they name in turn."""
    yield scenario.path
    bundle = FileBundle()
    for value in scenario.model_dump().values():
        with contextlib.suppress(InputError):  # a file's own reader says what is wrong with it
            bundle.pack(value, scenario.folder)
    yield from bundle.files


def check_recordings(
    trace: Path | None, log: Path | None, scenario: Scenario, *others: tuple[Path | None, Kind]
) -> None:
    """Check the files that a run is recorded in, and any other outputs, before it starts."""
    check_outputs([(trace, TRACE), (log, LOG), *others], inputs_of(scenario))
