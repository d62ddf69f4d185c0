"""Parameter files: flat mappings, as Cheetah-Software writes them."""

import contextlib
import difflib
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml
from platformdirs import user_config_path

from cheetah.files.errors import InputError, match_name
from cheetah.files.reader import read_yaml

COLLECTION = "__collection-name__"
NEVER_SAVED = ("control_mode", "joint_enable")  # loading a file must not start a motion


def saved_files(robot: str, controller: str) -> list[Path]:
    """Return where the user's saved robot and user parameters are kept, in that order."""
    folder = user_config_path("cheetah") / quote(robot, safe="")
    return [folder / "robot.yaml", folder / f"{controller}.yaml"]


def read_parameter_file(path: Path, schemas: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """Return a file's values for the parameters in `schemas`, and a warning about the others."""
    values, unused = {}, []
    for key, value in read_yaml(path, first_key_wins=True).items():
        if name := match_name(key, schemas):
            values[name] = value
        elif key != COLLECTION:
            unused.append(key)
    return with_paths(values, schemas, path.parent), _warning(path, unused, schemas)


def save_parameter_file(path: Path, values: Mapping[str, Any], kind: str = "user") -> None:
    """Replace the file at `path` whole, or raise InputError and leave it as it was.

    `values` are as their owner describes them. `kind` is "simulator", "robot" or "user".
    """
    names = sorted(name for name in values if name not in NEVER_SAVED)
    width = max(map(len, names), default=0)
    lines = [f"{COLLECTION}: {kind}-parameters", ""]
    lines += [f"{name:{width}}: {_spelt(values[name])}" for name in names]
    try:
        _replace(Path(os.path.realpath(path)), "\n".join(lines) + "\n")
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


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        with draft.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def with_paths(
    values: Mapping[str, Any], schemas: Mapping[str, Any], folder: Path
) -> dict[str, Any]:
    """Return `values`, with those that are paths taken from `folder`."""
    resolved = dict(values)
    for name, value in values.items():
        options = schemas[name].get("anyOf", [schemas[name]])
        if isinstance(value, str) and any(each.get("format") == "path" for each in options):
            path = folder / Path(value).expanduser()
            is_bare_name = value.replace("-", "_").isidentifier() and not path.is_file()
            resolved[name] = value if is_bare_name else str(path.absolute())
    return resolved


def _warning(path: Path, unused: list[str], names: Iterable[str]) -> str:
    if not unused:
        return ""
    listed = []
    for key in unused[:5]:
        nearest = difflib.get_close_matches(key.lower(), list(names), n=1, cutoff=0.85)
        listed.append(f"{key} (did you mean {nearest[0]}?)" if nearest else key)
    more = f" and {len(unused) - 5} more" if len(unused) > 5 else ""
    return f"{path}: ignored keys that are not parameters here: {', '.join(listed)}{more}"
