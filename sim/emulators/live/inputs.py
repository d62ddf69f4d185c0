"""What an emulated robot is made from, and where it may write."""

import os
from pathlib import Path
from typing import NamedTuple

from cheetah.files.errors import InputError, located
from cheetah.model.robot import load_robot
from robot.hardware.rigs import rig_for
from robot.rig import Device, Rig, load_rig
from sim.emulators.live.harness import TITLE
from sim.outputs import check_output
from sim.scenario import SHIPPED_RIGS, Scenario, Start, load_scenario


class Inputs(NamedTuple):
    """Both rigs have a radio, by which the emulator operates the robot."""

    scenario: Scenario
    rig: Rig  # what the controller is told
    wiring: Rig  # the truth


def read_inputs(rig_name: str | None, wiring_name: str | None, name: str | None) -> Inputs:
    """The rig is the one that is given, or the scenario's, or the one that the robot runs on."""
    scenario = load_scenario(name) if name else Scenario(start=Start(pose="lying"))
    named = rig_name or scenario.rig or SHIPPED_RIGS.get(scenario.link)
    rig = load_rig(named, Path() if rig_name else scenario.folder) if named else None
    if rig and "robot" not in scenario.model_fields_set:
        with located(f"{rig.path}: robot"):
            robot = load_robot(rig.robot, rig.folder)
    else:
        with located(f"{scenario.path}: robot"):
            robot = load_robot(scenario.robot, scenario.folder)
    rig = rig_for(robot, rig.path if rig else None)
    wiring = rig_for(robot, wiring_name) if wiring_name else rig
    if _drivers(wiring) != _drivers(rig):
        raise InputError(f"{wiring.path}: buses: got {_drivers(wiring)}; expected {_drivers(rig)}")
    scenario = scenario.model_copy(update={"robot": os.path.realpath(str(robot.path))})
    return Inputs(scenario, _with_radio(rig), _with_radio(wiring))


def check_outputs(inputs: Inputs, rig: Path, *others: Path | None) -> None:
    """Raise InputError if a file cannot be written, or if writing it would lose something."""
    paths = [rig, *filter(None, others)]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--write-rig, --trace and --json must be different files")
    for path in paths:
        if path.resolve() in (inputs.rig.path.resolve(), inputs.wiring.path.resolve()):
            raise InputError(f"{path}: this would overwrite an input. Choose another name")
        if path is not rig or not os.path.lexists(rig):
            check_output(path, inputs.scenario)
        elif not (rig.is_file() and _is_expendable(rig)):
            raise InputError(f"{rig}: this would overwrite a file of yours. Choose another name")


def _is_expendable(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(TITLE)) in (TITLE.encode(), b"")


def _drivers(rig: Rig) -> str:
    return ", ".join(f"{name} ({rig.buses[name].driver.lower()})" for name in sorted(rig.buses))


def _with_radio(rig: Rig) -> Rig:
    return rig.model_copy(update={"radio": rig.radio or Device(driver="sbus", port="")})
