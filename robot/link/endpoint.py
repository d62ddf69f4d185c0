"""The controller's side of every link: it answers requests about a RobotRunner."""

import base64
from typing import Any

from cheetah.files.errors import InputError
from robot.core.runner import RobotRunner
from robot.process.messages import Message


class Endpoint:
    """Each public method but `handle` is a request, with JSON for arguments and answer."""

    def __init__(self, runner: RobotRunner) -> None:
        self.runner = runner

    def handle(self, request: Message) -> Message:
        """Answer {"op": a method's name, "arguments": its arguments}."""
        try:
            return getattr(self, request["op"])(**request["arguments"]) or {}
        except InputError as error:
            return {"refused": str(error)}

    def describe(self) -> Message:
        """Say who the controller is, with the schemas and values of its parameters."""
        controller = self.runner.controller
        robot = self.runner.robot
        return {
            "controller": type(controller).__name__,
            "robot": robot.name,
            "modes": [list(pair) for pair in controller.modes.items()],
            "parameters": self.runner.parameters.describe(),
        }

    def simulate(self) -> None:
        """Take the defaults that differ in a simulator."""
        self.runner.parameters.use_simulation_defaults()

    def set(self, values: Message) -> Message:
        """Apply an edit, and answer with all the values in force."""
        self.runner.set_parameters(values)
        return {"values": self.runner.parameters.values()}

    def check(self, edits: list[Any]) -> None:
        """Refuse now what a series of (label, values) would have refused during the run."""
        self.runner.parameters.freeze()
        self.runner.parameters.check(edits)

    def start(self) -> Message:
        """Get ready for the first tick."""
        self.runner.start()
        return {"dt": self.runner.dt}

    def publish(self, url: str) -> None:
        """Send the controller's channels on LCM from now on."""
        from robot.telemetry.controller_channels import ControllerTelemetry

        self.runner.observers.append(ControllerTelemetry(self.runner, url))

    def log(self, ring: str, epoch: int) -> None:
        """Put every tick into a Recorder's ring from now on."""
        from robot.log.write.tick_writer import TickWriter
        from robot.process.ring import ByteRing

        self.runner.observers.append(TickWriter(self.runner, ByteRing.named(ring), epoch))

    def deliver(self, channel: str, data: str) -> None:
        """Pass on a message, which is in Base64."""
        self.runner.deliver(channel, base64.b64decode(data))

    def restart(self) -> None:
        """Put a new controller of the same class and parameters in this one's place."""
        old = self.runner
        new = RobotRunner(type(self.runner.controller), self.runner.robot)
        new.parameters.robot.current = old.parameters.robot.current
        new.parameters.user.current = old.parameters.user.current
        self.runner = new

    def watch_drawing(self) -> None:
        """Make the next tick give its drawing as an event."""
        self.runner.outbox.drawing.watched = True

    def ping(self) -> None:
        """Show that the controller is alive."""

    def inject_exception(self) -> None:
        """Make the next tick raise."""
        self.runner.inject_exception()
