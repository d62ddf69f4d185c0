"""Load: a model of what a motor turns, and the gains that suit it."""

import math
from typing import NamedTuple

import numpy as np

from cheetah.files.errors import InputError
from robot.bringup.motor.bench import Gains, Run
from robot.drivers.base import Array
from robot.drivers.can.codec import KD_RANGE, KP_RANGE

_STEP = 1e-4  # [s] of a prediction


class Load(NamedTuple):
    """inertia × acceleration = torque − friction × sign(speed) − damping × speed."""

    inertia: float  # [kg·m²] at the output, with the rotor's
    friction: float  # [N·m]
    damping: float  # [N·m·s/rad]

    def gains(self, bandwidth: float, damping_ratio: float) -> Gains:
        """Return those whose response is 3 dB down at `bandwidth` [Hz], or raise InputError."""
        natural = 2 * math.pi * bandwidth / _bandwidth_ratio(damping_ratio)  # [rad/s]
        kp = self.inertia * natural**2
        kd = max(2 * damping_ratio * self.inertia * natural - self.damping, 0.0)
        if kp > KP_RANGE or kd > KD_RANGE:
            most = bandwidth * min(math.sqrt(KP_RANGE / kp), KD_RANGE / (kd or 1e-9))
            raise InputError(
                f"{bandwidth:g} Hz needs kp {kp:.3g} and kd {kd:.3g}, and a motor takes at most "
                f"{KP_RANGE:g} and {KD_RANGE:g}. Ask for less than {most:.2g} Hz"
            )
        if not Gains(kp, kd).on_wire().kp:
            raise InputError(f"{bandwidth:g} Hz needs kp {kp:.2g}, which rounds to 0. Ask for more")
        return Gains(kp, kd).on_wire()

    def character(self, gains: Gains) -> tuple[float, float]:
        """Return the bandwidth [Hz] and the damping ratio with these gains, less dry friction."""
        natural = math.sqrt(gains.kp / self.inertia)
        ratio = (gains.kd + self.damping) / (2 * self.inertia * natural)
        return natural * _bandwidth_ratio(ratio) / (2 * math.pi), ratio

    def transfer(self, gains: Gains, frequency: float) -> complex:
        """Return angle ÷ target at `frequency` [Hz], but for dry friction."""
        s = 2j * math.pi * frequency
        return gains.kp / (self.inertia * s * s + (gains.kd + self.damping) * s + gains.kp)

    def predict(self, run: Run) -> Array:
        """Return the angles [rad] that follow from a run's first state and its targets."""
        (J, friction, damping), (kp, kd) = self, run.gains
        angle = float(run.position[0])
        speed = float(run.velocity[0])
        angles = [angle]
        for target, gap in zip(run.target.tolist(), np.diff(run.time).tolist(), strict=False):
            steps = max(math.ceil(gap / _STEP), 1)
            for _ in range(steps):
                drive = kp * (target - angle) + run.bias + J * speed * steps / gap  # [N·m]
                excess = drive - min(max(drive, -friction), friction)
                speed = excess / (J * steps / gap + kd + damping)
                angle += speed * gap / steps
            angles.append(angle)
        return np.array(angles)


def _bandwidth_ratio(damping_ratio: float) -> float:
    """Return a second-order system's bandwidth ÷ its natural frequency."""
    a = 1 - 2 * damping_ratio**2
    return math.sqrt(a + math.hypot(a, 1))
