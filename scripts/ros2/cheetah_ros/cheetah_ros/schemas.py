"""A parameter's JSON Schema and value, as ROS has them."""

import json
import sys
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from cheetah_ros.link import Message, RefusedError

_SCALARS = {"boolean": bool, "integer": int, "number": float, "string": str}
_LOWS = "minimum", "exclusiveMinimum"
_HIGHS = "maximum", "exclusiveMaximum"
_BOUNDS = dict(zip((*_LOWS, *_HIGHS), ("≥", ">", "≤", "<"), strict=True))
_NOTHING = "", "null"  # ROS cannot set a parameter to no value
_LARGEST_INTEGER = 2**63 - 1


class Schema:
    """What ROS has no type for, such as a table, becomes JSON text."""

    def __init__(self, schema: Message, definitions: Message) -> None:
        self.source = schema
        options = [_resolved(each, definitions) for each in schema.get("anyOf", [schema])]
        self._nullable = any(each.get("type") == "null" for each in options)
        self._form, *others = [each for each in options if each.get("type") != "null"] or [{}]
        self._is_list = self._form.get("type") == "array"
        entries = self._form.get("prefixItems") or [self._form.get("items", {})]
        self._entries = (
            [_resolved(e, definitions) for e in entries] if self._is_list else [self._form]
        )
        kinds = {_SCALARS.get(each.get("type", "")) for each in self._entries}
        self._kind = kinds.pop() if len(kinds) == 1 and not others else None

    def descriptor(self) -> ParameterDescriptor:
        """Return its help and its range. The controller has the last word on each value."""
        unit = f" [{self.source['unit']}]" if self.source.get("unit") else ""
        may_be_empty = self._is_list and not self._form.get("minItems")
        descriptor = ParameterDescriptor(
            description=self.source.get("description", "") + unit,
            additional_constraints=". ".join(self._constraints()),
            dynamic_typing=self._nullable or may_be_empty,
        )
        if self._kind in (int, float) and any(map(_bounds, self._entries)):
            largest = _LARGEST_INTEGER if self._kind is int else sys.float_info.max
            low = min(_end(each, _LOWS, -largest) for each in self._entries)
            high = max(_end(each, _HIGHS, largest) for each in self._entries)
            if self._kind is int:
                descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
            else:
                ends = FloatingPointRange(from_value=float(low), to_value=float(high))
                descriptor.floating_point_range = [ends]
        return descriptor

    def to_ros(self, value: Any) -> Any:
        """Return the controller's value with the type that ROS is to see."""
        if value is None:
            return None
        if not self._kind:
            return json.dumps(value)
        return [self._kind(each) for each in value] if self._is_list else self._kind(value)

    def from_ros(self, value: Any) -> Any:
        """Return ROS's value as the controller takes it, or raise RefusedError."""
        if not isinstance(value, str):
            return plain(value)
        if self._nullable and value in _NOTHING:
            return None
        try:
            return value if self._kind else json.loads(value)
        except (ValueError, RecursionError):
            raise RefusedError("expected JSON text") from None

    def _constraints(self) -> list[str]:
        bounds = list(map(_bounds, self._entries))
        modes = sorted(set(self.source.get("modes", ())))
        choices = modes or self.source.get("choices") or self._form.get("enum")
        parts = [
            f"One of {', '.join(map(str, choices))}" if choices else "",
            "; ".join(bounds) if len(set(bounds)) > 1 else bounds[0],
            "JSON text" if not self._kind else "",
            "The text null is no value" if self._nullable else "",
            "Fixed once the run has started" if self.source.get("at_start") else "",
        ]
        return list(filter(None, parts))


def plain(value: Any) -> Any:
    """Return a parameter's value as JSON can hold it, or raise RefusedError."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if any(isinstance(each, bytes) for each in value):
        raise RefusedError("no parameter takes bytes")
    return list(value)


def _resolved(schema: Message, definitions: Message) -> Message:
    return definitions.get(schema.get("$ref", "").rpartition("/")[2], {}) | schema


def _bounds(schema: Message) -> str:
    return ", ".join(f"{sign} {schema[key]:g}" for key, sign in _BOUNDS.items() if key in schema)


def _end(schema: Message, keys: tuple[str, str], otherwise: float) -> float:
    return next((schema[key] for key in keys if key in schema), otherwise)
