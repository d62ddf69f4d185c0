"""One MIT-frame motor on a bench, turning a flywheel."""

import math
from typing import NamedTuple

from robot.rig.format import MotorRanges
from sim.emulators.mit_motor import MitMotor

_STEP = 1e-4  # [s]
_LONGEST_GAP = 0.1  # [s] that is made up at once


class Load(NamedTuple):
    """What the motor's torque works against, at its output and with its rotor."""

    inertia: float  # [kg·m²]
    friction: float  # [N·m] dry, at rest as in motion
    damping: float  # [N·m·s/rad]


class BenchMotor(MitMotor):
    """inertia × acceleration = torque − friction × sign(speed) − damping × speed."""

    def __init__(self, identifier: int, kind: MotorRanges, load: Load) -> None:
        super().__init__(identifier, kind)
        self.load = load

    def advance(self, now: float) -> None:
        """Let the motor and its load reach `now` [s]."""
        gap = min(now - self._now, _LONGEST_GAP)
        steps = math.ceil(gap / _STEP)
        for left in reversed(range(steps)):
            self._turn(gap / steps)
            super().advance(now - left * gap / steps)

    def _turn(self, dt: float) -> None:
        """The motor's own damping is implicit, which is stable on the lightest load."""
        (inertia, friction, damping), wanted, most = self.load, self.torque(), self.ranges[2]
        kd = self.law()[3] if abs(wanted) <= most else 0.0
        momentum = inertia * self.speed + dt * (min(max(wanted, -most), most) + kd * self.speed)
        left = math.copysign(max(abs(momentum) - dt * friction, 0.0), momentum)
        self.speed = left / (inertia + dt * (kd + damping))
        self.angle += dt * self.speed
