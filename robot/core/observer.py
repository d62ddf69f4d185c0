"""Observer: what a log or telemetry is told by a RobotRunner."""

from collections.abc import Collection
from typing import Protocol

from cheetah.records import Operator, Sensors


class Observer(Protocol):
    """Subclass it, override what you need, and append an instance to `runner.observers`.

    The methods run inside the control loop, so they must not wait or write to a file.
    """

    def begin_tick(self, sensors: Sensors, operator: Operator) -> None:
        """Called with a tick's inputs, before the controller sees them."""
        return

    def end_tick(self) -> None:
        """Called when the runner's `commands`, `report` and events are ready."""
        return

    def parameters_set(self, names: Collection[str]) -> None:
        """Called after an edit, with the names that it gave."""
        return

    def message_delivered(self, channel: str, data: bytes) -> None:
        """Called before the controller gets a message."""
        return

    def exception_injected(self) -> None:
        """Called when the next tick has been told to raise."""
        return
