"""Running a controller: RobotController, RobotRunner and the bridges to a simulator or a robot."""

from typing import TYPE_CHECKING

from cheetah.lazy import loader

if TYPE_CHECKING:
    from robot.cli.controller import main
    from robot.core.controller import RobotController
    from robot.core.runner import RobotRunner
    from robot.hardware.bridge import HardwareBridge
    from robot.link.bridge import SimulationBridge
    from robot.log.read.arrays import LogArrays, read_log
    from robot.panel.client import RobotClient
    from robot.process.messages import LinkError

__all__ = [
    "HardwareBridge",
    "LinkError",
    "LogArrays",
    "RobotClient",
    "RobotController",
    "RobotRunner",
    "SimulationBridge",
    "main",
    "read_log",
]

__getattr__ = loader(
    __name__,
    {
        "HardwareBridge": "hardware.bridge",
        "LinkError": "process.messages",
        "LogArrays": "log.read.arrays",
        "RobotClient": "panel.client",
        "RobotController": "core.controller",
        "RobotRunner": "core.runner",
        "SimulationBridge": "link.bridge",
        "main": "cli.controller",
        "read_log": "log.read.arrays",
    },
)
