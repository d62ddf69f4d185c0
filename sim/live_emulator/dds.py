"""An emulated Go2 on real DDS."""

from robot.dds.participant import Participant
from sim.emulators.go2.board import COMMANDS, QUEUE, RESPONSES, SERVICES, STATES, Go2Board
from sim.live_emulator.ports import Line, PortServer

_ADAPTER = "lo"  # on any other, a real robot could hear the built-in controller's commands
_SERVING = 5  # ticks between looks at the services


class DdsLine(Line):
    """DDS has no file to wait on, so the world's tick polls it."""

    def __init__(self, board: PortServer, go2: Go2Board, domain: int) -> None:
        self.port = _ADAPTER
        self.options = {}
        self._go2 = go2
        self._ticks = 0
        self._writes = {STATES: 1, COMMANDS: 1} | dict.fromkeys(RESPONSES.values(), QUEUE)
        reads = {COMMANDS: 1} | dict.fromkeys(SERVICES, QUEUE)
        self._topics = Participant(_ADAPTER, domain, reads, self._writes)
        self._has_listener = False
        board.callback(self._topics.close)

    def flush(self) -> None:
        """Publish what the robot has to say."""
        for topic in self._writes:
            for payload in self._go2.take(topic):
                if self.plugged:
                    self._topics.write(topic, payload)

    def poll(self) -> None:
        """Give the robot what hosts have written. One that only listens counts as heard, too."""
        self._ticks += 1
        topics = [COMMANDS]
        if self._ticks % _SERVING == 0:
            topics += SERVICES
            self._has_listener = self._topics.has_reader(STATES)
        self._go2.received += self._has_listener and not self._go2.commands
        for topic in topics:
            for payload in self._topics.take(topic):
                if self.plugged:
                    self._go2.write(topic, payload)
