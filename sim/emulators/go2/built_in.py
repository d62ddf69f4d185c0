"""A stand-in for a Go2's own controller: it holds a pose, and answers its services."""

import json
from typing import Any, Literal

import numpy as np

from cheetah.jit import Array
from sim.emulators.go2.messages import LOW_CMD, Request

_LYING = np.tile([0.0, 1.36, -2.65], 4)  # [rad]
_STANDING = np.tile([0.0, 0.67, -1.3], 4)
_MOVE_TIME = 1.5  # [s]
_KP = 60.0  # [N·m/rad]
_KD = 3.0  # [N·m·s/rad]
_NAMES = ("normal", "ai", "advanced")
_UNKNOWN_CALL = 3203
_UNKNOWN_NAME = 7004
_RELEASE_FAILED = 7008
Manner = Literal["obeys", "refuses", "never_answers", "keeps_writing"]


class BuiltIn:
    """`manner` is how it takes a release. `name` is "" once it says that it is released."""

    def __init__(self) -> None:
        self.name = ""
        self.manner: Manner = "obeys"
        self.is_writing = False
        self._began = 0.0
        self._goal: Array | None = None  # None: it only damps
        self._origin: Array | None = None  # of the move, once that has begun
        self._command = np.zeros((), LOW_CMD)
        self._command["head"] = 0xFE, 0xEF
        self._command["motor_cmd"]["mode"] = 1

    def start(self, name: str = _NAMES[0]) -> None:
        """Take the motors, and damp them until it is told to stand up."""
        self.name = name
        self.is_writing = True
        self._goal = None

    def stand(self) -> None:
        """Take the motors, and stand the robot up."""
        self.start()
        self._move(_STANDING)

    def command(self, now: float, angles: Array) -> Any:
        """Return its LOW_CMD at `now` [s] for motors at these angles [rad], if it writes one."""
        if not self.is_writing:
            return None
        motors = self._command["motor_cmd"][:12]
        motors["kd"] = _KD
        motors["kp"] = 0.0 if self._goal is None else _KP
        if self._goal is not None:
            if self._origin is None:
                self._origin = angles.astype(float)
                self._began = now
            share = min((now - self._began) / _MOVE_TIME, 1.0)
            motors["q"] = self._origin + share**2 * (3 - 2 * share) * (self._goal - self._origin)
        return self._command

    def serve(self, service: str, request: Request) -> tuple[int, str] | None:
        """Return the code and the data of the response, or None if there is none."""
        if self.manner == "never_answers" or (service == "sport" and not self.name):
            return None
        match service, request.api:
            case "motion_switcher", 1001:
                return 0, json.dumps({"form": "0", "name": self.name}, separators=(",", ":"))
            case "motion_switcher", 1002:
                return self._select(request.parameter), ""
            case "motion_switcher", 1003 if self.manner == "refuses":
                return _RELEASE_FAILED, ""
            case "motion_switcher", 1003:
                self.name = ""
                self.is_writing &= self.manner == "keeps_writing"
            case "sport", 1001:
                self._goal = None
            case "sport", 1004:
                self._move(_STANDING)
            case "sport", 1005:
                self._move(_LYING)
            case _:
                return _UNKNOWN_CALL, ""
        return 0, ""

    def _select(self, parameter: bytes) -> int:
        try:
            name = json.loads(parameter)["name"]
        except (ValueError, TypeError, KeyError, RecursionError):
            name = None
        if name not in _NAMES:
            return _UNKNOWN_NAME
        self.start(name)
        return 0

    def _move(self, goal: Array) -> None:
        if self._goal is not goal:
            self._origin = None
            self._goal = goal
