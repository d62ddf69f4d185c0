"""Checking where a run is to write, before it starts."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, located
from cheetah.files.shipped import user_path
from sim.scenario import Scenario

_INPUT_SUFFIXES = (".yaml", ".yml", ".py", ".urdf")  # an input may name further inputs


def check_output(path: Path | None, scenario: Scenario) -> None:
    """Raise InputError if `path` cannot be written, or is an input. It is left as it is."""
    if path is None:
        return
    if os.path.isfile(path):  # noqa: PTH113, as Path's test raises in a folder that is closed to us
        with located(scenario.path):
            named = {user_path(text, scenario.folder) for text in _texts(scenario.model_dump())}
        inputs = filter(os.path.isfile, {scenario.path, *named})
        if path.resolve().suffix.lower() in _INPUT_SUFFIXES or any(map(path.samefile, inputs)):
            raise InputError(f"{path}: this would overwrite an input. Choose another name")
    if not os.access(f"{path.parent}/.", os.F_OK):
        raise InputError(f"{path}: cannot be written: there is no folder {path.parent}")
    if not os.access(path if os.access(path, os.F_OK) else path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written: permission denied")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _texts(entry)
