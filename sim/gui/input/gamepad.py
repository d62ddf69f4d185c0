"""Gamepads, through SDL, whose database gives every common one the same layout."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

DEADBAND = 0.12  # of a stick's travel, in which a worn one may rest

_BUTTONS = {
    **{name: name.upper() for name in ("a", "b", "x", "y", "back", "start")},
    **{f"{side}_bumper": f"{side.upper()}SHOULDER" for side in ("left", "right")},
    **{f"{side}_stick_button": f"{side.upper()}STICK" for side in ("left", "right")},
    **{way: f"DPAD_{way.upper()}" for way in ("up", "down", "left", "right")},
}


@dataclass(frozen=True)
class PadState:
    """Sticks are (right, up), from −1 to 1. Triggers go from 0 to 1."""

    left_stick: tuple[float, float] = (0.0, 0.0)
    right_stick: tuple[float, float] = (0.0, 0.0)
    left_trigger: float = 0.0
    right_trigger: float = 0.0
    buttons: frozenset[str] = frozenset()


class Gamepad:
    """The first gamepad that is plugged in, now or later."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.problem: str | None = None  # why there can be none
        self._pad: Any = None
        try:
            with warnings.catch_warnings(action="ignore"):  # it announces which SDL it uses
                import sdl2
        except ImportError:
            self.problem = "Gamepads need SDL: pip install pysdl2 pysdl2-dll"
            return
        self._sdl = sdl2
        sdl2.SDL_SetHint(sdl2.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, b"1")
        if sdl2.SDL_Init(sdl2.SDL_INIT_GAMECONTROLLER):
            self.problem = f"No gamepads: {sdl2.SDL_GetError().decode(errors='replace')}"

    def read(self) -> PadState:
        """Return the pad's state, or one at rest if there is no pad."""
        if self.problem or not self._find():
            return PadState()
        sdl = self._sdl
        pad = self._pad
        lx, ly, rx, ry, left, right = (sdl.SDL_GameControllerGetAxis(pad, i) for i in range(6))
        held = frozenset(
            name
            for name, code in _BUTTONS.items()
            if sdl.SDL_GameControllerGetButton(pad, getattr(sdl, f"SDL_CONTROLLER_BUTTON_{code}"))
        )
        triggers = (max(pull, 0) / 32767 for pull in (left, right))
        return PadState(_stick(lx, ly), _stick(rx, ry), next(triggers), next(triggers), held)

    def _find(self) -> bool:
        sdl = self._sdl
        sdl.SDL_GameControllerUpdate()
        sdl.SDL_FlushEvents(sdl.SDL_FIRSTEVENT, sdl.SDL_LASTEVENT)
        if self._pad and not sdl.SDL_GameControllerGetAttached(self._pad):
            sdl.SDL_GameControllerClose(self._pad)
            self._pad = None
            self.name = None
        for index in range(sdl.SDL_NumJoysticks()):
            if not self._pad and (pad := sdl.SDL_GameControllerOpen(index)):
                self._pad = pad
                self.name = (sdl.SDL_GameControllerName(pad) or b"Gamepad").decode(errors="replace")
        return bool(self._pad)


def _stick(right: int, down: int) -> tuple[float, float]:
    """Return a stick without its dead band, and with no jump at the band's edge."""
    reach = math.hypot(right, down) / 32767
    if reach <= DEADBAND:
        return 0.0, 0.0
    gain = (min(reach, 1.0) - DEADBAND) / (1 - DEADBAND) / reach / 32767
    return round(gain * right, 2), round(-gain * down, 2)
