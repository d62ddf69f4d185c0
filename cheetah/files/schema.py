"""Checking a file's content against a pydantic model, with messages for people."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_args, get_origin

import pydantic

from cheetah.files.errors import InputError, choose, quoted, spelled_out

_Coordinate: TypeAlias = Annotated[float, pydantic.Field(ge=-1e6, le=1e6)]
Vector: TypeAlias = tuple[_Coordinate, _Coordinate, _Coordinate]
_Model = TypeVar("_Model", bound=pydantic.BaseModel)


class FileModel(pydantic.BaseModel):
    """A frozen model that takes keys and choices in any letter case, and no unknown ones."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _match_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = [field.alias or name for name, field in cls.model_fields.items()]
        return spelled_out("key", given, fields)

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _check_kind(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if (choices := _choices(kind)) and value is not None:
            return choose(info.field_name or "", value, choices)
        if get_origin(kind) is Literal and isinstance(value, str):  # a number in quotes
            return {str(each): each for each in get_args(kind)}.get(value, value)
        entries = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(entry, bool) for entry in entries) and _is_numeric(kind):
            return str(value).lower()  # pydantic would take `yes` for 1
        return value


def validate(
    model: type[_Model],
    content: object,
    context: Any = None,
    schema: Callable[[], dict[str, Any]] | None = None,
) -> _Model:
    """Return `content` as a `model`, or raise an InputError about the first thing wrong.

    The message says what is accepted by `schema`, or else by the model's own.
    """
    try:
        return model.model_validate(content, context=context)
    except pydantic.ValidationError as failure:
        root = (schema or model.model_json_schema)()
        raise InputError(explain(root, failure.errors()[0])) from None


def accepted(schema: Mapping[str, Any]) -> str:
    """Describe the values that a JSON Schema allows, such as "a number, at least 0 (m)"."""
    if "anyOf" in schema:
        return " or ".join(accepted({"unit": schema.get("unit")} | s) for s in schema["anyOf"])
    if choices := schema.get("enum", [schema["const"]] if "const" in schema else []):
        return " or ".join(map(str, choices))
    kind = schema.get("type", "object")
    if kind == "array":
        size = _size(schema.get("minItems"), schema.get("maxItems"))
        entries = schema.get("prefixItems") or [schema.get("items", {})]
        each = [accepted({"unit": schema.get("unit")} | entry) for entry in entries]
        if len(set(each)) > 1:
            return f"a list of {size}entries: {'; '.join(each[:3])}" + "; …" * (len(each) > 3)
        return f"a list of {size}entries, each {each[0]}"
    if size := _size(schema.get("minLength"), schema.get("maxLength")):
        return f"text of {size}characters"
    if size := _size(schema.get("minProperties"), schema.get("maxProperties")):
        return f"a mapping of {size}entries"
    if "properties" in schema:
        return f"a mapping with the keys {', '.join(schema['properties'])}"
    bounds = [f"{words} {schema[key]:g}" for key, words in _BOUNDS.items() if key in schema]
    unit = f" ({schema['unit']})" if schema.get("unit") and kind != "null" else ""
    return ", ".join([_KINDS[kind], *([" and ".join(bounds)] if bounds else [])]) + unit


def _size(least: int | None, most: int | None) -> str:
    if most is None:
        return f"at least {least} " if least else ""
    return f"{most} " if least == most else f"{least} to {most} " if least else f"at most {most} "


_KINDS = {
    "number": "a finite number",
    "integer": "a whole number",
    "boolean": "true or false",
    "string": "text",
    "null": "null",
    "object": "a mapping of `key: value`",
}
_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


def explain(root: dict[str, Any], error: Any) -> str:
    """Return the message for one of pydantic's errors, in a model whose schema is `root`."""
    schema = root
    key = ""
    steps = error["loc"]
    short_list = error["type"] == "missing" and isinstance(steps[-1], int)
    bad_key = steps[-1:] == ("[key]",) and error["type"] == "string_type"
    for step in steps[:-2] if bad_key else steps[:-1] if short_list else steps:
        child = _child(root, schema, step)
        if child is not None:  # otherwise the step names a member of a union, not a key
            schema = child
            key = key + (f"[{step}]" if isinstance(step, int) else f".{step}")
    place = f"{key.lstrip('.')}: " if key else ""
    if error["type"] in ("value_error", "assertion_error"):
        return f"{place}{error['ctx']['error']}"
    if bad_key:
        return f"{place}got the key {quoted(error['input'])}; expected text. Put it in quotes"
    missing = error["type"] == "missing" and not short_list
    given = "is missing" if missing else f"got {quoted(error['input'])}"
    if error["type"] in ("too_short", "too_long") and "..." in given:
        given = f"got {len(error['input']):,} entries"
    return f"{place}{given}; expected {accepted(_inlined(root, schema))}"


def _inlined(root: dict[str, Any], part: Any, depth: int = 6) -> Any:
    """Return part of a schema with its references written out, as deep as a message goes."""
    if isinstance(part, list):
        return [_inlined(root, entry, depth) for entry in part]
    if not isinstance(part, dict) or depth == 0:
        return part
    if isinstance(part.get("$ref"), str):
        part = root["$defs"][part["$ref"].rpartition("/")[2]] | part
    return {key: _inlined(root, entry, depth - 1) for key, entry in part.items()}


def _child(root: dict[str, Any], schema: dict[str, Any], step: int | str) -> dict[str, Any] | None:
    """Return the schema of one entry of `schema`."""
    for option in schema.get("anyOf", schema.get("oneOf", [schema])):
        if "$ref" in option:
            option = root["$defs"][option["$ref"].rpartition("/")[2]]
        if isinstance(step, int):
            entries = option.get("prefixItems", [])
            child = entries[step] if step < len(entries) else option.get("items")
        else:
            child = option.get("properties", {}).get(step, option.get("additionalProperties"))
        if isinstance(child, dict):
            return child
    return None


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return [each for each in get_args(kind) if isinstance(each, str)]
    options = [each for each in get_args(kind) if each is not type(None)]
    return _choices(options[0]) if len(options) == 1 and len(get_args(kind)) == 2 else []


def _is_numeric(kind: Any) -> bool:
    return kind in (int, float) or (
        get_origin(kind) is not dict and any(map(_is_numeric, get_args(kind)))
    )
