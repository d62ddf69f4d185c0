"""A Go2's wireless remote: its bytes as channels, and what its keys ask for."""

import math
import struct

from robot.drivers.base import RadioFrame, RadioMapping, RadioRequest

_LAYOUT = struct.Struct("<2xH3f4xf")
# A frame's channels are left x, left y, right x and right y, and then these, each 0 or 1:
KEYS = "R1 L1 Start Select R2 L2 F1 F2 A B X Y Up Right Down Left".split()  # noqa: SIM905

_STICKS = 4
_BALANCE_STAND = 3
_LOCOMOTION = 4
_RECOVERY_STAND = 6
_MODES = {"A": _BALANCE_STAND, "X": _LOCOMOTION, "Y": _RECOVERY_STAND}
_GAITS = {"Up": 0, "Right": 5, "Down": 1, "Left": 8}  # cmpc_gait: trot, flying trot, bound, pace
_ENABLE = {"L1", "R1"}  # together
_DEAD_BAND = 0.05  # of a stick
_SPEED = 1.0  # [m/s] at full stick
_FAST = 2.5  # [m/s] while R2 is held
_YAW_RATE = 1.5  # [rad/s]


def decode_remote(data: bytes) -> tuple[float, ...] | None:
    """Return the channels of a remote's 40 bytes, or None if a stick is not finite."""
    keys, left_x, right_x, right_y, left_y = _LAYOUT.unpack_from(data)
    sticks = left_x, left_y, right_x, right_y
    if not math.isfinite(sum(sticks)):
        return None
    pressed = (float(keys >> bit & 1) for bit in range(len(KEYS)))
    return (*(min(max(each, -1.0), 1.0) for each in sticks), *pressed)


class RemoteKeys(RadioMapping):
    """L1 and R1 together switch on, and B off. The last mode and gait that were picked hold."""

    def __init__(self) -> None:
        self._held: set[str] | None = None  # None until a frame has come
        self._channels: tuple[float, ...] = ()
        self._mode = 0
        self._gait = _GAITS["Up"]
        self._request = RadioRequest(False, {}, (0.0, 0.0, 0.0), (0.0, 0.0), (0.0, 0.0), 0.0)

    def read(self, frame: RadioFrame) -> RadioRequest:
        """Return what a frame asks for. Keys that are down in the first one do not switch on."""
        if frame.channels == self._channels:
            return self._request
        self._channels = frame.channels
        held = {key for key, down in zip(KEYS, frame.channels[_STICKS:], strict=True) if down}
        pressed = held - self._held if self._held is not None else set()
        self._held = held
        if "B" in held:
            self._mode = 0
        elif not self._mode and held >= _ENABLE and pressed & _ENABLE:
            self._mode = _RECOVERY_STAND
            self._gait = _GAITS["Up"]
        if self._mode:
            self._mode = next((_MODES[key] for key in _MODES if key in pressed), self._mode)
            self._gait = next((_GAITS[key] for key in _GAITS if key in pressed), self._gait)
        self._request = self._asked(frame.channels[:_STICKS], "R2" in held)
        return self._request._replace(stop="B" in pressed)

    def reset(self) -> None:
        """Be off, until L1 and R1 are pressed anew."""
        self._mode = 0
        self._channels = ()

    def _asked(self, sticks: tuple[float, ...], is_fast: bool) -> RadioRequest:
        left_x, left_y, right_x, right_y = (0.0 if abs(x) < _DEAD_BAND else x for x in sticks)
        parameters = {"control_mode": self._mode}
        velocity = (0.0, 0.0, 0.0)
        if self._mode == _LOCOMOTION:
            speed = _FAST if is_fast else _SPEED
            parameters["cmpc_gait"] = self._gait
            velocity = speed * left_y, -0.5 * speed * left_x, -_YAW_RATE * right_x
        left = left_x, left_y
        return RadioRequest(bool(self._mode), parameters, velocity, left, (right_x, right_y), 0.0)
