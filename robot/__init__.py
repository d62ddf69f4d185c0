"""Running a controller: RobotController, RobotRunner and the bridges to a simulator or a robot.

Names load on first use, so that a command can print its help without loading the compiler.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robot.cli import main
    from robot.controller import RobotController
    from robot.hardware.bridge import HardwareBridge
    from robot.runner import RobotRunner
    from robot.simulation_bridge import SimulationBridge

__all__ = ["HardwareBridge", "RobotController", "RobotRunner", "SimulationBridge", "main"]

_MODULES = {
    "HardwareBridge": "hardware.bridge",
    "RobotController": "controller",
    "RobotRunner": "runner",
    "SimulationBridge": "simulation_bridge",
    "main": "cli",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'robot' has no attribute {name!r}")
    return getattr(importlib.import_module(f"robot.{_MODULES[name]}"), name)
