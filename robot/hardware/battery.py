"""Battery: warns of a low charge, and decides when the robot must lie down."""

import math
from collections.abc import Iterable

from robot.drivers.base import MotorDriver
from robot.rig.format import Safety

_WARNING = 2.0  # × `min_charge`
_HALTING_TIME = 3.0  # [s] in which a robot that walks comes to a halt


class Battery:
    """A charge that has once been too low stays so, although it recovers without a load."""

    def __init__(self, buses: Iterable[MotorDriver], safety: Safety) -> None:
        self.is_low = False  # the robot is to halt
        self.is_spent = False  # it has had the time to, and is to lie down
        self._buses = list(buses)
        self._least = safety.min_charge
        self._warned = False
        self._halted_at = math.inf

    def watch(self, now: float) -> str:
        """Judge the charge, and return what the operator must be told, if anything."""
        self.is_spent = now >= self._halted_at
        for bus in self._buses:
            charge = bus.battery_charge
            if charge is None or self.is_low:
                continue
            if charge <= self._least:
                self.is_low = True
                self._halted_at = now + _HALTING_TIME
                return f"The battery is at {charge:.0f} %. The robot halts, and then lies down."
            if charge <= _WARNING * self._least and not self._warned:
                self._warned = True
                return f"The battery is at {charge:.0f} %. The robot stops at {self._least:g} %."
        return ""
