"""Excitation: the motion from which a robot on a stand is identified."""

import math

import numpy as np

from cheetah.control.joints import Approach, Motion
from cheetah.control.leg_controller import servo_gains
from robot.core.controller import RobotController

DURATION = 24.0  # [s] of swinging, after the approach
_REACH = np.array([0.22, 0.4, 0.45])  # [rad] to each side, at most: ab/ad, hip and knee
_ROOM = np.array([0.35, 0.7, 0.7])  # of the way to a joint's nearer stop, at most
# Each joint follows four sines. No frequency is shared, so that joints can be told apart.
_FREQUENCIES = np.array([[0.5, 1.2, 2.7, 6.1], [0.3, 1.1, 2.4, 6.7], [0.4, 1.4, 3.1, 7.3]])  # [Hz]
_SHARES = np.array([0.5, 0.28, 0.14, 0.08])  # of the reach
_USUAL_TIME_SCALE = 0.175  # [s] of the robots for which those frequencies hold
# Left opposes right, so that the stand feels little. Front and hind move alike, and never meet.
_SIGNS = np.array([[1, 1, 1], [-1, -1, -1], [1, 1, 1], [-1, -1, -1]])
_SOFTNESS = 0.3  # of the gains that carry the robot
_APPROACH_SPEED = 0.7  # [rad/s]
_FADE = 1.5  # [s]
_BLOCKED = 0.6  # [rad] from its target


class Excitation(RobotController):
    """Leads the legs to a wide stance, swings them softly about it, and then only damps them."""

    finished = False

    def initialize(self) -> None:
        robot = self.robot
        bodies = robot.bodies
        room = np.minimum(bodies.q_max - robot.stand_pose, robot.stand_pose - bodies.q_min)
        reach = np.minimum(_REACH, _ROOM * room)
        sideways = robot.leg_jacobians(robot.stand_pose)[:, 1, 0] * robot.hip_positions[:, 1]
        self._centre = robot.stand_pose.copy()
        self._centre[:, 0] += np.sign(sideways) * reach[:, 0]  # so that left never meets right
        self._amplitudes = (_SIGNS * reach)[..., None] * _SHARES
        self._omega = 2 * math.pi * _FREQUENCIES * _USUAL_TIME_SCALE / robot.time_scale
        self._kp, self._kd = (_SOFTNESS * gains for gains in servo_gains(robot))
        self._approach: Approach | None = None

    def estop(self) -> None:
        self._approach = None

    def run(self) -> None:
        command = self.legs.command
        command.kd_joint = self._kd
        if self.finished:
            return
        q = self.legs.data.q
        if self._approach is None:
            self._approach = Approach(q, self._centre, self.time, _APPROACH_SPEED)
            self.notify(f"The legs swing for {DURATION:g} s. Keep clear of them.")
        elapsed = self.time - self._approach.ends_at
        target = self._approach.toward(Motion.still(self._centre), self.time).q
        envelope = min(max(min(elapsed, DURATION - elapsed) / _FADE, 0.0), 1.0)
        target = target + envelope * np.sum(self._amplitudes * np.sin(self._omega * elapsed), 2)
        if np.abs(target - q).max() > _BLOCKED:
            self.notify("A leg cannot follow. The robot must hang, with its legs free.")
            self.request_estop()
        command.q_des = target
        command.kp_joint = self._kp
        command.tau_ff = self.model.dynamics.gravity[6:].reshape(4, 3)
        self.finished = elapsed > DURATION
