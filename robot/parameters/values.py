"""Parameters' values as people read and type them. Their owners judge what was typed."""

import contextlib
import json
import re
from typing import Any

from cheetah.files.schema import accepted
from robot.process.messages import Message


def schemas_of(controller: Message) -> dict[str, Message]:
    """Return every parameter's schema, whole in itself, with the name of its `owner` added."""
    return {
        name: _inlined(schema, root.get("$defs", {}), 8) | {"owner": owner}
        for owner, root in controller["schemas"].items()
        for name, schema in root["properties"].items()
    }


def defaults_of(schemas: Message) -> Message:
    """Return each parameter's default, given its schema."""
    return {name: schema.get("default") for name, schema in schemas.items()}


def _inlined(part: Any, definitions: Message, depth: int) -> Any:
    if isinstance(part, list):
        return [_inlined(each, definitions, depth) for each in part]
    if not isinstance(part, dict):
        return part
    whole = {key: _inlined(each, definitions, depth) for key, each in part.items()}
    if (reference := whole.pop("$ref", None)) and depth:
        return _inlined(definitions[reference.rpartition("/")[2]], definitions, depth - 1) | whole
    return whole


def choices_of(schema: Message) -> list[Any]:
    """Return the values that a parameter can have, if they can be listed."""
    if schema.get("type") == "boolean":
        return [False, True]
    return schema.get("choices") or schema.get("enum") or []


def written(value: Any) -> str:
    """Return a value as the table shows it, and as `typed` reads it."""
    if isinstance(value, list) and not any(isinstance(each, list | dict | str) for each in value):
        return ", ".join(map(written, value))
    if isinstance(value, float):
        return f"{value:z.10g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def typed(text: str, schema: Message) -> Any:
    """Return what a cell's text stands for. Numbers stay text, which their owner reads."""
    kinds = {each.get("type") for each in schema.get("anyOf", [schema])}
    text = text.strip()
    if "null" in kinds and text.lower() in ("", "null", "none", "~"):
        return None
    if "string" not in kinds:
        text = text.replace("−", "-")
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(text), list | dict | int):
                return [value] if "array" in kinds and isinstance(value, int) else value
    if "array" in kinds:
        return [entry for entry in re.split(r"[\s,;]+", text.strip("[]()")) if entry]
    return text


def help_text(name: str, schema: Message) -> str:
    """Return what a parameter means, what it accepts, and its default."""
    meaning = f"{name}: {schema['description'].rstrip('.')}." if "description" in schema else name
    takes = ", ".join(schema["choices"]) if "choices" in schema else accepted(schema)
    fixed = " Fixed once the run has started." if schema.get("at_start") else ""
    return f"{meaning}\nTakes {takes}. Default: {written(schema.get('default'))}.{fixed}"
