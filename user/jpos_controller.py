"""JPosController: every joint follows a slow sine, under the boards' PD control."""

import math

import numpy as np

from cheetah.parameters import parameter
from user.sine_controller import SineController


class JPosController(SineController):
    """A first test of the motors, for a robot on a stand."""

    class Parameters(SineController.Parameters):
        kp: float = parameter(
            lambda robot: float(f"{0.5 * robot.torque_limits.min():.2g}"),
            "Stiffness of every joint",
            "N·m/rad",
            ge=0,
            le=1e5,
        )
        kd: float = parameter(
            lambda robot: float(f"{0.01 * robot.torque_limits.min():.2g}"),
            "Damping of every joint",
            "N·m·s/rad",
            ge=0,
            le=1e4,
        )
        tau_ff: float = parameter(0.0, "Torque added at every joint", "N·m", ge=-1e4, le=1e4)
        amplitude: float = parameter(1.0, "Of the sine", "rad", ge=0, le=3)
        frequency: float = parameter(1 / (2 * math.pi), "Of the sine", "Hz", ge=0, le=5)
        zero: bool = parameter(False, "Only damp. cheetah-robot calibrate zeroes the encoders")
        calibrate: bool = parameter(False, "Only damp. cheetah-robot calibrate calibrates")

    _paused = False

    def run(self) -> None:
        p, command = self.parameters, self.legs.command
        command.kd_joint = p.kd
        was_paused, self._paused = self._paused, p.zero or p.calibrate
        if self._paused:
            if not was_paused:
                self.notify(
                    "The joints only damp. To set their zeros, use cheetah-robot calibrate."
                )
            self.estop()
            return
        command.q_des, command.qd_des, _ = self.follow(np.full((4, 3), p.amplitude), p.frequency)
        command.kp_joint, command.tau_ff = p.kp, self.approach.share(self.time) * p.tau_ff
        self.record("joint_error", command.q_des - self.legs.data.q)
