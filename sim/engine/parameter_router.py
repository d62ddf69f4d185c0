"""The three sets of parameters as one, each edit going to its owner."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cheetah.files.errors import InputError, folded, located, match_name, spelled_out
from cheetah.files.ranges import brought_in_range, range_remark
from cheetah.model.plausibility import weakness
from cheetah.model.robot import Robot
from cheetah.parameters import ParameterStore
from robot.link.base import Link
from robot.parameters.groups import with_groups
from robot.parameters.paths import with_paths
from sim.parameters import SimulatorParameters


class ParameterRouter:
    """Owns the simulator's parameters, and knows the controller's only by their schemas."""

    def __init__(self, robot: Robot, on_change: Callable[[SimulatorParameters], None]) -> None:
        self.store = ParameterStore(SimulatorParameters, robot)
        self._on_change = on_change
        self.connect(None, {})

    def connect(self, link: Link | None, sets: Mapping[str, Any]) -> None:
        """Take the sets that a controller describes: {name: {"schema": …, "values": …}}."""
        self._link = link
        self.sets = {"simulator": with_groups(self.store.describe(), SimulatorParameters), **sets}
        self.schemas: dict[str, Any] = {}  # of each parameter, by name
        for each in self.sets.values():
            for name, schema in each["schema"]["properties"].items():
                if match_name(name, self.schemas):
                    raise InputError(f"{name} is a simulator parameter; rename the controller's")
                self.schemas[name] = schema

    def values(self) -> dict[str, Any]:
        """Return the value in force of every parameter."""
        return {k: v for each in self.sets.values() for k, v in each["values"].items()}

    def set(self, changes: Mapping[str, Any], folder: Path = Path()) -> None:
        """Apply an edit whole, or raise InputError. Paths in it are relative to `folder`."""
        ours, theirs = self._split(changes, folder)
        preview = self.store.preview(ours)
        values = self._link.request("set", values=theirs)["values"] if theirs and self._link else {}
        if ours:
            self.store.current = preview
            self._on_change(preview)
            values |= preview.model_dump(mode="json")
        for each in self.sets.values():
            each["values"] = {name: values.get(name, old) for name, old in each["values"].items()}

    def set_stored(self, changes: Mapping[str, Any], folder: Path) -> None:
        """Apply an edit from a file in `folder`, with values beyond their ranges brought in."""
        self.set(brought_in_range(changes, self.schemas)[0], folder)

    def warnings(self, path: Path, edits: Sequence[Mapping[str, Any]]) -> list[str]:
        """Return what to say of the robot's file, and of the edits of the scenario at `path`."""
        changes = [each for edit in edits for each in brought_in_range(edit, self.schemas)[1]]
        return self._misspelled_defaults() + [f"{path}: {range_remark(changes)}"] * bool(changes)

    def check(self, edits: Sequence[tuple[str, Mapping[str, Any]]], folder: Path) -> None:
        """Raise now the InputError that `set_stored` would raise for each (label, changes)."""
        self.store.started = True
        values = self.store.current
        for_controller = []
        for label, changes in edits:
            with located(label):
                ours, theirs = self._split(brought_in_range(changes, self.schemas)[0], folder)
                values = self.store.preview(ours, values) if ours else values
            for_controller.append((label, theirs))
        if self._link:
            self._link.request("check", edits=for_controller)

    def check_strength(self, edits: Sequence[Mapping[str, Any]]) -> None:
        """Refuse edits that ask a robot too weak to stand for a mode, and never use the stand."""
        asked = {folded(name) for edit in edits for name, value in edit.items() if value}
        on_stand = self.store.current.go_home or "go_home" in asked
        if "control_mode" in asked and not on_stand and (why := weakness(self.store.robot)):
            place = f"robot: {self.store.robot.path}"
            raise InputError(f"{place}: {why}. It can run on the test stand: set go_home")

    def _misspelled_defaults(self) -> list[str]:
        """Warn of likely slips in the robot's file. Its other names may be another controller's."""
        robot = self.store.robot
        return [
            f"{robot.path}: parameters: ignored {name!r}. Did you mean {nearest!r}?"
            for name in robot.parameters
            if not match_name(name, self.schemas)
            for nearest in difflib.get_close_matches(name.lower(), self.schemas, 1, 0.85)
        ]

    def _split(self, changes: Mapping[str, Any], folder: Path) -> tuple[dict[str, Any], ...]:
        named = spelled_out("parameter", changes, self.schemas)
        theirs = with_paths(named, self.schemas, folder)
        return {name: theirs.pop(name) for name in self.store.names if name in theirs}, theirs
