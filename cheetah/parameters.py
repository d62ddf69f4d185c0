"""Typed parameters with units, and with ranges and defaults that may depend on the robot."""

import dataclasses
import math
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Generic, Self, TypeAlias, TypeVar

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from cheetah.files.errors import InputError, located, match_name, spelled_out
from cheetah.files.ranges import brought_in_range, narrowed
from cheetah.files.schema import FileModel, explain, validate
from cheetah.model.robot import Robot

__all__ = ["Gains", "Parameters", "parameter"]

Gain: TypeAlias = Annotated[float, pydantic.Field(ge=0, le=1e6)]
Gains: TypeAlias = tuple[Gain, Gain, Gain]


@dataclasses.dataclass(frozen=True, eq=False)
class _FromRobot:
    """Marks a field whose default is a function of the robot."""

    function: Callable[[Robot], Any]


@dataclasses.dataclass(frozen=True, eq=False)
class _Range:
    """Marks a field with a range that pydantic does not check."""

    ends: Callable[[Robot, Any], tuple[Any, Any]]  # of the robot, and the default
    in_files: bool  # a stored value beyond it is brought to it

    def on(self, robot: Robot, default: Any) -> tuple[Any, Any]:
        """Return the ends, as numbers or as lists. The default is always within them."""
        low, high = np.broadcast_arrays(*map(_rounded, self.ends(robot, default)))
        if default is not None:
            low = np.minimum(low, default)
            high = np.maximum(high, default)
        if np.unique(low).size == np.unique(high).size == 1:
            return float(low.min()), float(high.max())
        return low.tolist(), high.tolist()


def _rounded(values: ArrayLike) -> Any:
    return np.vectorize(lambda value: float(f"{value:.3g}"))(values)


def parameter(
    default: Any,
    description: str,
    unit: str = "",
    *,
    at_start: bool = False,
    in_simulation: Any = None,
    within: tuple[Any, Any] | Callable[[Robot], tuple[Any, Any]] | None = None,
    times: tuple[float, float] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter: a field of a Parameters class.

    An edit beyond `within` or `times` is refused. A file's value that is beyond them, but within
    `bounds`, is brought to the nearest end, with one warning for the file. Their range always
    includes the default.

    Args:
        default: A value, or a function of the Robot.
        description: What the panel and the reference say of it.
        unit: Such as "m/s".
        at_start: Whether it is fixed after the first tick.
        in_simulation: Takes the place of the default once a simulator attaches.
        within: The range (low, high), or a function of the Robot that returns it. For a list, an
            end is one number, or one for each entry.
        times: The range as multiples of this robot's default, such as (0.25, 4).
        bounds: pydantic's ge, gt, le and lt. A value beyond them is refused wherever it comes from.
            `ge` and `le` may be functions of the Robot. Never narrow them once users have files:
            use `within` or `times`.
    """
    extra: dict[str, Any] = {"unit": unit, "at_start": at_start}
    if in_simulation is not None:
        extra["in_simulation"] = in_simulation
    markers: list[_FromRobot | _Range] = []
    if callable(bounds.get("ge")) or callable(bounds.get("le")):
        ends = bounds.pop("ge", -math.inf), bounds.pop("le", math.inf)
        markers.append(_Range(lambda r, _: (_for(r, ends[0]), _for(r, ends[1])), in_files=False))
    if within is not None:
        markers.append(_Range(lambda robot, _: _for(robot, within), in_files=True))
    elif times is not None:
        markers.append(_Range(lambda _, x: tuple(np.multiply.outer(times, x)), in_files=True))
    if callable(default):
        markers.append(_FromRobot(default))
    else:
        bounds["default"] = default
    field = pydantic.Field(description=description, json_schema_extra=extra, **bounds)
    field.metadata.extend(markers)
    return field


def _for(robot: Robot, given: Any) -> Any:
    return given(robot) if callable(given) else given


class Parameters(FileModel):
    """A set of parameters. It is frozen: a change replaces the whole object, between ticks."""

    @classmethod
    def for_robot(cls, robot: Robot, **changes: Any) -> Self:
        """Return the defaults for `robot`, with `changes`."""
        return ParameterStore(cls, robot).preview(changes)

    @classmethod
    def implied_changes(cls, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Return what else must change along with `changes`."""
        return {}

    def choices(self, robot: Robot) -> dict[str, list[str]]:
        """Return the names that text parameters accept at present, for a panel to offer."""
        return {}


_Parameters = TypeVar("_Parameters", bound=Parameters)


class ParameterStore(Generic[_Parameters]):
    """Owns one set of parameters: its defaults, its current values, and the checking of edits."""

    def __init__(self, model: type[_Parameters], robot: Robot) -> None:
        self.model = model
        self.robot = robot
        self.names = list(model.model_fields)
        self.started = False  # once true, `at_start` parameters are fixed
        values: dict[str, Any] = {}
        self._ranges: list[tuple[str, Any, Any, bool]] = []  # name, low, high and in_files
        for name, field in model.model_fields.items():
            for marker in field.metadata:
                if isinstance(marker, _FromRobot):
                    values[name] = marker.function(robot)
            for marker in field.metadata:
                if isinstance(marker, _Range):
                    ends = marker.on(robot, values.get(name, field.default))
                    self._ranges.append((name, *ends, marker.in_files))
        described = {
            known: value
            for given, value in robot.parameters.items()
            if (known := match_name(given, self.names))
        }
        self.out_of_range: list[str] = []  # the changes that the robot's own values needed
        if any(name in described for name, *_ in self._ranges):
            described, self.out_of_range = brought_in_range(described, self._schema()["properties"])
        values |= model.implied_changes(described) | described
        with located(f"{robot.path}: parameters" if described else "default parameters"):
            filled = self._validate(values, described)
            self.defaults = self._validate(dict(filled), ())  # pydantic skips class defaults
        self.current = self.defaults

    def preview(self, changes: Mapping[str, Any], base: _Parameters | None = None) -> _Parameters:
        """Return the values that `changes` would give, or raise InputError. Nothing changes."""
        base = self.current if base is None else base
        named = spelled_out("parameter", changes, self.names)
        values = dict(base) | self.model.implied_changes(named) | named
        result = self._validate(values, named)
        for name in named if self.started else ():
            extra = self.model.model_fields[name].json_schema_extra
            fixed = isinstance(extra, dict) and extra.get("at_start")
            if fixed and getattr(result, name) != getattr(base, name):
                raise InputError(
                    f"{name}: got {named[name]}, but it is fixed at {getattr(base, name)} "
                    "once the run has started. Set it at time 0, or in a parameter file"
                )
        return result

    def use_simulation_defaults(self, edited: Collection[str]) -> None:
        """Take each `in_simulation` value, below the robot's own and the `edited` parameters."""
        changes = {
            name: extra["in_simulation"]
            for name, field in self.model.model_fields.items()
            if isinstance(extra := field.json_schema_extra, dict) and "in_simulation" in extra
            if not match_name(name, self.robot.parameters)
        }
        self.defaults = self.preview(changes, self.defaults)
        self.current = self.preview({k: v for k, v in changes.items() if not match_name(k, edited)})

    def describe(self) -> dict[str, Any]:
        """Return the JSON Schema, with this robot's defaults and ranges, and the current values."""
        schema = self._schema()
        for name, default in self.defaults.model_dump(mode="json").items():
            schema["properties"][name]["default"] = default
        for name, choices in self.current.choices(self.robot).items():
            schema["properties"][name]["choices"] = choices
        return {"schema": schema, "values": self.current.model_dump(mode="json")}

    def _schema(self) -> dict[str, Any]:
        schema = self.model.model_json_schema()
        for name, *ends in self._ranges:
            schema["properties"][name] = narrowed(schema["properties"][name], *ends)
        return schema

    def _validate(self, values: Mapping[str, Any], changed: Collection[str]) -> _Parameters:
        result = validate(self.model, values, self.robot, self._schema)
        for name, low, high, _ in self._ranges:
            if name in changed and (value := getattr(result, name)) is not None:
                beyond = np.flatnonzero(np.less(value, low) | np.greater(value, high)).tolist()
                if beyond:
                    entry = beyond[:1] if np.ndim(value) else []
                    given = value[entry[0]] if entry else value
                    error = {"type": "range", "loc": (name, *entry), "input": given}
                    raise InputError(explain(self._schema(), error))
        return result
