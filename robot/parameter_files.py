"""Parameter files: flat mappings, as Cheetah-Software writes them."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from platformdirs import user_config_path

from cheetah.files.errors import match_name
from cheetah.files.reader import read_yaml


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
        elif key != "__collection-name__":
            unused.append(key)
    return with_paths(values, schemas, path.parent), _warning(path, unused, schemas)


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
