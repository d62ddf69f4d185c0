"""Cheetah-Software's messages between a panel and a robot: parameters, and the gamepad."""

import contextlib
import struct
from typing import Any, NamedTuple

import numpy as np

from lcm_types import control_parameter_request_lcmt, gamepad_lcmt
from robot.panel.protocol import Drive

GAMEPAD = "interface"
REQUESTS = "interface_request"
RESPONSES = "interface_response"
# Kinds of request. The other two are gets, which kill the original:
SET_ROBOT = 1
SET_USER = 3
# The kinds of parameter that its controllers have:
NUMBER = 1
WHOLE = 2
VECTOR = 3
_LAYOUTS = ("<f", "<d", "<q", "<3d", "<3f")  # of each kind's value
_BUTTONS = {
    **{name: name for name in ("a", "b", "x", "y", "back", "start")},
    **{f"{side}_bumper": f"{side}Bumper" for side in ("left", "right")},
    **{f"{side}_stick_button": f"{side}StickButton" for side in ("left", "right")},
}


class Exchange(NamedTuple):
    """A request, or the response that echoes it."""

    number: int
    request_kind: int
    name: str
    kind: int
    value: Any  # a number, or a list of three


def encode_exchange(exchange: Exchange) -> bytes:
    """Return a message for either channel: their types differ only in name."""
    message = control_parameter_request_lcmt()
    value = exchange.value if isinstance(exchange.value, list | tuple) else [exchange.value]
    message.name = _signed(exchange.name.encode("ascii", "replace")[:63])
    message.value = _signed(struct.pack(_LAYOUTS[exchange.kind], *value))
    message.requestNumber = exchange.number
    message.requestKind = exchange.request_kind
    message.parameterKind = exchange.kind
    return message.encode()


def decode_exchange(data: bytes) -> Exchange | None:
    """Return what a message says, or None if it is malformed."""
    message = decoded(control_parameter_request_lcmt, data)
    if not message or message.parameterKind not in range(len(_LAYOUTS)):
        return None
    name = struct.pack("64b", *message.name).partition(b"\0")[0].decode("ascii", "replace")
    kind = message.parameterKind
    value = struct.unpack_from(_LAYOUTS[kind], struct.pack("64b", *message.value))
    plain = list(value) if len(value) > 1 else value[0]
    return Exchange(message.requestNumber, message.requestKind, name, kind, plain)


def encode_gamepad(wanted: Drive) -> bytes:
    """Return the sticks that ask for a velocity: full travel is 1 m/s, or 1 rad/s."""
    message, (vx, vy, yaw_rate) = gamepad_lcmt(), np.clip(wanted.velocity, -1, 1)
    message.leftStickAnalog = [-vy, vx]
    message.rightStickAnalog = [-yaw_rate, wanted.right_stick[1]]
    message.leftTriggerAnalog = wanted.left_trigger
    message.rightTriggerAnalog = wanted.right_trigger
    for ours, theirs in _BUTTONS.items():
        setattr(message, theirs, int(ours in wanted.buttons))
    return message.encode()


def decode_gamepad(data: bytes) -> Drive | None:
    """Return what a gamepad asks for, or None if the message is malformed."""
    if not (message := decoded(gamepad_lcmt, data)):
        return None
    triggers = message.leftTriggerAnalog, message.rightTriggerAnalog
    axes = np.array([message.leftStickAnalog, message.rightStickAnalog, triggers])
    if not np.isfinite(axes).all():
        return None
    left, right, pulls = np.clip(axes, [[-1], [-1], [0]], 1).tolist()
    return Drive(
        velocity=(left[1], 0.0 - left[0], 0.0 - right[0]),
        left_stick=left,
        right_stick=right,
        left_trigger=pulls[0],
        right_trigger=pulls[1],
        buttons=tuple(ours for ours, theirs in _BUTTONS.items() if getattr(message, theirs)),
    )


def decoded(kind: Any, data: bytes) -> Any:
    """Return a message of an LCM type, or None if it is of another or cut short."""
    with contextlib.suppress(ValueError, struct.error):
        return kind.decode(data)
    return None


def _signed(data: bytes) -> tuple[int, ...]:
    return struct.unpack("64b", data.ljust(64, b"\0"))
