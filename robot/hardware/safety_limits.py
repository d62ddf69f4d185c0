"""What the watchdog knows of the robot: its limits, as plain numbers."""

import dataclasses
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cheetah.jit import Array
from cheetah.model.multibody import Multibody
from robot.rig.format import JOINTS

if TYPE_CHECKING:
    from cheetah.model.robot import Robot

_ACROSS = [3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8]  # the same joint on the other side


@dataclasses.dataclass(frozen=True)
class SafetyLimits:
    """Arrays have an entry for each of JOINTS."""

    bodies: Multibody
    stand_height: float  # [m]
    torque_limit: float | None  # [N·m] the user's, for every joint
    damping: Array  # [N·m·s/rad] in an e-stop
    top_speed: Array  # [rad/s]
    inertia: Array  # [kg·m²] that a joint's motor feels when all else is free to move
    stand_pose: Array  # [rad]
    mirror: Array  # ±1: how the joint on the other side turns to make the mirror image
    rest_pose: Array  # [rad]
    servo_kp: Array  # [N·m/rad] which carries the robot
    servo_kd: Array  # [N·m·s/rad]

    @classmethod
    def of(cls, robot: "Robot", estop_damping: float, torque_limit: float | None = None) -> Self:
        """Return a robot's, with every torque capped at `torque_limit` [N·m] if that is given."""
        # The watchdog loads neither of these:
        from cheetah.control.leg_controller import MAX_SPEED, servo_gains
        from cheetah.dynamics.model import FloatingBaseModel, RobotState

        axes = np.reshape(robot.frames(robot.stand_pose).axis, (12, 3))
        model = FloatingBaseModel(robot)
        mobility = np.zeros(12)
        for pose in (robot.stand_pose, robot.rest_pose):
            model.set_state(RobotState(q=pose))
            mobility = np.maximum(mobility, np.diag(np.linalg.inv(model.mass_matrix()))[6:])
        return cls(
            robot.bodies,
            robot.stand_height,
            torque_limit,
            estop_damping * robot.working_torques.ravel(),
            np.minimum(robot.bodies.no_load_speed.ravel(), MAX_SPEED),
            1 / mobility,
            robot.stand_pose.ravel(),
            np.sign(np.sum(axes * (-1, 1, -1) * axes[_ACROSS], axis=1)),
            robot.rest_pose.ravel(),
            *(gains.ravel() for gains in servo_gains(robot)),
        )

    def to_json(self) -> dict[str, Any]:
        """Return it as it goes to the watchdog's process."""
        return vars(self) | {"bodies": self.bodies.raw.hex()}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        """Return the one that `to_json` gave."""
        fields: Any = {k: np.array(v) if isinstance(v, list) else v for k, v in content.items()}
        return cls(**fields | {"bodies": Multibody(bytearray.fromhex(content["bodies"]))})

    def odd_pose(self, q: Array, tolerance: float) -> str:
        """Say why a robot at rest would not have the angles `q`, or nothing.

        A wrong sign, zero or ID puts a joint beyond its range, or makes left and right differ.
        """
        q_min = self.bodies.q_min.ravel()
        q_max = self.bodies.q_max.ravel()
        beyond = np.maximum(q_min - q, q - q_max)
        if beyond[j := int(beyond.argmax())] > tolerance:
            span = f"{q_min[j]:.2f} to {q_max[j]:.2f}"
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
