"""The format of a scenario file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, located
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import find_file
from sim.scenario.condition import Condition, parse_condition
from sim.start import Start

MAX_DURATION = 86_400  # [s]
MAX_EVENTS = 20_000
SHIPPED_RIGS = {
    "spine": "mini-cheetah",
    "can": "mini-cheetah-can",
    "ethercat": "cheetah-3",
    "unitree": "go2",
}

_Speed = Annotated[float, Field(ge=-50, le=50)]
_Force = Annotated[float, Field(ge=-1e5, le=1e5)]
_Arm = Annotated[float, Field(ge=-10, le=10)]
Fault = Literal[
    "imu_nan",
    "imu_silent",
    "bus_silent",
    "bus_corrupt",
    "controller_stall",
    "controller_exception",
    "motor_fault",
    "motor_hot",
    "radio_lost",
    "panel_lost",
    "battery_low",
]


class Payload(FileModel):
    """A point mass on the trunk. A number alone is read as its mass."""

    mass: float = Field(0.0, ge=0, le=1e4)  # [kg]
    position: tuple[_Arm, _Arm, _Arm] | None = None  # [m] trunk frame; by default its box's centre


class Event(FileModel):
    """What happens on the first tick at or after `at`."""

    at: float = Field(0.0, ge=0, le=MAX_DURATION)  # [s]
    set: dict[str, Any] = Field(default_factory=dict)  # parameters
    velocity: tuple[_Speed, _Speed, _Speed] | None = None  # vx, vy [m/s] and yaw rate [rad/s]
    ramp: float = Field(0.0, ge=0, le=MAX_DURATION)  # [s] to reach `velocity`
    kick: tuple[_Speed, _Speed, _Speed] | None = None  # [m/s] body axes
    push: tuple[_Force, _Force, _Force] | None = None  # [N] world axes, on the trunk
    fault: Fault | None = None
    lasting: float | None = Field(None, alias="for", gt=0, le=MAX_DURATION)  # [s]

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.ramp and self.velocity is None:
            raise InputError("`ramp` is given without a `velocity` to reach")
        if self.lasting and self.fault is None and self.push is None:
            raise InputError("`for` is given without a `fault` or a `push` to last that long")
        return self


class Scenario(FileModel):
    """A run, whole. Paths are relative to `folder`."""

    format: Literal[1] = 1
    robot: str = "mini-cheetah"
    true_robot: str | None = None  # what the physics simulates, if not `robot`
    condition: Condition = Field(default_factory=Condition)
    controller: str = "mit"
    physics: Literal["native", "mujoco"] = "native"
    link: Literal["direct", "shared-memory", "spine", "can", "ethercat", "unitree"] = "direct"
    rig: str | None = None  # on the last four links, in place of the shipped one
    torque_limit: float | None = Field(None, gt=0, le=1e6)  # [N·m] on those links, of every joint
    terrain: str | dict[Any, Any] | None = None  # a name, a file, or a file's mapping
    duration: float = Field(10.0, gt=0, le=MAX_DURATION)  # [s]
    seed: int = Field(0, ge=0, le=2**63)
    start: Start = Field(default_factory=Start)
    payload: Payload = Field(default_factory=Payload)
    mass_scale: float = Field(1.0, ge=0.1, le=10)  # true masses ÷ the description's
    delay: float = Field(0.0, ge=0, le=1)  # [s] of extra command delay
    parameter_files: list[str] = Field(default_factory=list, max_length=100)
    events: list[Event] = Field(default_factory=list, max_length=MAX_EVENTS)
    _path: Path = pydantic.PrivateAttr(Path("scenario"))
    _objects: Mapping[str, Any] = pydantic.PrivateAttr(default_factory=dict)

    @pydantic.field_validator("robot", "true_robot", mode="before")
    @classmethod
    def _cheetah_3(cls, name: Any) -> Any:
        return "3" if name == 3 else name

    @pydantic.field_validator("condition", mode="before")
    @classmethod
    def _named_condition(cls, given: Any) -> Any:
        return Condition.named(given)

    @pydantic.field_validator("payload", mode="before")
    @classmethod
    def _payload_mass(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Payload) else {"mass": given}

    @pydantic.field_serializer("payload", mode="wrap")
    def _as_written(self, payload: Payload, whole: pydantic.SerializerFunctionWrapHandler) -> Any:
        return whole(payload) if payload.position else payload.mass

    @pydantic.field_validator("parameter_files", "events", "start", mode="before")
    @classmethod
    def _left_empty(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        empty: Any = {} if info.field_name == "start" else []
        return empty if value is None else value

    @pydantic.model_validator(mode="after")
    def _check_rig(self) -> Self:
        for key in ("rig", "torque_limit"):
            if getattr(self, key) and self.link not in SHIPPED_RIGS:
                raise InputError(f"`{key}` is given without a `link` of: {', '.join(SHIPPED_RIGS)}")
        return self

    @property
    def path(self) -> Path:
        """Its file, for messages."""
        return self._path

    @property
    def folder(self) -> Path:
        """What its paths are relative to."""
        return self._path.parent

    @property
    def objects(self) -> Mapping[str, Any]:
        """What Python gave in place of a name, such as a Robot, by its key."""
        return self._objects


def load_scenario(name: str | Path) -> Scenario:
    """Return a shipped scenario, such as "demo", or the one in a file."""
    path = find_file("scenario", name)
    return make_scenario(read_yaml(path), path)


def make_scenario(
    content: dict[str, Any], path: Path = Path("scenario"), objects: Mapping[str, Any] | None = None
) -> Scenario:
    """Return the scenario that a file at `path` would be, if it held `content`."""
    with located(path):
        scenario = validate(Scenario, content)
    scenario._path = path
    scenario._objects = objects or {}
    return scenario


def with_world(
    scenario: Scenario, robot: str | None, terrain: str | None, condition: str | None = None
) -> Scenario:
    """Return a scenario with the robot, terrain and condition that a command line gives."""
    changes: dict[str, Any] = {}
    if condition is not None:
        changes["condition"] = parse_condition(condition)
    if robot:
        from cheetah.model.robot import load_robot  # which is slow to import

        changes["robot"] = str(load_robot(robot).path)
    if terrain:
        changes["terrain"] = str(find_file("terrain", terrain).resolve())
    return scenario.model_copy(update=changes)
