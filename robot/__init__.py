"""Running a controller: RobotController, RobotRunner and the bridges to a simulator or a robot."""

from typing import TYPE_CHECKING

from cheetah.lazy import loader

if TYPE_CHECKING:
    from robot.cli import main
    from robot.controller import RobotController
    from robot.hardware.bridge import HardwareBridge
    from robot.link.address import LinkError
    from robot.remote.client import RobotClient
    from robot.runner import RobotRunner
    from robot.simulation_bridge import SimulationBridge

__all__ = [
    "HardwareBridge",
    "LinkError",
    "RobotClient",
    "RobotController",
    "RobotRunner",
    "SimulationBridge",
    "main",
]

__getattr__ = loader(
    __name__,
    {
        "HardwareBridge": "hardware.bridge",
        "LinkError": "link.address",
        "RobotClient": "remote.client",
        "RobotController": "controller",
        "RobotRunner": "runner",
        "SimulationBridge": "simulation_bridge",
        "main": "cli",
    },
)
