"""The header of a run: all that is needed to read its ticks, and to run them again."""

import contextlib
import functools
import hashlib
import importlib.metadata
import platform
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from pydantic import Field

from cheetah.model.description import Description
from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.core.loading import GROUP
from robot.core.runner import RobotRunner

FORMAT = 1
RECORDS = {"sensors": Sensors, "operator": Operator, "command": LegCommands, "report": Report}
_LIBRARIES = ("cheetah-control", "numba", "numpy")
_Size = Annotated[int, Field(ge=0, le=2**16)]


class Layout(pydantic.BaseModel):
    """A record, as `numpy.dtype` takes it."""

    names: list[str]
    formats: list[Annotated[str, Field(pattern=r"^(\((\d{1,4}, ?)*\d{1,4},?\))?(<f8|<i8|\|b1)$")]]
    offsets: list[_Size]
    itemsize: _Size

    @classmethod
    def of(cls, dtype: np.dtype[np.void]) -> "Layout":
        """Describe a record's dtype."""
        fields = dict(dtype.fields or {})
        return cls(
            names=list(fields),
            formats=[f"{kind.shape or ''}{kind.base.str}" for kind, *_ in fields.values()],
            offsets=[offset for _, offset, *_ in fields.values()],
            itemsize=dtype.itemsize,
        )


class Controller(pydantic.BaseModel):
    """Who ran. Only `entry_point` is ever used to find its code."""

    name: str
    entry_point: str | None
    file: str
    modes: dict[int, str]


class Header(pydantic.BaseModel):
    """Keys that it does not know are ignored, so a later release may add some."""

    format: Literal[1]
    controller: Controller
    robot: Description
    code: dict[str, str]  # versions, the commit and the machine
    dt: float = Field(gt=0, le=1)  # [s]
    parameters: dict[str, Any]  # every value in force at the first tick
    defaults: dict[str, Any]  # the default of each parameter that nobody had set
    simulated: bool  # whether those are a simulator's defaults
    records: dict[str, Layout]  # in the order that a tick has them


def make_header(runner: RobotRunner) -> Header:
    """Describe a runner before its first tick."""
    kind = type(runner.controller)
    parameters = runner.parameters
    return Header(
        format=1,
        controller=Controller(
            name=kind.__name__,
            entry_point=_entry_point(kind),
            file=_source(kind),
            modes=dict(runner.controller.modes),
        ),
        robot=runner.robot.description,
        code=code_version(kind),
        dt=runner.dt,
        parameters=parameters.values(),
        defaults=parameters.untouched(),
        simulated=parameters.simulated,
        records={name: Layout.of(record.dtype) for name, record in RECORDS.items()},
    )


def code_version(controller: type) -> dict[str, str]:
    """Return what the bits of a command depend on, besides the inputs."""
    code = dict(_installation())
    with contextlib.suppress(OSError):  # a class that was typed at a prompt has no file
        source = Path(_source(controller)).read_bytes()
        code["controller's file"] = hashlib.sha256(source).hexdigest()[:12]
    return code


@functools.cache
def _installation() -> dict[str, str]:
    code = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    if ((root := Path(__file__).parents[2]) / ".git").exists():
        command = ["git", "-C", str(root), "describe", "--always", "--dirty"]
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            ran = subprocess.run(command, capture_output=True, text=True, check=True, timeout=5)
            code["commit"] = ran.stdout.strip()
    return code | {"python": platform.python_version(), "machine": platform.machine()}


def _source(controller: type) -> str:
    file = getattr(sys.modules.get(controller.__module__), "__file__", None)
    return str(Path(file).absolute()) if file else ""


def _entry_point(controller: type) -> str | None:
    for point in importlib.metadata.entry_points(group=GROUP):
        if getattr(sys.modules.get(point.module), point.attr or "", None) is controller:
            return point.name
    return None
