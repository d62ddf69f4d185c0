"""Start: where and how the robot is placed at time 0."""

from typing import Annotated, Literal

from pydantic import Field

from cheetah.files.schema import FileModel

_Place = Annotated[float, Field(ge=-1e4, le=1e4)]


class Start(FileModel):
    """How the robot is found."""

    pose: Literal["standing", "lying", "back", "side", "drop"] = "standing"
    yaw: float = Field(0.0, ge=-1e3, le=1e3)  # [rad]
    position: tuple[_Place, _Place] = (0.0, 0.0)  # [m]
