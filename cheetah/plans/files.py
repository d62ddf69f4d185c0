"""Plan files: ours in YAML, and Cheetah-Software's .dat."""

import functools
import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from cheetah.files.errors import InputError, located, match_name
from cheetah.files.reader import read_bytes, read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import config_folder, shipped_names
from cheetah.files.stamps import stamped
from cheetah.math import GRAVITY
from cheetah.model.robot import Robot
from cheetah.plans.plan import COLUMNS, MAX_ROWS, Motion, Plan

_DAT_COLUMNS = 22  # float32 values in a row
_DAT_STEP = 0.001  # [s] between rows
_Row = Annotated[list[float], Field(min_length=len(COLUMNS), max_length=len(COLUMNS))]


class _PlanFile(FileModel):
    format: Literal[1]
    motion: Literal["backflip", "jump"]
    robot: str = Field(min_length=1, max_length=64)
    mass: float = Field(gt=0)  # [kg]
    rows: list[_Row] = Field(min_length=2, max_length=MAX_ROWS)


def load_plan(path: Path, motion: Motion, robot: Robot) -> Plan:
    """Return the plan in a file, or raise InputError unless it is `motion` and suits `robot`."""
    stamp = stamped("plan", path)
    plan = _read(*stamp)
    with located(stamp[0]):
        plan.check(motion, robot)
    return plan


@functools.lru_cache(8)  # every edit of a parameter asks, between two ticks
def shipped_plan(motion: Motion, robot: Robot) -> Plan:
    """Return the shipped plan of `motion` for `robot`, or raise InputError."""
    name = match_name(f"{robot.name}-{motion}", shipped_names("plan"))
    if name is None:
        raise InputError(f"no {motion} plan is shipped for {robot.name}")
    return load_plan(config_folder() / "plans" / f"{name}.yaml", motion, robot)


def plan_text(plan: Plan) -> str:
    """Return a plan as the content of its YAML file."""
    name = (plan.robot or "").replace("'", "''")
    rows = (", ".join(f"{value:g}" for value in row) for row in plan.rows.round(4) + 0.0)
    return (
        "# Made by `cheetah-robot plan`. SI units; torques and loads are those of one leg.\n"
        f"format: 1\nmotion: {plan.motion}\nrobot: '{name}'\nmass: {plan.mass:.4g}\n"
        f"rows:  # {', '.join(COLUMNS)}\n" + "".join(f"  - [{row}]\n" for row in rows)
    )


@functools.lru_cache(maxsize=8)
def _read(path: Path, *version: int) -> Plan:
    """Parameters are checked anew at every edit, so a file is read once for each `version`."""
    if path.suffix.lower() == ".dat":
        with located(path):
            return _from_dat(read_bytes(path, 2**20))
    content = read_yaml(path)
    with located(path):
        file = validate(_PlanFile, content)
    return Plan(file.motion, file.robot, file.mass, np.array(file.rows))


def _from_dat(content: bytes) -> Plan:
    """A .dat file names neither its motion nor its robot, but its pitch and its forces tell."""
    count, rest = divmod(len(content), 4 * _DAT_COLUMNS)
    if rest or not 2 <= count <= MAX_ROWS:
        raise InputError(
            f"has {len(content)} bytes; expected 2 to {MAX_ROWS:,} rows of "
            f"{_DAT_COLUMNS} float32 values ({4 * _DAT_COLUMNS} bytes each)"
        )
    data = np.frombuffer(content, "<f4").reshape(count, _DAT_COLUMNS)
    largest = np.abs(data[np.isfinite(data)]).max(initial=0.0)
    if largest and not 1e-2 < largest < 1e6:
        raise InputError(
            f"its largest value reads as {largest:.3g}; expected little-endian float32 values "
            "in SI units, and not text or float64"
        )
    for row, column in np.argwhere(~np.isfinite(data))[:1]:
        raise InputError(f"row {row + 1}, column {column + 1} is not a finite number")
    data = data.astype(float)
    times = _DAT_STEP * np.arange(count)
    loads = -data[:, [19, 21]]
    loads[loads < 1e-4 * loads.max()] = 0.0  # its solver's zeros are not exact
    # ∫ f dt = m (g t + Δż), with the trunk's rise for that of the centre of mass.
    gain = GRAVITY * times[-1] + data[-1, 8] - data[0, 8]  # [m/s]
    mass = _DAT_STEP * loads.sum() / gain if gain > 0 else 0.0
    rows = np.column_stack([times, data[:, :7], data[:, 10:14], data[:, 14:18] / 2, loads / 2])
    return Plan("backflip" if data[-1, 2] < -math.pi else "jump", None, mass, rows)
