"""RobotAccess: all that a PanelServer sees of the robot that it serves."""

from typing import Any, Protocol

from cheetah.model.robot import Robot
from cheetah.records import LegCommands, Operator, Report, Sensors


class RobotAccess(Protocol):
    """The records are those of the latest tick."""

    @property
    def robot(self) -> Robot: ...
    @property
    def sensors(self) -> Sensors: ...
    @property
    def operator(self) -> Operator: ...
    @property
    def commands(self) -> LegCommands: ...
    @property
    def report(self) -> Report: ...

    @property
    def signal_names(self) -> list[str]:
        """The names that the controller has given to Report.signals."""

    @property
    def controller(self) -> dict[str, Any]:
        """What Endpoint.describe gives, with the values that are in force."""

    @property
    def status(self) -> dict[str, Any]:
        """`motors` (off, on or damping), `cause`, `in_charge`, `radio`, `dry_run` and `timing`."""

    def set(self, values: dict[str, Any]) -> None:
        """Change parameters, or raise InputError or LinkError. It may wait half a second."""

    @property
    def channels(self) -> list[str]:
        """The channels that the controller has subscribed to."""

    def deliver(self, channel: str, data: bytes) -> None:
        """Give the controller a message, or raise LinkError."""

    def drive(self, operator: Operator) -> None:
        """Take a panel's input. Each call is a heartbeat, so it must stand for a fresh message."""
