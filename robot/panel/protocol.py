"""The protocol of windows, scripts and `cheetah-robot param`. See docs/simulate/simulator.md.

A request is {"id": any, "op": name, "arguments": {…}}. Its answer is {"id": the same, "result": …}
or {"id": the same, "refused": the reason}. All else is a topic: {"topic": name, "data": …}.
The local socket carries each as a line of JSON, and robot.panel.lcm carries them over LCM.
"""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike
from pydantic import Field

from cheetah.files.errors import choose
from cheetah.files.schema import FileModel
from robot.process.messages import Message, json_default

ROLE = "panel"  # of the local socket
MAX_STREAMS = 64  # signals that one connection follows
MAX_REQUEST_BYTES = 2**20
MAX_CONNECTIONS = 32
MAX_RATE = 100  # [Hz] of states
MAX_STEPS = 10_000  # ticks in one `step` request
BUTTONS = (
    *("a", "b", "x", "y", "back", "start"),
    *("left_bumper", "right_bumper", "left_stick_button", "right_stick_button"),
)

_Speed = Annotated[float, Field(ge=-50, le=50)]
_Axis = Annotated[float, Field(ge=-1, le=1)]
_Trigger = Annotated[float, Field(ge=0, le=1)]
Twist: TypeAlias = tuple[_Speed, _Speed, _Speed]


Op: TypeAlias = Literal[
    "set", "drive", "watch", "state", "estop", "release", "trajectory",  # taken by both
    "pause", "step", "kick", "go_home", "reset", "start_controller", "stop_controller",  # simulator
    "save",  # robot
]  # fmt: skip


class Arguments(TypedDict, total=False):
    """The arguments that requests can have. The server checks which belong to which."""

    values: dict[str, Any]  # set
    velocity: Sequence[float]  # drive: see Drive
    left_stick: Sequence[float]
    right_stick: Sequence[float]
    left_trigger: float
    right_trigger: float
    buttons: Sequence[str]
    lasts: float
    rate: float  # watch: [Hz] of states
    signals: Sequence[str]
    drawings: bool
    readings: bool
    joint_names: Sequence[str]  # trajectory: see SentTrajectory
    times: ArrayLike
    positions: ArrayLike
    velocities: ArrayLike
    accelerations: ArrayLike
    paused: bool  # pause
    ticks: int  # step
    linear: ArrayLike  # kick: [m/s] (3,), in the trunk's axes
    angular: ArrayLike  # [rad/s] (3,)
    robot: str | None  # reset
    terrain: str | None
    condition: str | dict[str, Any] | None
    controller: str | None  # start_controller


class Drive(FileModel):
    """The arguments of `drive`, which but for the last are an Operator's fields."""

    velocity: Twist = (0.0, 0.0, 0.0)
    left_stick: tuple[_Axis, _Axis] = (0.0, 0.0)
    right_stick: tuple[_Axis, _Axis] = (0.0, 0.0)
    left_trigger: _Trigger = 0.0
    right_trigger: _Trigger = 0.0
    buttons: tuple[str, ...] = ()
    lasts: Annotated[float, Field(ge=0)] | None = None  # [s] of a `cheetah-sim`'s time

    def write(self, operator: Any) -> None:
        """Set all of an Operator but its e-stop, or raise InputError."""
        held = [choose("button", name, BUTTONS) for name in self.buttons]
        operator.velocity[:] = self.velocity
        operator.left_stick[:] = self.left_stick
        operator.right_stick[:] = self.right_stick
        operator.left_trigger = self.left_trigger
        operator.right_trigger = self.right_trigger
        for name in BUTTONS:
            setattr(operator, name, name in held)


class Watch(FileModel):
    """The arguments of `watch`."""

    rate: Annotated[float, Field(ge=0, le=MAX_RATE)] = 0.0  # [Hz] of states
    signals: Annotated[tuple[str, ...], Field(max_length=MAX_STREAMS)] = ()
    drawings: bool = False
    readings: bool = False  # in place of the states

    @property
    def period(self) -> float | None:
        """The time between states [s], or None if none are wanted."""
        return 1 / self.rate if self.rate else None


def encode(message: Message) -> bytes:
    """Return a message's line. Arrays become lists, and paths text."""
    return json.dumps(message, separators=(",", ":"), default=json_default).encode() + b"\n"


def request(number: int, op: Op, arguments: Arguments) -> bytes:
    """Return a request's line."""
    return encode({"id": number, "op": op, "arguments": arguments})
