"""How to know an earlier output of each kind, by its content."""

import json
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, folded
from cheetah.files.outputs import Kind
from cheetah.files.reader import read_bytes, read_yaml

_END = 2**16  # [bytes] at each end of a file that are looked at
_MAX_JSON = 256 * 2**20  # [bytes]
_PNG = rb"\x89PNG"


def head(path: Path) -> bytes:
    """Return how a file begins."""
    with path.open("rb") as file:
        return file.read(_END)


def marked(start: bytes, mark: bytes = b"") -> Callable[[Path], bool]:
    """Return a test for files that begin with the pattern `start`, and have `mark` near an end."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            beginning = file.read(_END)
            file.seek(max(file.seek(0, os.SEEK_END) - _END, 0))
            return bool(re.match(start, beginning, re.DOTALL)) and mark in beginning + file.read()

    return recognises


def yaml_keys(path: Path) -> set[str]:
    """Return the keys of a YAML file, folded, or none if it is no such file."""
    try:
        return set(map(folded, read_yaml(path, first_key_wins=True)))
    except InputError:
        return set()


def json_content(path: Path) -> Any:
    """Return what a JSON file holds, or None if it is no such file."""
    try:
        return json.loads(read_bytes(path, _MAX_JSON))
    except (ValueError, RecursionError):
        return None


def json_results(command: str, *key_sets: Collection[str]) -> Kind:
    """Return the kind of a command's `--json`: a mapping, or a list of them, with a set's keys."""

    def recognises(path: Path) -> bool:
        content = json_content(path)
        first = content[0] if isinstance(content, list) and content else content
        return isinstance(first, dict) and any(first.keys() >= set(keys) for keys in key_sets)

    return Kind(f"the JSON of `{command}`", recognises)


def _is_screenshot(path: Path) -> bool:
    beginning = head(path)
    is_picture = re.match(_PNG + rb"|\xff\xd8\xff|BM.{4}\0{4}", beginning, re.DOTALL)
    from_elsewhere = re.search(rb"Matplotlib|Exif\0|eXIf|tEXtSoftware", beginning)
    return bool(is_picture and not from_elsewhere)


def _is_video(path: Path) -> bool:
    return marked(rb"GIF8")(path) or marked(rb"....ftyp|\x1a\x45\xdf\xa3", b"Lavf")(path)


LOG = Kind("a log", marked(rb"\xed\xa1\xda\x01"), kept=True)
PLAN = Kind("a plan", lambda path: yaml_keys(path) >= {"motion", "rows"})
RIG = Kind("a rig", lambda path: "buses" in yaml_keys(path))
PLOT = Kind("a plot", marked(_PNG + rb"|%PDF|<\?xml", b"Matplotlib"))
SCREENSHOT = Kind("a screenshot", _is_screenshot)
VIDEO = Kind("a video", _is_video)
