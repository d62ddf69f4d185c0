"""Ranges that are narrower than a file's format, as a JSON Schema holds them.

A number's `minimum` and `maximum` are the range in force. Its `in_files` holds the wider bounds
within which a stored value is brought to that range, instead of being refused.
"""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from cheetah.files.errors import match_name

_TESTS = {
    "minimum": operator.ge,
    "exclusiveMinimum": operator.gt,
    "maximum": operator.le,
    "exclusiveMaximum": operator.lt,
}
_LISTED = 5  # changes in a warning; the others are counted


def narrowed(schema: Mapping[str, Any], low: Any, high: Any, in_files: bool) -> dict[str, Any]:
    """Return `schema` with its numbers kept from `low` to `high`: numbers, or one for each entry.

    With `in_files`, the bounds that it had still hold for files.
    """
    new = dict(schema)
    if "anyOf" in new:
        new["anyOf"] = [narrowed(option, low, high, in_files) for option in new["anyOf"]]
    elif new.get("type") == "array":
        if isinstance(low, list):
            pairs = zip(_entries(new, len(low)), low, high, strict=True)
            new["prefixItems"] = [narrowed(*each, in_files) for each in pairs]
            low = min(low)
            high = max(high)
        elif "prefixItems" in new:
            new["prefixItems"] = [narrowed(e, low, high, in_files) for e in new["prefixItems"]]
        if "items" in new:
            new["items"] = narrowed(new["items"], low, high, in_files)
    elif new.get("type") in ("number", "integer"):
        if in_files:
            new["in_files"] = {key: new[key] for key in _TESTS if key in new}
        if low > max(new.get("minimum", -math.inf), new.get("exclusiveMinimum", -math.inf)):
            new.pop("exclusiveMinimum", None)
            new["minimum"] = math.ceil(low) if new["type"] == "integer" else low
        if high < min(new.get("maximum", math.inf), new.get("exclusiveMaximum", math.inf)):
            new.pop("exclusiveMaximum", None)
            new["maximum"] = math.floor(high) if new["type"] == "integer" else high
    return new


def brought_in_range(
    values: Mapping[str, Any], schemas: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Return a file's values with each at its nearest bound if it is beyond it, and those changes.

    What no file may hold is left as it is, for its owner to refuse.
    """
    result = dict(values)
    changes = list[str]()
    for key, value in values.items():
        if name := match_name(key, schemas):
            result[key] = _nearest(value, schemas[name], name, changes)
    return result, changes


def range_remark(changes: Sequence[str]) -> str:
    """Return what a file's warning says of the changes that `brought_in_range` made."""
    distinct = list(dict.fromkeys(changes))
    more = f" and {len(distinct) - _LISTED} more" if len(distinct) > _LISTED else ""
    return f"beyond this robot's range, so changed: {', '.join(distinct[:_LISTED])}{more}"


def _nearest(value: Any, schema: Mapping[str, Any], name: str, changes: list[str]) -> Any:
    for option in schema.get("anyOf", [schema]):
        if option.get("type") == "array" and isinstance(value, list | tuple):
            pairs = enumerate(zip(value, _entries(option, len(value)), strict=True))
            return [_nearest(*pair, f"{name}[{i}]", changes) for i, pair in pairs]
        if "in_files" in option and math.isfinite(number := _number(value)):
            low = option.get("minimum", -math.inf)
            high = option.get("maximum", math.inf)
            may_be_stored = all(_TESTS[key](number, end) for key, end in option["in_files"].items())
            if may_be_stored and (nearest := min(max(number, low), high)) != number:
                changes.append(f"{name} from {number:g} to {nearest:g}")
                return nearest
    return value


def _entries(array: Mapping[str, Any], count: int) -> list[Any]:
    return (array.get("prefixItems", []) + [array.get("items", {})] * count)[:count]


def _number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
