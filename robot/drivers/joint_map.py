"""JointMap: between joint and motor coordinates, and the last check of a command."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cheetah.files.errors import InputError
from robot.drivers.base import Array
from robot.rig.format import JointWiring

__all__ = ["JointMap"]

DAMPING = 1.0  # [N·m·s/rad] sent in place of a command that is refused
_ABSURD = 1e6  # no target, gain or torque of a working controller comes near this


class Ranges(NamedTuple):
    """The most that a motor's command can say, in motor coordinates."""

    position: float  # ± [rad]
    velocity: float  # ± [rad/s]
    kp: float  # [N·m/rad]
    kd: float  # [N·m·s/rad]
    torque: float  # ± [N·m]


class JointMap:
    """Converts between the joint and the motor coordinates of one bus.

    Targets have shape (5, joints): q_des [rad], qd_des [rad/s], kp [N·m/rad], kd [N·m·s/rad] and
    tau_ff [N·m].

    Args:
        joints: The wiring of each joint, by name.
        ranges: For each joint, the most that its motor's command can say.
        precision: The floating-point type of the arithmetic.
    """

    def __init__(
        self,
        joints: Mapping[str, JointWiring],
        ranges: Sequence[Ranges],
        precision: type = np.float64,
    ) -> None:
        """`precision` is that of the constants, and of every step of the arithmetic."""
        self.names = list(joints)
        each = joints.values()
        scale = np.array([joint.sign * joint.belt for joint in each])
        offset = np.array([joint.offset for joint in each])
        gain = np.array([joint.gain_scale or joint.belt**2 for joint in each])
        one = np.ones_like(scale)
        divisor = np.array([scale, scale, one, one, one])
        factor = np.array([one, one, gain, gain, scale])
        self._scale: Array = scale.astype(precision)
        self._offset: Array = offset.astype(precision)
        self._divisor: Array = divisor.astype(precision)
        self._factor: Array = factor.astype(precision)
        self._precision = precision

        ends = np.array(ranges, float).T * np.array([[-1, -1, 0, 0, -1], [1] * 5])[..., None]
        ends[:, 0] -= offset
        self._low, self._high = np.sort(ends * divisor / factor, axis=0)  # in joint coordinates
        self.neutral = np.zeros_like(divisor)
        self._damping = self.neutral.copy()
        self._damping[3] = np.minimum(DAMPING, self._high[3])

    def checked(self, targets: Array) -> tuple[Array, str]:
        """Return targets that the motors can take, and the reason if they are only damping.

        Gains and torques are cut to their ranges. What is cut from a velocity goes into the torque.
        """
        if np.count_nonzero((self._low <= targets) & (targets <= self._high)) == targets.size:
            return targets, ""
        fitted = np.clip(targets, self._low, self._high)
        wrong = ~(np.abs(targets) < _ABSURD).all(axis=0) | (targets[2:4] < 0).any(axis=0)
        wrong |= (fitted[0] != targets[0]) & (targets[2] > 0)  # it would pull toward another angle
        if wrong.any():
            name = self.names[wrong.argmax()]
            return self._damping, f"{name}: the command is not finite, or beyond the motor's range"
        torque = targets[4] + fitted[3] * (targets[1] - fitted[1])
        fitted[4] = np.clip(torque, self._low[4], self._high[4])
        return fitted, ""

    def to_motor(self, targets: Array) -> Array:
        """Return checked targets in motor coordinates."""
        motor = targets.astype(self._precision) / self._divisor * self._factor
        motor[0] += self._offset
        return motor

    def to_joint(self, position: Array, velocity: Array) -> tuple[Array, Array]:
        """Return q [rad] and qd [rad/s], given the motors' own."""
        q = (position - self._offset) * self._scale
        qd = velocity * self._scale
        return q.astype(float, copy=False), qd.astype(float, copy=False)

    def to_joint_torque(self, torque: Array) -> Array:
        """Return the joints' torques [N·m], given the motors' own."""
        return (torque / self._scale).astype(float, copy=False)


def check_ids(joints: Mapping[str, JointWiring], highest: int, meaning: str) -> None:
    """Raise InputError for an ID above `highest`."""
    for name, joint in joints.items():
        if joint.id > highest:
            raise InputError(
                f"joints.{name}.id: got {joint.id}; expected 1 to {highest}: {meaning}"
            )
