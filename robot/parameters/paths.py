"""Parameters whose values are paths."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cheetah.files.shipped import user_path

_PATH_FORMATS = ("path", "file-path")  # in a JSON Schema


def with_paths(
    values: Mapping[str, Any], schemas: Mapping[str, Any], folder: Path
) -> dict[str, Any]:
    """Return `values`, with those that are paths taken from `folder`."""
    return {name: _with_path(value, schemas[name], folder) for name, value in values.items()}


def _with_path(value: Any, schema: Mapping[str, Any], folder: Path) -> Any:
    for option in schema.get("anyOf", [schema]):
        if isinstance(value, str) and option.get("format") in _PATH_FORMATS:
            path = user_path(value, folder)
            is_bare_name = value.replace("-", "_").isidentifier() and not path.is_file()
            return value if is_bare_name else str(path.absolute())
        if isinstance(value, list | tuple) and option.get("type") == "array":
            kinds = option.get("prefixItems", []) + [option.get("items", {})] * len(value)
            return [_with_path(*each, folder) for each in zip(value, kinds, strict=False)]
        if isinstance(value, dict) and isinstance(kind := option.get("additionalProperties"), dict):
            return {key: _with_path(entry, kind, folder) for key, entry in value.items()}
    return value
