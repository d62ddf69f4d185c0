"""Everything that can be set about walking."""

from typing import Self

import pydantic

from cheetah.estimation.friction import FrictionParameters
from cheetah.estimation.ground import GroundParameters
from cheetah.estimation.mass import MassParameters
from cheetah.files.errors import InputError
from cheetah.gait.footholds import FootholdParameters
from cheetah.gait.reflexes import ReflexParameters
from cheetah.gait.selector import GaitParameters
from cheetah.gait.stance import StanceParameters
from cheetah.gait.swing import SwingParameters
from cheetah.locomotion.force_planner import MpcParameters
from cheetah.locomotion.leg_commands import LegParameters
from cheetah.locomotion.targets import TargetParameters
from cheetah.wbc.controller import WbcParameters


class LocomotionParameters(
    WbcParameters,
    TargetParameters,
    LegParameters,
    MpcParameters,
    FrictionParameters,
    MassParameters,
    GroundParameters,
    ReflexParameters,
    FootholdParameters,
    StanceParameters,
    SwingParameters,
    GaitParameters,
):
    """The parameters of Locomotion. A controller that walks inherits them."""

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
