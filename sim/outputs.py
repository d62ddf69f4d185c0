"""Checking where a run is to write, before it starts."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, located
from cheetah.files.outputs import check_writable
from cheetah.files.shipped import user_path
from sim.scenario import Scenario


def check_output(path: Path | None, scenario: Scenario) -> None:
    """Raise InputError if `path` cannot be written, or is an input. It is left as it is."""
    with located(scenario.path):
        texts = _texts(scenario.model_dump()) if path and os.path.isfile(path) else ()  # noqa: PTH113
        named = {user_path(text, scenario.folder) for text in texts}
    check_writable(path, scenario.path, *named)


def check_recordings(trace: Path | None, log: Path | None, scenario: Scenario) -> None:
    """Check the two files that a run can be recorded in."""
    check_output(trace, scenario)
    check_output(log, scenario)
    if trace and log and os.path.realpath(trace) == os.path.realpath(log):
        raise InputError(f"{log}: --trace and --log need a file each")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _texts(entry)
