"""What a simulator sees of a controller."""

import base64
from typing import Any

from cheetah.files.errors import InputError
from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.core.events import Event
from robot.process.messages import Message


class Link:
    """Write `sensors` and `operator`, call `tick`, then read `commands` and `report`."""

    sensors: Sensors
    operator: Operator
    commands: LegCommands
    report: Report
    emulated_faults: frozenset[str] = (
        frozenset()
    )  # the faults that it suffers itself, in its devices

    def tick(self) -> list[Event]:
        """Run the controller once, and return the events of its Outbox."""
        raise NotImplementedError

    def request(self, op: str, **arguments: Any) -> Message:
        """Call an Endpoint's method between ticks. A refusal raises InputError."""
        answer = self._exchange({"op": op, "arguments": arguments})
        if "refused" in answer:
            raise InputError(answer["refused"])
        return answer

    def deliver(self, channel: str, data: bytes) -> None:
        """Give the controller a message between ticks."""
        self.request("deliver", channel=channel, data=base64.b64encode(data).decode())

    def close(self, refusal: str | None = None) -> None:
        """Let the controller go, with the reason if it was turned away."""

    def _exchange(self, request: Message) -> Message:
        raise NotImplementedError
