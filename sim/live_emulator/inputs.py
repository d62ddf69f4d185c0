"""What an emulated robot is made from."""

import os
from pathlib import Path
from typing import NamedTuple

from cheetah.files.errors import InputError, located
from cheetah.model.robot import load_robot
from robot.rig.format import Accessory, Rig, load_rig
from robot.rig.lookup import rig_for
from sim.scenario.format import SHIPPED_RIGS, Scenario, load_scenario
from sim.start import Start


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


def _drivers(rig: Rig) -> str:
    return ", ".join(f"{name} ({rig.buses[name].driver.lower()})" for name in sorted(rig.buses))


def _with_radio(rig: Rig) -> Rig:
    return rig.model_copy(update={"radio": rig.radio or Accessory(driver="sbus", port="")})
