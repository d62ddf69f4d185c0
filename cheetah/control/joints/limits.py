"""Limits on a joint's position, rate and torque."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.joints.impedance import JointCommand
from cheetah.control.leg_controller import MAX_SPEED
from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.robot import Robot


class JointLimits:
    """Limits of the joints' range, speed and torque. A limit that is left out does not act.

    Args:
        q_min: The lowest angles [rad].
        q_max: The highest angles [rad].
        speed: The highest rates, either way [rad/s].
        torque: The largest torques, either way [N·m].
    """

    def __init__(
        self,
        q_min: ArrayLike = -math.inf,  # [rad]
        q_max: ArrayLike = math.inf,  # [rad]
        speed: ArrayLike = math.inf,  # [rad/s]
        torque: ArrayLike = math.inf,  # [N·m]
    ) -> None:
        self.q_min, self.q_max, self.speed, self.torque = (
            np.array(each, float) for each in (q_min, q_max, speed, torque)
        )
        if not np.all(self.q_min <= self.q_max):
            raise InputError(f"got the range {q_min!s} to {q_max!s}; expected the lower first")
        if not (np.all(self.speed > 0) and np.all(self.torque > 0)):
            raise InputError(f"got speed {speed!s} and torque {torque!s}; expected both above 0")

    @classmethod
    def of(cls, robot: Robot) -> Self:
        """Return a robot's limits, each (4, 3)."""
        b = robot.bodies
        speed = np.minimum(b.no_load_speed, MAX_SPEED)
        return cls(b.q_min, b.q_max, speed, np.minimum(b.torque_limit, b.peak_torque))

    def clip(self, command: JointCommand) -> JointCommand:
        """Return a command with its targets and its feed-forward within the limits."""
        return JointCommand(
            np.clip(command.q_des, self.q_min, self.q_max),
            np.clip(command.qd_des, -self.speed, self.speed),
            command.kp,
            command.kd,
            np.clip(command.tau_ff, -self.torque, self.torque),
        )


class JointLimiter:
    """Keeps a stream of commands, one every `dt` seconds, within limits, in every mode."""

    def __init__(self, limits: JointLimits, dt: float) -> None:
        if not 0 < dt < math.inf:
            raise InputError(f"dt: got {dt}; expected a time above 0 (s)")
        self.limits = limits
        self._step = limits.speed * dt
        self.reset()

    def reset(self) -> None:
        """After a pause, let the targets set out from where the joints are."""
        self._last = JointCommand.zero_torque()

    def limit(self, command: JointCommand, q: ArrayLike, qd: ArrayLike) -> JointCommand:
        """Return what may be sent to joints that are at the angles q and the rates qd.

        The position target moves no faster than the speed limit. A joint that is past its range or
        its speed gets no torque that would take it further. An excess of torque scales gains and
        feed-forward alike, which keeps the point of balance.

        Args:
            command: What is wanted.
            q: The measured angles [rad].
            qd: The measured rates [rad/s].
        """
        limits = self.limits
        last = self._last
        c = self.limits.clip(command)
        start: Array = np.where(last.kp > 0, last.q_des, q)
        c.q_des = np.clip(c.q_des, start - self._step, start + self._step)
        self._last = c
        tau = c.torque_at(q, qd)
        rising = np.less(q, limits.q_max) & np.less(qd, limits.speed)
        falling = np.greater(q, limits.q_min) & np.greater(qd, -limits.speed)
        allowed = np.where(np.where(tau > 0, rising, falling), limits.torque, 0.0)
        excess = np.abs(tau) > allowed
        share = np.where(excess, allowed, 1.0) / np.where(excess, np.abs(tau), 1.0)
        return JointCommand(c.q_des, c.qd_des, share * c.kp, share * c.kd, share * c.tau_ff)
