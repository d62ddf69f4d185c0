"""MiniCheetahSpiController: holds single joints at chosen angles, to try a leg or its gains."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from cheetah.control.joints import RisingGain
from cheetah.parameters import parameter
from robot import RobotController

Angle = Annotated[float, Field(ge=-6.3, le=6.3)]
Stiffness = Annotated[float, Field(ge=0, le=500)]
Damping = Annotated[float, Field(ge=0, le=20)]


def per_joint(default: Any, description: str, unit: str = "", times: Any = None) -> Any:
    """Declare a parameter of 12 entries, at 3 × leg + joint."""
    return parameter(default, description, unit, times=times, min_length=12, max_length=12)


class MiniCheetahSpiController(RobotController):
    """Leads each enabled joint to its target. The others are limp. It suits any robot."""

    class Parameters(RobotController.Parameters):
        joint_enable: tuple[bool, ...] = per_joint((False,) * 12, "Whether each joint is driven")
        joint_target: tuple[Angle, ...] = per_joint(
            lambda robot: robot.rest_pose.ravel().tolist(), "Angle to hold", "rad"
        )
        joint_kp: tuple[Stiffness, ...] = per_joint(
            lambda robot: (0.5 * robot.working_torques).clip(max=500).round(1).ravel().tolist(),
            "Stiffness",
            "N·m/rad",
            times=(0, 6),
        )
        joint_kd: tuple[Damping, ...] = per_joint(
            lambda robot: (0.01 * robot.working_torques).clip(max=20).round(2).ravel().tolist(),
            "Damping",
            "N·m·s/rad",
            times=(0.5, 6),
        )
        joint_rate: float = parameter(
            1.0, "Top speed toward a target", "rad/s", gt=0, le=10, within=(0, 4)
        )

    def initialize(self) -> None:
        self.reference = np.zeros((4, 3))  # [rad] on its way to the targets
        self.driven = np.zeros((4, 3), bool)  # on the last tick
        self._kp = RisingGain(self.dt)

    def run(self) -> None:
        p = self.parameters
        command = self.legs.command
        bodies = self.robot.bodies
        enabled = np.reshape(p.joint_enable, (4, 3))
        target = np.reshape(p.joint_target, (4, 3)).clip(bodies.q_min, bodies.q_max)
        start = np.where(self.driven, self.reference, self.legs.data.q)
        step = p.joint_rate * self.dt
        command.q_des = self.reference = start + (target - start).clip(-step, step)
        command.kp_joint = enabled * np.reshape(self._kp.toward(p.joint_kp), (4, 3))
        command.kd_joint = enabled * np.reshape(p.joint_kd, (4, 3))
        self.driven = enabled & (command.kp_joint > 0)  # or else it starts anew from where it is

    def estop(self) -> None:
        self.driven[:] = False
