"""The protocol of windows, scripts and `cheetah-robot param`. See docs/simulate/simulator.md.

A request is {"id": any, "op": name, "arguments": {…}}. Its answer is {"id": the same, "result": …}
or {"id": the same, "refused": the reason}. All else is news: {"topic": name, "data": …}.
A simulator's socket carries each as a line of JSON, and `wire` carries them over LCM.
"""

import json
from typing import Annotated, Any, TypeAlias

from pydantic import Field

from cheetah.files.errors import choose
from cheetah.files.schema import FileModel
from robot.process.messages import Message, json_default

ROLE = "panel"  # of the simulator's socket
MAX_STREAMS = 64  # signals that one connection follows
MAX_REQUEST_BYTES = 2**20
MAX_CONNECTIONS = 32
MAX_RATE = 100  # [Hz] of news about the state
MAX_STEPS = 10_000  # ticks in one `step` request
BUTTONS = (
    *("a", "b", "x", "y", "back", "start"),
    *("left_bumper", "right_bumper", "left_stick_button", "right_stick_button"),
)

_Speed = Annotated[float, Field(ge=-50, le=50)]
_Axis = Annotated[float, Field(ge=-1, le=1)]
_Trigger = Annotated[float, Field(ge=0, le=1)]
Twist: TypeAlias = tuple[_Speed, _Speed, _Speed]


class Drive(FileModel):
    """The arguments of `drive`, which are an Operator's fields."""

    velocity: Twist = (0.0, 0.0, 0.0)
    left_stick: tuple[_Axis, _Axis] = (0.0, 0.0)
    right_stick: tuple[_Axis, _Axis] = (0.0, 0.0)
    left_trigger: _Trigger = 0.0
    right_trigger: _Trigger = 0.0
    buttons: tuple[str, ...] = ()

    def write(self, operator: Any) -> None:
        """Set all of an Operator but its e-stop, or raise InputError."""
        held = [choose("button", name, BUTTONS) for name in self.buttons]
        operator.velocity[:] = self.velocity
        operator.left_stick[:], operator.right_stick[:] = self.left_stick, self.right_stick
        operator.left_trigger, operator.right_trigger = self.left_trigger, self.right_trigger
        for name in BUTTONS:
            setattr(operator, name, name in held)


def encode(message: Message) -> bytes:
    """Return a message's line. Arrays become lists, and paths text."""
    return json.dumps(message, separators=(",", ":"), default=json_default).encode() + b"\n"


def request(number: int, op: str, arguments: Message) -> bytes:
    """Return a request's line."""
    return encode({"id": number, "op": op, "arguments": arguments})
