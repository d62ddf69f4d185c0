"""Scenarios that are made in Python, whose keys may hold objects as well as names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cheetah.files.errors import InputError, spelled_out
from cheetah.model.robot import Robot
from robot.core.controller import RobotController
from sim.scenario.format import Scenario, load_scenario, make_scenario
from sim.terrain import Terrain

ScenarioLike: TypeAlias = Scenario | Mapping[str, Any] | str | Path | None


def scenario_of(base: ScenarioLike, keys: Mapping[str, Any]) -> Scenario:
    """Return a scenario, a shipped one, a file's or a mapping's, with `keys` laid over it."""
    if isinstance(base, Mapping):
        base = _changed(make_scenario({}), base)
    elif not isinstance(base, Scenario):
        base = make_scenario({}) if base is None else load_scenario(base)
    return _changed(base, keys) if keys else base


def _changed(base: Scenario, keys: Mapping[str, Any]) -> Scenario:
    content = base.model_dump(by_alias=True, exclude_unset=True)
    objects = dict(base.objects)
    for key, value in spelled_out("key", keys, Scenario.model_fields).items():
        objects.pop(key, None)
        if name := _name_of(key, value):
            objects[key] = value
        content[key] = name or _plain(value)
    scenario = make_scenario(content, base.path, objects)
    if scenario.link == "shared-memory" and (
        held := sorted(objects.keys() & {"controller", "robot"})
    ):
        raise InputError(f"{held[0]}: another process cannot be given an object. Name its file")
    return scenario


def _name_of(key: str, value: Any) -> str | None:
    """Return what messages and logs call an object, or None if the value is plain data."""
    if key in ("robot", "true_robot") and isinstance(value, Robot):
        return str(value.path or value.name)
    if key == "terrain" and isinstance(value, Terrain):
        return "inline"
    if key == "controller" and isinstance(value, RobotController):
        raise InputError(f"controller: got an instance; give its class, {type(value).__name__}")
    if key == "controller" and isinstance(value, type):
        if not issubclass(value, RobotController):
            raise InputError(f"controller: {value.__name__} is no subclass of RobotController")
        return value.__name__
    return None


def _plain(value: Any) -> Any:
    """Return paths as text, and NumPy's arrays and numbers as Python's."""
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return str(value.absolute()) if isinstance(value, Path) else value
