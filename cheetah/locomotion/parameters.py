"""Everything that can be set about walking."""

from pathlib import Path
from typing import Self

import pydantic

from cheetah.control.desired_state import CommandParameters
from cheetah.files.errors import InputError, choose
from cheetah.gait.footholds import FootholdParameters
from cheetah.gait.gaits import load_gaits
from cheetah.gait.swing import SwingParameters
from cheetah.locomotion.forces import MpcParameters
from cheetah.parameters import parameter
from cheetah.wbc.controller import WbcParameters


class LocomotionParameters(
    WbcParameters, MpcParameters, FootholdParameters, SwingParameters, CommandParameters
):
    """The parameters of Locomotion. A controller that walks inherits them."""

    gait_file: Path | None = parameter(None, "A file of further gaits")
    gait: str = parameter("trot", "The gait's name")
    gait_period: float | None = parameter(
        None, "Time of one cycle; null for the gait's own", "s", ge=0.1, le=5
    )

    @pydantic.field_validator("gait_file")
    @classmethod
    def _check_gait_file(cls, path: Path | None, info: pydantic.ValidationInfo) -> Path | None:
        if info.context:
            load_gaits(info.context, path)
        return path

    @pydantic.field_validator("gait")
    @classmethod
    def _check_gait(cls, name: str, info: pydantic.ValidationInfo) -> str:
        if not info.context or "gait_file" not in info.data:
            return name
        return choose("gait", name, load_gaits(info.context, info.data["gait_file"]))

    @pydantic.model_validator(mode="after")
    def _check_reach(self, info: pydantic.ValidationInfo) -> Self:
        if robot := info.context:
            low, high = robot.height_range
            if not low <= self.body_height <= high:
                raise InputError(
                    f"body_height: got {self.body_height}; expected a number from {low} to {high} "
                    f"(m), which {robot.name} can reach"
                )
        return self
