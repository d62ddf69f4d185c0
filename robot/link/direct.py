"""A controller in the simulator's own process."""

from cheetah.records import Operator, Sensors
from robot.core.events import Event
from robot.core.runner import RobotRunner
from robot.link.base import Link
from robot.link.endpoint import Endpoint
from robot.process.messages import Message


class DirectLink(Link):
    """Calls a RobotRunner."""

    def __init__(self, runner: RobotRunner) -> None:
        self.runner = runner
        self._endpoint = Endpoint(runner)
        self.sensors = Sensors()
        self.operator = Operator()
        self.commands = runner.commands
        self.report = runner.report

    def tick(self) -> list[Event]:
        self.runner.step(self.sensors, self.operator)
        return self.runner.outbox.take()

    def deliver(self, channel: str, data: bytes) -> None:
        self.runner.deliver(channel, data)

    def _exchange(self, request: Message) -> Message:
        return self._endpoint.handle(request)
