"""Gaits as data, and the file that holds them."""

import functools
import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, located
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import config_folder, find_file
from cheetah.model.robot import Robot

_Fraction = Annotated[float, Field(ge=0, le=1)]
_Period = Annotated[float, Field(ge=0.1, le=10)]


class Gait(FileModel):
    """When each foot is on the ground. Legs are FR, FL, HR, HL; one number serves all four."""

    period: tuple[_Period, _Period, _Period, _Period]  # [s]
    duty: tuple[_Fraction, _Fraction, _Fraction, _Fraction]  # in stance; 0 holds the foot up
    touchdown: tuple[_Fraction, _Fraction, _Fraction, _Fraction] = (0, 0, 0, 0)  # phase of landing

    @pydantic.field_validator("period", "duty", mode="before")
    @classmethod
    def _for_each_leg(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else (value,) * 4

    @pydantic.field_validator("duty")
    @classmethod
    def _check_support(cls, duty: tuple[float, ...]) -> tuple[float, ...]:
        if sum(duty) < 0.4:
            raise InputError(f"got {list(duty)}; expected the four to add up to at least 0.4")
        return duty

    @property
    def stands(self) -> bool:
        """Whether no foot ever lifts."""
        return min(self.duty) >= 1

    def scaled(self, factor: float) -> Self:
        """Return the gait with every period multiplied by `factor`."""
        return self.model_copy(update={"period": tuple(factor * each for each in self.period)})


class _GaitFile(FileModel):
    format: Literal[1] = 1
    stand_height: float | None = Field(None, gt=0)  # [m] if given, periods scale to the robot
    gaits: dict[str, Gait] = Field(max_length=1000)


def load_gaits(robot: Robot, extra: Path | None = None) -> dict[str, Gait]:
    """Return the standard gaits by name, and over them those of the file `extra`."""
    files = [_standard_gaits(), *([_read(find_file("gait", extra))] if extra else [])]
    gaits = {}
    for file in files:
        scale = math.sqrt(robot.stand_height / (file.stand_height or robot.stand_height))
        for name, gait in file.gaits.items():
            gaits[name] = gait.scaled(scale)
    return gaits


@functools.cache
def _standard_gaits() -> _GaitFile:
    return _read(config_folder() / "gaits" / "standard.yaml")


def _read(path: Path) -> _GaitFile:
    content = read_yaml(path)
    with located(path):
        return validate(_GaitFile, content)
