"""The request `trajectory`, which a simulator and a robot both pass on to their controller."""

from collections.abc import Collection
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from cheetah.files.errors import InputError
from cheetah.files.schema import FileModel
from cheetah.jit import Array
from cheetah.model.joint_names import joint_indices
from cheetah.model.robot import Robot
from cheetah.waypoints.base import Waypoints
from cheetah.waypoints.message import CHANNEL, packed

_Numbers: TypeAlias = list[Annotated[float, Field(ge=-1e9, le=1e9)]]


class SentTrajectory(FileModel):
    """The request's arguments. A table has a row for each time, with the URDF's signs."""

    joint_names: Annotated[list[str], Field(max_length=100)]
    times: _Numbers  # [s] from now
    positions: list[_Numbers]  # [rad]
    velocities: list[_Numbers] = Field(default_factory=list)  # [rad/s]
    accelerations: list[_Numbers] = Field(default_factory=list)  # [rad/s²]

    def message(self, robot: Robot, channels: Collection[str], running: bool) -> tuple[str, bytes]:
        """Return a channel and its message, or raise InputError. The controller checks the limits.

        `channels` are those that the controller has subscribed to.
        """
        if not running:
            raise InputError("the robot is stopped, or its motors are off")
        if CHANNEL not in channels:
            raise InputError("this controller takes no trajectories. Start trajectory-ctrl")
        joint_indices(robot, self.joint_names)
        waypoints = Waypoints(
            self.joint_names,
            np.array(self.times),
            self._table("positions"),
            self._table("velocities") if any(self.velocities) else None,
            self._table("accelerations") if any(self.accelerations) else None,
        )
        return CHANNEL, packed(waypoints)

    def _table(self, key: str) -> Array:
        rows = getattr(self, key)
        width = len(self.joint_names)
        if len(rows) != len(self.times):
            raise InputError(f"{key}: got {len(rows)} rows; expected one for each time")
        for i, row in enumerate(rows):
            if len(row) != width:
                raise InputError(
                    f"{key}[{i}]: got {len(row)} numbers; expected {width}, one for each joint"
                )
        return np.reshape(rows, (len(rows), width))
