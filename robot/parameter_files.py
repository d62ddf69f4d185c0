"""Parameter files: flat mappings, as Cheetah-Software writes them."""

import os
import re
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from platformdirs import user_config_path

from cheetah.files.errors import InputError, folded, located, match_name, quoted
from cheetah.files.kinds import head, yaml_keys
from cheetah.files.outputs import Kind, is_stream, write_text
from cheetah.files.ranges import brought_in_range, range_remark
from cheetah.files.reader import read_yaml
from cheetah.files.shipped import find_file
from robot.parameters.file_warnings import CHANGES, remarks
from robot.parameters.legacy_keys import ALL_KEYS
from robot.parameters.paths import with_paths

__all__ = ["read_parameter_file", "save_parameter_file", "saved_files"]

MAX_KEYS = 500
_POINTER = "file_name"
COLLECTION = "__collection-name__"
TUNED = "Made by cheetah-sim tune."  # the comment with which a result of tuning begins
# Loading a file must not start a motion, nor bring a simulator's boldness to a real robot.
NEVER_SAVED = ("control_mode", "joint_enable", "auto_recovery")


def saved_files(robot: str, controller: str) -> list[Path]:
    """Return where the user's saved robot and user parameters are kept, in that order."""
    folder = user_config_path("cheetah") / quote(robot, safe="")
    return [folder / "robot.yaml", folder / f"{controller}.yaml"]


def save_for_next_start(
    robot: str, controller: str, sets: Mapping[str, Any], defaults: Mapping[str, Any]
) -> list[Path]:
    """Save the changed "robot" and "user" values where `f` loads them. Return the two files."""
    paths = saved_files(robot, controller)
    for kind, path in zip(("robot", "user"), paths, strict=True):
        save_parameter_file(path, sets[kind], kind, defaults=defaults)
    return paths


def read_parameter_file(path: Path, schemas: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """Read the values in a parameter file.

    A file that only points at another, by `file_name`, stands for that one.
    A value beyond its parameter's range on this robot is brought to the nearest end.

    Args:
        path: The YAML file.
        schemas: The JSON Schema of each parameter to look for, by name.

    Returns:
        The values by name, and one warning or an empty string.
    """
    content, collection, repeated = _read(path)
    if target := _pointed_at(path, content, schemas):
        with located(f"{path}: {_POINTER}"):
            content, collection, repeated = _read(path := target)
            if _pointed_at(path, content, schemas):
                raise InputError(f"{path} points at yet another file. Name that one")
    values = {name: content[key] for key in content if (name := match_name(key, schemas))}
    said = remarks(content, repeated, collection, schemas)
    if "control_mode" in values and not _is_mode(values["control_mode"], schemas["control_mode"]):
        mode = quoted(values.pop("control_mode"))
        said.insert(0, f"ignored: control_mode ({mode} is not a mode of this controller)")
    values, changes = brought_in_range(values, schemas)
    if changes:
        said.insert(0, range_remark(changes))
    return with_paths(values, schemas, path.parent), f"{path}: {'; '.join(said)}" if said else ""


def _is_mode(value: Any, schema: Mapping[str, Any]) -> bool:
    """A fork of Cheetah-Software has modes of its own, and saves the one that it was in."""
    try:
        return float(value) in schema.get("modes", range(int(schema.get("maximum", 1e3)) + 1))
    except (TypeError, ValueError, OverflowError):
        return False


def _read(path: Path) -> tuple[dict[str, Any], object, list[str]]:
    """Return the first value of each key in any spelling, the collection name, and the repeats."""
    repeated: list[str] = []
    entries = read_yaml(path, first_key_wins=True, repeated=repeated)
    if len(entries) > MAX_KEYS:
        raise InputError(f"{path}: has more than the limit of {MAX_KEYS} keys")
    content: dict[str, Any] = {}
    for key, value in entries.items():
        if first := match_name(key, content):
            repeated.append(first)
        else:
            content[key] = value
    collection = content.pop(match_name(COLLECTION, content) or COLLECTION, None)
    return content, collection, list(dict.fromkeys(repeated))


def _pointed_at(path: Path, content: Mapping[str, Any], schemas: Mapping[str, Any]) -> Path | None:
    key = match_name(_POINTER, content)
    if key is None or len(content) > 1 or match_name(_POINTER, schemas):
        return None
    with located(f"{path}: {_POINTER}"):
        if not isinstance(content[key], str):
            raise InputError(f"got {quoted(content[key])}; expected the name of a parameter file")
        return find_file("parameter", content[key], path.parent)


def save_parameter_file(
    path: Path,
    values: Mapping[str, Any],
    kind: str = "user",
    comment: str = "",
    others: Collection[str] = (),
    defaults: Mapping[str, Any] | None = None,
) -> None:
    """Write a parameter file whole, or raise InputError and leave the old one as it was.

    Args:
        path: The file. Only a file with these parameters, or with the `others`, is replaced.
        values: The values by name, as their owner describes them.
        kind: Their owner: "simulator", "robot" or "user".
        comment: For a file of a few changes, from any owner. It stands in place of the kind.
        others: The names of further parameters that the old file may hold.
        defaults: If given, a value that is at its default is left out, and so follows later ones.
    """
    names = sorted(name for name in values if name not in NEVER_SAVED)
    if defaults is not None:
        names = [name for name in names if values[name] != defaults[name]]
    collection = kind + ("-parameters" if defaults is None else CHANGES)
    width = max(map(len, names), default=0)
    lines = [f"# {line}" for line in comment.splitlines()] or [f"{COLLECTION}: {collection}"]
    lines += ["", *(f"{name:{width}}: {_spelt(values[name])}" for name in names)]
    try:
        Path(os.path.realpath(path)).parent.mkdir(parents=True, exist_ok=True)
        kept = not comment and _has_more(path, [*values, *NEVER_SAVED, COLLECTION])
        write_text(
            path,
            Kind("a parameter file", _holding([*values, *others]), kept),
            "\n".join(lines) + "\n",
        )
    except OSError as error:
        raise InputError(f"{path}: cannot be saved: {error.strerror}") from None


class _Dumper(yaml.SafeDumper):
    """Writes switches as 0 and 1, as the original does, and quotes text, which may look numeric."""


_Dumper.add_representer(bool, lambda dumper, value: dumper.represent_int(int(value)))
_Dumper.add_representer(
    str, lambda dumper, value: dumper.represent_scalar("tag:yaml.org,2002:str", value, '"')
)


def _spelt(value: Any) -> str:
    line = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, allow_unicode=True, width=sys.maxsize
    )
    return line.strip()[1:-1]


def _holding(names: Collection[str]) -> Callable[[Path], bool]:
    """Return a test for a file that says it holds parameters, or has mostly their names."""

    def recognises(path: Path) -> bool:
        keys = yaml_keys(path)
        known = set(map(folded, [*names, *NEVER_SAVED, *ALL_KEYS]))
        is_tuned = head(path).startswith(f"# {TUNED}".encode())
        return folded(COLLECTION) in keys or is_tuned or 2 * len(keys & known) > len(keys)

    return recognises


def _has_more(path: Path, names: Collection[str]) -> bool:
    """Return whether a file has comments, or keys besides `names`, which a save would lose."""
    if is_stream(path) or not path.is_file():
        return False
    return bool(re.search(rb"(^|\s)#", head(path)) or yaml_keys(path) - set(map(folded, names)))
