"""SimulationBridge: runs a controller against a simulator in another process."""

import contextlib
import itertools
import os
import socket
import sys
import time
from pathlib import Path

from cheetah.files.errors import InputError
from robot.core.events import has_failure, print_events
from robot.core.runner import RobotRunner
from robot.link.channel import Channel
from robot.link.endpoint import Endpoint
from robot.log.write.recorder import Recorder
from robot.process.gc import collect_if_due, collector_paused
from robot.process.local_socket import connect, simulator_name
from robot.process.messages import LinkError


class SimulationBridge:
    """Runs a controller against a simulator in another process, one tick whenever that asks.

    Args:
        runner: The controller's RobotRunner.
        parent: The process ID of a simulator that started this program, and prints for it.
        log: A file to record every tick in.
    """

    def __init__(
        self, runner: RobotRunner, parent: int | None = None, log: Path | None = None
    ) -> None:
        self.runner = runner
        self._parent = parent
        self._quiet = parent is not None
        self.controller_failed = False  # it raised an exception of its own
        self._recorder = Recorder.to_file(log) if log else None

    def run(self) -> None:
        """Serve to the end. Raise LinkError if the simulator dies, InputError if it refuses."""
        channel = Channel(self._find_simulator(), is_simulator=False)
        self._say("Attached to the simulator.")
        try:
            with contextlib.ExitStack() as running:
                self._serve(channel, running)
        finally:
            channel.close()
            if self._recorder:
                self._recorder.close()
        self._say("The simulator has finished.")

    def _find_simulator(self) -> socket.socket:
        name = simulator_name()
        for attempt in itertools.count():
            if self._parent not in (None, os.getppid()):  # an orphan must not join the next run
                break
            if connection := connect(name, "controller"):
                return connection
            if attempt == 0:
                self._say(f"Waiting for the simulator {name!r}. Start it with: cheetah-sim")
            time.sleep(0.05)
        raise LinkError("the simulator is gone")

    def _serve(self, channel: Channel, running: contextlib.ExitStack) -> None:
        endpoint = Endpoint(self.runner)
        recorder = self._recorder
        while True:
            request = channel.wait()
            if request is None:
                self._tick(endpoint.runner, channel)
                if recorder:
                    recorder.count_tick()
                collect_if_due()
            elif request["op"] != "quit":
                channel.send(endpoint.handle(request))
                if request["op"] == "start":
                    if recorder:
                        recorder.follow(endpoint.log)
                    running.enter_context(collector_paused())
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
