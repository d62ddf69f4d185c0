"""The numbers that tuning may turn, each as a place from 0 to 1 in its range."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cheetah.files.errors import InputError, located, quoted
from cheetah.files.schema import accepted
from robot.parameter_files import NEVER_SAVED
from sim.experiments.grid import RANGE
from sim.experiments.overrides import Key
from sim.experiments.runs import Start

MAX_VARIABLES = 100
_REACH = 4  # without a range, a value may be divided or multiplied by this
_DIGITS = 4  # of a value that is tried, so that the file holds the very one


@dataclass(frozen=True)
class SearchVariable:
    """A parameter, or one entry of it. A positive range is searched in proportion."""

    key: Key
    low: float
    high: float
    start: float | None  # None if the parameter is null
    whole: bool  # it takes only whole numbers

    def value(self, place: float) -> float:
        """Return the value at a place from 0 to 1."""
        low = self.low
        high = self.high
        value = low * (high / low) ** place if low > 0 else low + (high - low) * place
        digits = _DIGITS + max(0, math.floor(math.log10(max(-low, high) / (high - low))))
        if self.whole:
            return min(max(round(value), math.ceil(low)), math.floor(high))
        return min(max(float(f"{value:.{digits}g}"), low), high)

    def first_place(self) -> float:
        """Return the place nearest to the start, or the middle if there is none."""
        if self.start is None:
            return 0.5
        low = self.low
        high = self.high
        start = min(max(self.start, self.low), self.high)
        return math.log(start / low, high / low) if low > 0 else (start - low) / (high - low)


def parse_variables(options: Sequence[str], start: Start) -> list[SearchVariable]:
    """Return the variables of `swing_height=0.03..0.1`, `kp_body[2]` or `kd_body`."""
    variables: list[SearchVariable] = []
    for option in options:
        with located(f"--vary {quoted(option)}"):
            variables += _variables(option, start)
    if len(variables) > MAX_VARIABLES:
        raise InputError(
            f"got {len(variables)} numbers to tune, more than the limit of {MAX_VARIABLES}"
        )
    keys = [variable.key for variable in variables]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{twice[0]} is varied twice. Keep one")
    return variables


def _variables(option: str, start: Start) -> list[SearchVariable]:
    text, _, span = option.partition("=")
    key = Key.parse(text).spelled(start.schemas)
    name, *entry = key.steps
    if not key.is_parameter or name in (*start.simulators, *NEVER_SAVED):
        raise InputError(f"{name} is not a setting of the controller. A sweep can vary it")
    schema = _not_null(start.schemas[name])
    value = start.values[name]
    parts = {key: (schema, value)}
    if isinstance(value, list):
        schemas = schema.get("prefixItems") or [schema.get("items", {})] * len(value)
        pairs = enumerate(zip(schemas, value, strict=True))
        parts = {Key((name, str(i)), is_parameter=True): pair for i, pair in pairs}
    if entry:
        if key not in parts or not isinstance(value, list):
            raise InputError(f"{name} is {quoted(value)}, with no such entry. They count from 0")
        parts = {key: parts[key]}
    return [_variable(part, _not_null(own), now, span) for part, (own, now) in parts.items()]


def _variable(key: Key, schema: Mapping[str, Any], value: Any, span: str) -> SearchVariable:
    if schema.get("type") not in ("number", "integer") or "enum" in schema:
        raise InputError(
            f"{key} is {quoted(value)}; only numbers can be tuned. A sweep can vary it"
        )
    above = math.nextafter(schema.get("exclusiveMinimum", -math.inf), math.inf)
    below = math.nextafter(schema.get("exclusiveMaximum", math.inf), -math.inf)
    least = schema.get("minimum", above)
    most = schema.get("maximum", below)
    if span:
        found = RANGE.fullmatch(span.replace(",", ".."))
        if not found or found[3] or not (low := float(found[1])) < (high := float(found[2])):
            raise InputError("expected NAME, or NAME=LOW..HIGH with LOW below HIGH")
        if low < least or high > most:
            raise InputError(f"the range is too wide: {key} takes {accepted(schema)}")
    elif value:
        low, high = sorted([value / _REACH, value * _REACH])
        low = max(low, least)
        high = min(high, most)
    if not (span or value) or low >= high:
        raise InputError(f"{key} is {json.dumps(value)}, so give it a range: {key}=LOW..HIGH")
    return SearchVariable(key, low, high, value, whole=schema["type"] == "integer")


def _not_null(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    return next(each for each in schema.get("anyOf", [schema]) if each.get("type") != "null")
