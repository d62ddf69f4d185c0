"""Gaits as data, and the file that holds them."""

import functools
import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from cheetah.files.errors import located
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import config_folder, find_file
from cheetah.model.robot import Robot

_Phase = Annotated[float, Field(ge=0, le=1)]


class Gait(FileModel):
    """When each foot is on the ground. Legs are FR, FL, HR, HL."""

    period: float = Field(ge=0.1, le=10)  # [s]
    duty: float = Field(ge=0.1, le=1)  # the part of the period that a foot is in stance
    touchdown: tuple[_Phase, _Phase, _Phase, _Phase]  # when each lands, as a part of the period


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
            gaits[name] = gait.model_copy(update={"period": gait.period * scale})
    return gaits


@functools.cache
def _standard_gaits() -> _GaitFile:
    return _read(config_folder() / "gaits" / "standard.yaml")


def _read(path: Path) -> _GaitFile:
    content = read_yaml(path)
    with located(path):
        return validate(_GaitFile, content)
