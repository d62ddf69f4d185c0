"""Running a controller: RobotController, RobotRunner and the bridges to a simulator or a robot."""

from typing import TYPE_CHECKING

from cheetah.lazy import loader

if TYPE_CHECKING:
    from robot.cli.controller import main
    from robot.core.controller import RobotController
    from robot.core.runner import RobotRunner
    from robot.hardware.bridge import HardwareBridge
    from robot.link.bridge import SimulationBridge
    from robot.panel.client import RobotClient
    from robot.process.messages import LinkError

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
        "LinkError": "process.messages",
        "RobotClient": "panel.client",
        "RobotController": "core.controller",
        "RobotRunner": "core.runner",
        "SimulationBridge": "link.bridge",
        "main": "cli.controller",
    },
)
