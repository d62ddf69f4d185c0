"""Waypoints in a trajectory_msgs/JointTrajectory of ROS 1 or ROS 2, saved as YAML."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, located, match_name
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.jit import Array
from cheetah.waypoints.base import Waypoints

# The fields that hold one in a RobotTrajectory, a DisplayTrajectory, a plan and an action's goal.
_WRAPPERS = ("joint_trajectory", "trajectory", "planned_trajectory", "motion_plan_response", "goal")
_Numbers = list[Annotated[float, Field(ge=-1e9, le=1e9)]]
_Time = Annotated[float, Field(ge=-1e15, le=1e15)]


class _Duration(FileModel):
    sec: _Time = 0  # ROS 2
    nanosec: _Time = 0
    secs: _Time = 0  # ROS 1
    nsecs: _Time = 0


class _Point(FileModel):
    positions: _Numbers
    velocities: _Numbers | None = None
    accelerations: _Numbers | None = None
    effort: Any = None  # the model gives the torque
    time_from_start: _Duration

    @pydantic.field_validator("time_from_start", mode="before")
    @classmethod
    def _plain_seconds(cls, value: Any) -> Any:
        return {"sec": value} if isinstance(value, int | float | str) else value


class _JointTrajectory(FileModel):
    header: Any = None
    joint_names: list[str] = Field(max_length=100)
    points: list[_Point]


def read_joint_trajectory(path: Path) -> Waypoints:
    """Return the waypoints of a JointTrajectory, which may be inside a message of MoveIt's."""
    content = read_yaml(path)
    with located(path):
        message = validate(_JointTrajectory, _unwrapped(content))
        times = [point.time_from_start for point in message.points]
        return Waypoints(
            message.joint_names,
            np.array([t.sec + t.secs + 1e-9 * (t.nanosec + t.nsecs) for t in times]),
            _table(message, "positions"),
            *(
                _table(message, key) if any(getattr(p, key) for p in message.points) else None
                for key in ("velocities", "accelerations")
            ),
        )


def _unwrapped(content: Any) -> Any:
    while isinstance(content, dict) and not match_name("points", content):
        key = next((key for key in content if match_name(key, _WRAPPERS)), None)
        if key is None:
            raise InputError("is no JointTrajectory: expected the keys joint_names and points")
        content = content[key]
        if isinstance(content, list):
            if len(content) != 1:
                raise InputError(f"{key}: holds {len(content)} trajectories; expected one")
            (content,) = content
    points = content.get("points") if isinstance(content, dict) else None
    if isinstance(points, list) and "..." in points:
        raise InputError("points: the list is cut short. Use ros2 topic echo --full-length")
    return content


def _table(message: _JointTrajectory, key: str) -> Array:
    rows = [getattr(point, key) or [] for point in message.points]
    width = len(message.joint_names)
    for i, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"points[{i}].{key}: got {len(row)} numbers; expected {width}, one for each joint"
            )
    return np.reshape(rows, (len(rows), width))
