"""What JPosController and LegInvDynController share: joints that swing in a sine."""

import math

import numpy as np

from cheetah.control.joints import Approach, Motion
from cheetah.jit import Array
from cheetah.parameters import parameter
from robot import RobotController

_USED_RANGE = 0.9  # of a joint's: the sine keeps clear of its stops


class SineController(RobotController):
    """Swings each joint about zero or, if its range forbids that, as near to zero as it allows.

    It joins the sine from the measured pose, and again after an e-stop or a change of the sine.
    """

    class Parameters(RobotController.Parameters):
        approach_speed: float = parameter(
            1.5, "Top speed of the blend into the sine", "rad/s", ge=0.05, le=10, within=(0.05, 4)
        )

    approach: Approach

    def initialize(self) -> None:
        self.estop()

    def estop(self) -> None:
        self._reference: Motion | None = None
        self._sine: object = None

    def follow(self, amplitudes: Array, frequency: float) -> Motion:
        """Return this tick's reference, for signed amplitudes [rad] (4, 3) and a frequency [Hz]."""
        if (sine := (amplitudes.tobytes(), frequency)) != self._sine:
            self._sine = sine
            self._begin(amplitudes)
        omega = 2 * math.pi * frequency
        angle = omega * (self.time - self._began)
        swing = self._amplitudes * math.sin(angle)
        rate = self._amplitudes * omega * math.cos(angle)
        target = Motion(self._centre + swing, rate, -(omega**2) * swing)
        self._reference = self.approach.toward(target, self.time)
        return self._reference

    def joint_ranges(self) -> tuple[Array, Array]:
        """Return the least and the greatest angles [rad] that the sine may use, each (4, 3)."""
        return self.robot.bodies.q_min, self.robot.bodies.q_max

    def _begin(self, amplitudes: Array) -> None:
        low, high = self.joint_ranges()
        middle = (low + high) / 2
        room = _USED_RANGE * (high - low) / 2
        self._amplitudes = amplitudes.clip(-room, room)
        size = np.abs(self._amplitudes)
        self._centre = np.clip(0.0, middle - room + size, middle + room - size)
        start = self._reference.q if self._reference else self.legs.data.q
        farthest = start + np.abs(self._centre - start) + size
        self.approach = Approach(start, farthest, self.time, self.parameters.approach_speed)
        self._began = self.time
