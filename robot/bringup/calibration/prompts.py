"""The person who moves the robot while it is calibrated."""

import math
import os
import select
from collections.abc import Callable
from typing import Protocol

import numpy as np

from cheetah.files.errors import InputError
from robot.bringup.passive_rig import PassiveRig, Recording
from robot.drivers.base import DeviceError
from robot.rig.format import JOINTS

_STILL_FOR = 0.25  # [s]
_MOST_WAITS = 20  # how often that is tried
_STILL_JOINT = 0.02  # [rad] of play in that time
_STILL_TRUNK = 0.15  # [rad/s]


class Person(Protocol):
    """Somebody at a terminal, or a test's."""

    def ask(self, request: str, emulator_command: str) -> None:
        """Ask for something. `emulator_command` is what does it in `cheetah-sim emulate`."""

    def is_done(self) -> bool:
        """Return whether it has been done, without waiting."""


class AtTerminal:
    """Presses Enter when it is done."""

    def __init__(self, is_emulated: bool) -> None:
        self._is_emulated = is_emulated

    def ask(self, request: str, emulator_command: str) -> None:
        while os.isatty(0) and self.is_done():  # a second Enter must not skip this step
            pass
        hint = f"\n    In the emulator, type: {emulator_command}" if self._is_emulated else ""
        print(f"{request} Then press Enter.{hint}", flush=True)

    def is_done(self) -> bool:
        while select.select([0], (), (), 0)[0]:
            if not (typed := os.read(0, 1)):
                raise InputError("the input has ended, so nobody can answer. Nothing was written")
            if typed == b"\n":
                return True
        return False


def have_held(
    passive: PassiveRig,
    person: Person,
    request: str,
    emulator_command: str,
    watch: Callable[[], None] = lambda: None,
) -> Recording:
    """Ask for a pose, and return a recording of it held still. `watch` runs at each step before."""
    while True:
        person.ask(request, emulator_command)
        for _ in passive.steps(math.inf):
            watch()
            if person.is_done():
                break
        for _ in range(_MOST_WAITS):
            held = passive.record(_STILL_FOR, watch)
            turning = np.linalg.norm(held.omega_body.mean(axis=0))
            if np.ptp(held.q, axis=0).max() < _STILL_JOINT and not turning > _STILL_TRUNK:
                return held
        request = f"The robot was not still. {request.removeprefix('The robot was not still. ')}"


def require_fresh(held: Recording, names: list[str]) -> None:
    """Raise DeviceError if any of these joints, or "imu", said nothing during a recording."""
    times = dict(zip([*JOINTS, "imu"], [*held.joint_time[-1], held.imu_time[-1]], strict=True))
    if silent := [name for name in names if times[name] < held.time[0]]:
        raise DeviceError(f"{', '.join(silent)} fell silent. Check the cables. Nothing was written")
