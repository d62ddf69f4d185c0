"""Gaits as data, and the file that holds them."""

import functools
import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, folded, located, match_name
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import config_folder, find_file
from cheetah.model.robot import Robot

AUTO = "auto"  # not a gait: the selector picks one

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
    stand_height: float | None = Field(None, ge=0.02, le=5)  # [m] if given, periods scale from it
    gaits: dict[str, Gait] = Field(max_length=1000)

    @pydantic.field_validator("gaits")
    @classmethod
    def _check_names(cls, gaits: dict[str, Gait]) -> dict[str, Gait]:
        spellings: dict[str, str] = {}
        for name in gaits:
            if (first := spellings.setdefault(folded(name), name)) != name:
                raise InputError(f"{first!r} is given twice, once as {name!r}. Keep one")
        if match_name(AUTO, gaits):
            raise InputError(f"{AUTO} names the automatic choice; give this gait another name")
        if (stand := match_name("stand", gaits)) and not gaits[stand].stands:
            raise InputError(f"{stand} is how the robot stops, so its duty must be 1")
        return gaits


def load_gaits(robot: Robot, extra: Path | None = None) -> dict[str, Gait]:
    """Return the standard gaits by name, and over them those of the file `extra`."""
    files = [_standard_gaits(), *([_read(find_file("gait", extra))] if extra else [])]
    gaits: dict[str, Gait] = {}
    for file in files:
        scale = math.sqrt(robot.stand_height / (file.stand_height or robot.stand_height))
        for name, gait in file.gaits.items():
            gaits[match_name(name, _standard_gaits().gaits) or name] = gait.scaled(scale)
    return gaits


@functools.cache
def _standard_gaits() -> _GaitFile:
    return _read(config_folder() / "gaits" / "standard.yaml")


def _read(path: Path) -> _GaitFile:
    content = read_yaml(path)
    with located(path):
        return validate(_GaitFile, content)
