"""What the watchdog knows of the robot: its limits, as plain numbers."""

import dataclasses
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cheetah.jit import Array
from robot.rig import JOINTS

if TYPE_CHECKING:
    from cheetah.model.robot import Robot

_ACROSS = [3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8]  # the same joint on the other side


@dataclasses.dataclass(frozen=True)
class Envelope:
    """Arrays have an entry for each of JOINTS."""

    stand_height: float  # [m]
    torque_limit: Array  # [N·m]
    damping: Array  # [N·m·s/rad] in an e-stop
    q_min: Array  # [rad]
    q_max: Array  # [rad]
    stand_pose: Array  # [rad]
    mirror: Array  # ±1: how the joint on the other side turns to make the mirror image

    @classmethod
    def of(cls, robot: "Robot", estop_damping: float, torque_limit: float | None = None) -> Self:
        """Return a robot's, with every torque capped at `torque_limit` [N·m] if that is given."""
        limits, axes = robot.torque_limits.ravel(), robot.frames(robot.stand_pose).axis
        axes = np.reshape(axes, (12, 3))
        return cls(
            robot.stand_height,
            np.minimum(limits, torque_limit or np.inf),
            estop_damping * robot.working_torques.ravel(),
            robot.bodies.q_min.ravel(),
            robot.bodies.q_max.ravel(),
            robot.stand_pose.ravel(),
            np.sign(np.sum(axes * (-1, 1, -1) * axes[_ACROSS], axis=1)),
        )

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        """Return the one that `vars` gave."""
        return cls(**{k: np.array(v) if isinstance(v, list) else v for k, v in content.items()})  # type: ignore[arg-type]

    def capped(self, targets: Array, q: Array, qd: Array) -> Array:
        """Weaken targets (5, 12) in place, so that at `q` and `qd` no torque is past its limit."""
        q_des, qd_des, kp, kd, tau_ff = targets
        torque = np.abs(kp * (q_des - q) + kd * (qd_des - qd) + tau_ff)
        targets[2:] *= self.torque_limit / np.maximum(torque, self.torque_limit)
        return targets

    def odd_pose(self, q: Array, tolerance: float) -> str:
        """Say why a robot at rest would not have the angles `q`, or nothing.

        A wrong sign, zero or ID puts a joint beyond its range, or makes left and right differ.
        """
        beyond = np.maximum(self.q_min - q, q - self.q_max)
        if beyond[j := int(beyond.argmax())] > tolerance:
            span = f"{self.q_min[j]:.2f} to {self.q_max[j]:.2f}"
            return f"{JOINTS[j]} reads {q[j]:.2f} rad, outside its range of {span}"
        turned = q - self.stand_pose
        unlike = np.abs(turned - self.mirror * turned[_ACROSS])
        if unlike[j := int(unlike.argmax())] > tolerance:
            k = _ACROSS[j]
            return (
                f"{JOINTS[j]} reads {q[j]:.2f} rad and {JOINTS[k]} {q[k]:.2f}, "
                f"which is {unlike[j]:.2f} from its mirror image"
            )
        return ""
