"""SimulationBridge: runs a controller against a simulator in another process."""

import gc
import socket
import sys
import time

from cheetah.files.errors import InputError
from robot.console import has_failure, print_events
from robot.link.address import connect, simulator_name
from robot.link.channel import Channel
from robot.link.endpoint import Endpoint
from robot.runner import RobotRunner


class SimulationBridge:
    """Waits for a simulator, then ticks whenever it asks."""

    def __init__(self, runner: RobotRunner, quiet: bool = False) -> None:
        self.runner, self._quiet = runner, quiet
        self.controller_failed = False  # it raised an exception of its own

    def run(self) -> None:
        """Serve to the end. Raise LinkError if the simulator dies, InputError if it refuses."""
        channel = Channel(self._find_simulator(), is_simulator=False)
        self._say("Attached to the simulator.")
        try:
            self._serve(channel)
        finally:
            channel.close()
        self._say("The simulator has finished.")

    def _find_simulator(self) -> socket.socket:
        name = simulator_name()
        if not (connection := connect(name, "controller")):
            self._say(f"Waiting for the simulator {name!r}. Start it with: cheetah-sim")
        while connection is None:
            time.sleep(0.05)
            connection = connect(name, "controller")
        return connection

    def _serve(self, channel: Channel) -> None:
        endpoint = Endpoint(self.runner)
        while True:
            request = channel.wait()
            if request is None:
                self._tick(endpoint.runner, channel)
            elif request["op"] != "quit":
                channel.send(endpoint.handle(request))
                if request["op"] == "start":
                    gc.freeze()  # what start-up made is never scanned again
            elif request["refusal"]:
                raise InputError(request["refusal"])
            else:
                return

    def _tick(self, runner: RobotRunner, channel: Channel) -> None:
        channel.commands.assign(runner.step(channel.sensors, channel.operator))
        channel.report.assign(runner.report)
        if not runner.outbox.events:
            channel.signal()
            return
        events = runner.outbox.take()
        channel.send({"events": events})
        self.controller_failed |= has_failure(events)
        if not self._quiet:
            print_events(events, runner.controller.time)

    def _say(self, text: str) -> None:
        if not self._quiet:
            print(text, file=sys.stderr)
