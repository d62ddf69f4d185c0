"""RobotConnection: a Connection over LCM."""

import json

from PyQt5.QtCore import Qt, QTimer

from robot.panel.lcm.link import PanelLink
from sim.gui.connection import Connection

_POLL = 10  # [ms]


class RobotConnection(Connection):
    """It runs in the window's own thread, so a window that hangs cannot keep the motors on."""

    has_truth = False

    def __init__(self, link: PanelLink) -> None:
        super().__init__()
        self._link, self._timer = link, QTimer(self)
        self._timer.setTimerType(Qt.PreciseTimer)
        self._timer.timeout.connect(self.poll)
        self._timer.start(_POLL)

    def poll(self) -> None:
        """Hear, and be heard."""
        for message in self._link.poll():
            self.receive(message)

    def _send(self, line: bytes) -> None:
        asked = json.loads(line)
        self._link.ask(asked["id"], asked["op"], asked["arguments"])
