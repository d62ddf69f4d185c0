"""The parameters that every controller runs under, and editing them with the controller's own."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from cheetah.control.jpos_initializer import InitialPoseParameters
from cheetah.control.leg_controller import ESTOP_DAMPING
from cheetah.estimation.container import EstimatorParameters
from cheetah.files.errors import InputError, located, match_name, spelled_out
from cheetah.files.ranges import range_remark
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, ParameterStore, parameter
from robot.parameters.groups import with_groups

PASSIVE = 0  # the control_mode that releases an e-stop


class RobotParameters(InitialPoseParameters, EstimatorParameters):
    """The runner's parameters."""

    control_mode: int = parameter(PASSIVE, "The state that the operator asks for", ge=0, le=1000)
    controller_dt: float = parameter(
        0.002, "Time between ticks", "s", ge=0.0002, le=0.02, at_start=True
    )
    sensor_timeout: float = parameter(
        0.012, "Age of a sensor's last sample at which the legs go to damping", "s", gt=0, le=1
    )
    estop_damping: float = parameter(
        ESTOP_DAMPING,
        "Damping in an e-stop, per N·m of a joint's torque limit",
        "s/rad",
        gt=0,
        le=2,
        within=(0.01, 0.025),
    )


class RunnerParameters:
    """The robot's and the user's parameters. An edit of both applies whole, or not at all."""

    def __init__(self, user: type[Parameters], modes: Mapping[int, str], robot: Robot) -> None:
        if not issubclass(user, Parameters):
            raise InputError(f"{user.__qualname__} must inherit RobotController.Parameters")
        self.robot = ParameterStore(RobotParameters, robot)
        self.user = ParameterStore(user, robot)
        self._modes = modes
        self._edited: set[str] = set()
        changes = self.robot.out_of_range + self.user.out_of_range
        self.warning = f"{robot.path}: parameters: {range_remark(changes)}" if changes else ""
        self.simulated = False  # whether the defaults are a simulator's
        for name in self.user.names:
            if match_name(name, self.robot.names):
                raise InputError(f"{name} is a robot parameter; give the controller's another name")

    def apply(self, changes: Mapping[str, Any]) -> None:
        """Make the changes, or raise InputError."""
        self.robot.current, self.user.current = self._preview(
            changes, self.robot.current, self.user.current
        )
        self._edited.update(changes)

    def use_simulation_defaults(self) -> None:
        """Take the defaults that differ in a simulator. What has been set stays."""
        self.robot.use_simulation_defaults(self._edited)
        self.user.use_simulation_defaults(self._edited)
        self.simulated = True

    def values(self) -> dict[str, Any]:
        """Return every value in force, as JSON has it."""
        return _plain(self.robot.current, self.user.current)

    def untouched(self) -> dict[str, Any]:
        """Return those of `values` that are defaults, and that nobody has set."""
        defaults = _plain(self.robot.defaults, self.user.defaults)
        kept = {name: value for name, value in self.values().items() if value == defaults[name]}
        return {name: kept[name] for name in kept if not match_name(name, self._edited)}

    def check(self, edits: Sequence[tuple[str | None, Mapping[str, Any]]]) -> None:
        """Raise InputError if a series of (label, changes) would be refused. Nothing changes."""
        values = self.robot.current, self.user.current
        for label, changes in edits:
            with located(label) if label else contextlib.nullcontext():
                values = self._preview(changes, *values)

    def freeze(self) -> None:
        """Fix the parameters that can be set only at the start."""
        self.robot.started = True
        self.user.started = True

    def describe(self) -> dict[str, Any]:
        """Return each set's JSON Schema and values."""
        sets = {
            "robot": with_groups(self.robot.describe(), self.robot.model),
            "user": with_groups(self.user.describe(), self.user.model),
        }
        if self._modes:
            sets["robot"]["schema"]["properties"]["control_mode"]["modes"] = [PASSIVE, *self._modes]
        return sets

    def schemas(self) -> dict[str, Any]:
        """Return each parameter's JSON Schema, by its name."""
        roots = [each["schema"] for each in self.describe().values()]
        return {name: schema for root in roots for name, schema in root["properties"].items()}

    def _preview(
        self, changes: Mapping[str, Any], robot: RobotParameters, user: Parameters
    ) -> tuple[RobotParameters, Parameters]:
        names = self.robot.names + self.user.names
        named = spelled_out("parameter", changes, names)
        if ours := {name: named[name] for name in named if name in self.robot.names}:
            robot = self.robot.preview(ours, robot)
        if theirs := {name: named[name] for name in named if name in self.user.names}:
            user = self.user.preview(theirs, user)
        if self._modes and robot.control_mode not in {PASSIVE, *self._modes}:
            modes = ", ".join(f"{number} ({name})" for number, name in self._modes.items())
            raise InputError(f"control_mode: got {robot.control_mode}; expected one of {modes}")
        return robot, user


def _plain(robot: Parameters, user: Parameters) -> dict[str, Any]:
    return robot.model_dump(mode="json") | user.model_dump(mode="json")
