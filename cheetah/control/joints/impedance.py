"""The impedance law, and the modes that are special cases of it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cheetah.control.leg_controller import LegCommand
from cheetah.files.errors import InputError
from cheetah.jit import Array


class JointCommand:
    """The impedance law τ = kp (q_des − q) + kd (qd_des − qd) + tau_ff. Omitted terms are zero.

    Args:
        q_des: The desired angles [rad].
        qd_des: The desired rates [rad/s].
        kp: The stiffness [N·m/rad].
        kd: The damping [N·m·s/rad].
        tau_ff: The feed-forward torque [N·m].
    """

    def __init__(
        self,
        q_des: ArrayLike = 0.0,  # [rad]
        qd_des: ArrayLike = 0.0,  # [rad/s]
        kp: ArrayLike = 0.0,  # [N·m/rad]
        kd: ArrayLike = 0.0,  # [N·m·s/rad]
        tau_ff: ArrayLike = 0.0,  # [N·m]
    ) -> None:
        self.q_des, self.qd_des, self.kp, self.kd, self.tau_ff = (
            np.array(each, float) for each in (q_des, qd_des, kp, kd, tau_ff)
        )
        if (self.kp < 0).any() or (self.kd < 0).any():
            raise InputError(f"got kp {self.kp} and kd {self.kd}; expected gains of at least 0")

    @classmethod
    def position(cls, q: ArrayLike, kp: ArrayLike, kd: ArrayLike, tau_ff: ArrayLike = 0.0) -> Self:
        """Hold the angles q."""
        return cls(q_des=q, kp=kp, kd=kd, tau_ff=tau_ff)

    @classmethod
    def velocity(cls, qd: ArrayLike, kd: ArrayLike, tau_ff: ArrayLike = 0.0) -> Self:
        """Turn at the rates qd."""
        return cls(qd_des=qd, kd=kd, tau_ff=tau_ff)

    @classmethod
    def torque(cls, tau: ArrayLike) -> Self:
        """Exert the torques τ, wherever the joints are."""
        return cls(tau_ff=tau)

    @classmethod
    def damping(cls, kd: ArrayLike) -> Self:
        """Resist any motion."""
        return cls(kd=kd)

    @classmethod
    def zero_torque(cls) -> Self:
        """Leave the joints limp."""
        return cls()

    def torque_at(self, q: ArrayLike, qd: ArrayLike) -> Array:
        """Return the law's torque [N·m] for joints at the angles q and the rates qd."""
        spring = np.subtract(self.q_des, q)
        damper = np.subtract(self.qd_des, qd)
        return self.kp * spring + self.kd * damper + self.tau_ff

    def write_to(self, command: LegCommand, signs: ArrayLike = 1.0) -> None:
        """Give it to a quadruped's boards. Each array is (4, 3), (12,), (3,) or a number.

        With `signs`, such as `robot.joint_signs`, its angles are those of another convention.
        """
        sign = _by_leg(np.asarray(signs, float))
        command.q_des = sign * _by_leg(self.q_des)
        command.qd_des = sign * _by_leg(self.qd_des)
        command.kp_joint = _by_leg(self.kp)
        command.kd_joint = _by_leg(self.kd)
        command.tau_ff = sign * _by_leg(self.tau_ff)


def _by_leg(values: Array) -> Array:
    return values.reshape(4, 3) if values.size == 12 else values
