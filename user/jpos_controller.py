"""JPosController: every joint follows a slow sine, under the boards' PD control."""

import math

import numpy as np

from cheetah import Robot
from cheetah.control.joints import RisingGain
from cheetah.parameters import parameter
from user.sine_controller import SineController

_FAST = 0.4  # of a joint's no-load speed. The sine is slower, so a joint this fast is loose
_BRAKE = 0.06  # [s/rad] its damping, per N·m of its torque limit


def _spare_torque(robot: Robot) -> tuple[float, float]:
    most = 0.2 * robot.working_torques.min()  # [N·m]
    return -most, most


class JPosController(SineController):
    """A first test of the motors, for a robot on a stand."""

    class Parameters(SineController.Parameters):
        kp: float = parameter(
            lambda robot: float(f"{0.5 * robot.working_torques.min():.2g}"),
            "Stiffness of every joint",
            "N·m/rad",
            ge=0,
            le=1e5,
            times=(0, 6),
        )
        kd: float = parameter(
            lambda robot: float(f"{0.01 * robot.working_torques.min():.2g}"),
            "Damping of every joint",
            "N·m·s/rad",
            ge=0,
            le=1e4,
            within=lambda robot: (0.1, 0.06 * robot.working_torques.min()),
        )
        tau_ff: float = parameter(
            0.0, "Torque added at every joint", "N·m", ge=-1e4, le=1e4, within=_spare_torque
        )
        amplitude: float = parameter(1.0, "Of the sine", "rad", ge=0, le=3, within=(0, 1.2))
        frequency: float = parameter(
            1 / (2 * math.pi), "Of the sine", "Hz", ge=0, le=5, within=(0, 1)
        )
        zero: bool = parameter(False, "Only damp. cheetah-robot calibrate zeroes the encoders")
        calibrate: bool = parameter(False, "Only damp. cheetah-robot calibrate calibrates")

    _paused = False

    def initialize(self) -> None:
        super().initialize()
        self._kp = RisingGain(self.dt)

    def run(self) -> None:
        p = self.parameters
        command = self.legs.command
        fast = np.abs(self.legs.data.qd) > _FAST * self.robot.bodies.no_load_speed
        command.kd_joint = np.maximum(p.kd, fast * _BRAKE * self.robot.working_torques)
        was_paused = self._paused
        self._paused = p.zero or p.calibrate
        if self._paused:
            if not was_paused:
                self.notify(
                    "The joints only damp. To set their zeros, use cheetah-robot calibrate."
                )
            self.estop()
            return
        command.q_des, command.qd_des, _ = self.follow(np.full((4, 3), p.amplitude), p.frequency)
        command.kp_joint = self._kp.toward(p.kp)
        command.tau_ff = self.approach.share(self.time) * p.tau_ff
        self.record("joint_error", command.q_des - self.legs.data.q)
