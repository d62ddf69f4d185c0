"""PanelClient: what a script can ask of a simulator and of a robot alike."""

from abc import ABC, abstractmethod
from typing import Any, Self, Unpack

from cheetah.files.errors import choose
from cheetah.files.schema import validate
from robot.panel.protocol import Arguments, Drive, Op
from robot.process.messages import Message


class PanelClient(ABC):
    """A refusal raises InputError with the reason, and a lost link raises LinkError."""

    def __init__(self) -> None:
        self.topics: Message = {}  # the latest data of each

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def request(self, op: Op, /, **arguments: Unpack[Arguments]) -> Any:
        """Send any request of the protocol, and return its result."""

    @abstractmethod
    def refresh(self) -> None:
        """Bring `topics` up to date."""

    @abstractmethod
    def close(self) -> None:
        """Disconnect. If this client was driving, a simulated robot stops and a real one damps."""

    def set(self, **values: Any) -> Message:
        """Change parameters, all or none, and return their values in force."""
        return self.request("set", values=values)

    def get(self, name: str) -> Any:
        """Return a parameter's value in force."""
        self.refresh()
        return self.topics["values"][choose("parameter", name, self.topics["values"])]

    def drive(self, vx: float = 0.0, vy: float = 0.0, yaw_rate: float = 0.0) -> None:
        """Command a velocity, in the frame of the robot's heading.

        Args:
            vx: Forward [m/s].
            vy: To the left [m/s].
            yaw_rate: Anticlockwise, seen from above [rad/s].
        """
        self.request("drive", velocity=validate(Drive, {"velocity": (vx, vy, yaw_rate)}).velocity)

    def estop(self) -> None:
        """Press the e-stop. Setting control_mode to 0 releases it."""
        self.request("estop")
