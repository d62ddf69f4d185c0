"""LegInvDynController: the legs follow a fast sine by computed torque alone."""

import math

import numpy as np

from cheetah.control.joints import FeedForward
from cheetah.jit import Array
from cheetah.parameters import parameter
from user.sine_controller import SineController

_OUTWARD = np.array([(-1.0, 1.0, 1.0), (1.0, 1.0, 1.0)] * 2)  # left and right mirror each other
_INWARD = 0.5  # of the way to the middle, for a foot on a straight leg


class LegInvDynController(SineController):
    """A test of the dynamics model, for a robot on a stand. The boards' gains stay at zero."""

    class Parameters(SineController.Parameters):
        num_moving_legs: int = parameter(4, "Legs that swing, from FR on", ge=0, le=4)
        amplitude: float = parameter(math.pi / 3, "Of the sine", "rad", ge=0, le=3, within=(0, 1.2))
        frequency: float = parameter(1.0, "Of the sine", "Hz", ge=0, le=5, within=(0, 1.5))
        error_kp: float = parameter(
            150.0, "Acceleration per error", "1/s²", ge=0, le=1e4, within=(50, 400)
        )
        error_kd: float = parameter(
            25.0, "Acceleration per error of rate", "1/s", ge=0, le=200, within=(10, 50)
        )

    def initialize(self) -> None:
        super().initialize()
        self.feedforward = FeedForward(self.robot)

    def joint_ranges(self) -> tuple[Array, Array]:
        """Left and right swing toward each other, so ab/ad stops short of the middle."""
        robot, (low, high) = self.robot, map(np.copy, super().joint_ranges())
        aside = robot.stance_feet[:, 1]  # [m]
        inward = _INWARD * np.abs(aside) / robot.leg_length  # [rad]
        opens = aside * robot.frames(robot.stand_pose).axis[:, 0, 0] > 0  # as the angle grows
        low[opens, 0] = np.maximum(low[:, 0], robot.stand_pose[:, 0] - inward)[opens]
        high[~opens, 0] = np.minimum(high[:, 0], robot.stand_pose[:, 0] + inward)[~opens]
        return low, high

    def run(self) -> None:
        p = self.parameters
        q = self.legs.data.q
        qd = self.legs.data.qd
        moving = np.arange(4)[:, None] < p.num_moving_legs
        wanted = self.follow(p.amplitude * _OUTWARD * moving, p.frequency)
        qdd = wanted.qdd + p.error_kd * (wanted.qd - qd) + p.error_kp * (wanted.q - q)
        torque = self.feedforward.inverse_dynamics(q, qd, qdd, self.estimate.quat)
        self.legs.command.tau_ff = torque + self.feedforward.friction(wanted.qd)
        self.record("joint_error", wanted.q - q)
