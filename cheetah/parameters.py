"""Typed parameters with units, ranges and defaults that may depend on the robot."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Generic, Self, TypeAlias, TypeVar

import pydantic

from cheetah.files.errors import InputError, located, match_name, spelled_out
from cheetah.files.schema import FileModel, validate
from cheetah.model.robot import Robot

Gain: TypeAlias = Annotated[float, pydantic.Field(ge=0, le=1e6)]
Gains: TypeAlias = tuple[Gain, Gain, Gain]


class _FromRobot:
    """Marks a field whose default is a function of the robot."""

    def __init__(self, function: Callable[[Robot], Any]) -> None:
        self.function = function


def parameter(
    default: Any,
    description: str,
    unit: str = "",
    *,
    at_start: bool = False,
    in_simulation: Any = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter.

    `default` is a value, or a function of the Robot. `bounds` are pydantic's: ge, gt, le and lt.
    A parameter marked `at_start` cannot change after the first tick.
    `in_simulation` takes the place of the default once a simulator attaches.
    """
    extra: dict[str, Any] = {"unit": unit, "at_start": at_start}
    if in_simulation is not None:
        extra["in_simulation"] = in_simulation
    field = pydantic.Field(description=description, json_schema_extra=extra, **bounds)
    if callable(default):
        field.metadata.append(_FromRobot(default))
        return field
    return pydantic.Field(default, description=description, json_schema_extra=extra, **bounds)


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
        self.model, self.robot = model, robot
        self.names = list(model.model_fields)
        self.started = False  # once true, `at_start` parameters are fixed
        values = {
            name: marker.function(robot)
            for name, field in model.model_fields.items()
            for marker in field.metadata
            if isinstance(marker, _FromRobot)
        }
        described = {
            name: value
            for given, value in robot.parameters.items()
            if (name := match_name(given, self.names))
        }
        values |= model.implied_changes(described) | described
        with located(f"{robot.path}: parameters" if described else "default parameters"):
            filled = validate(model, values, robot)
            self.defaults = validate(model, dict(filled), robot)  # pydantic skips class defaults
        self.current = self.defaults

    def preview(self, changes: Mapping[str, Any], base: _Parameters | None = None) -> _Parameters:
        """Return the values that `changes` would give, or raise InputError. Nothing changes."""
        base = self.current if base is None else base
        named = spelled_out("parameter", changes, self.names)
        values = dict(base) | self.model.implied_changes(named) | named
        result = validate(self.model, values, self.robot)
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
        """Return the JSON Schema, with this robot's defaults in it, and the current values."""
        schema = self.model.model_json_schema()
        for name, default in self.defaults.model_dump(mode="json").items():
            schema["properties"][name]["default"] = default
        for name, choices in self.current.choices(self.robot).items():
            schema["properties"][name]["choices"] = choices
        return {"schema": schema, "values": self.current.model_dump(mode="json")}
