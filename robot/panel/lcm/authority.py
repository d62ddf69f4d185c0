"""Authority: which panel drives, and which requests may enable the motors or end an e-stop."""

import contextlib
import math

from pydantic import TypeAdapter, ValidationError

from cheetah.files.errors import InputError, match_name
from cheetah.records import Operator
from robot.panel.lcm.access import RobotAccess
from robot.panel.lcm.transport import Clock
from robot.panel.protocol import Drive
from robot.parameters.sets import PASSIVE
from robot.process.messages import Message

ABSENCE = 0.5  # [s] without a heartbeat, after which a panel is gone. The watchdog is quicker
_WHOLE_NUMBER = TypeAdapter(int)


class Authority:
    """One panel drives, and any can stop. The driver never changes while the motors are on."""

    def __init__(self, robot: RobotAccess, clock: Clock) -> None:
        self.driver = ""  # the panel whose sticks and heartbeat count
        self.stopped = False  # by a panel's e-stop
        self._robot = robot
        self._clock = clock
        self._input = Operator()
        self._beats: dict[str, float] = {}  # [s] of each present panel's last heartbeat
        self._damping = False
        self._stopped_at = -math.inf  # [s] of the last e-stop or fault
        self._switched_off: dict[str, float] = {}  # [s] by each of the last two panels to do so

    def refresh(self) -> None:
        """Notice faults, and panels that have gone."""
        now = self._clock()
        motors = self._robot.status["motors"]
        if motors == "damping" and not self._damping:
            self._stopped_at = now
        self._damping = motors == "damping"
        self._beats = {panel: at for panel, at in self._beats.items() if now - at < ABSENCE}
        if self.driver not in self._beats and not self._under_way():
            self.driver = ""

    def drive(self, panel: str, wanted: Drive) -> None:
        """Take a fresh heartbeat. Only the driver's keeps the motors on."""
        self._beats[panel] = self._clock()
        self.driver = self.driver or panel
        if panel == self.driver:
            wanted.write(self._input)
            self._send(self.stopped)

    def estop(self) -> None:
        """Press the e-stop. It stays down until control_mode is set to 0."""
        self.stopped, self._stopped_at = True, self._clock()
        self._input.clear()
        self._send(True)

    def set(self, panel: str, values: Message, asked: float) -> None:
        """Apply an edit by a panel that had heard the robot up to the time `asked`, or raise."""
        modes = [value for name, value in values.items() if match_name(name, ["control_mode"])]
        if not modes:
            self._robot.set(values)
        elif _is_passive(modes[0]):
            self._switch_off(panel, values, asked)
        else:
            self._enable(panel, values, asked)

    def _switch_off(self, panel: str, values: Message, asked: float) -> None:
        if self.stopped or self._robot.status["motors"] == "damping":
            _require_later(asked, self._stopped_at)
        if self.stopped:
            self._send(False)  # first, or the next tick would latch it again
        try:
            self._robot.set(values)
            self.stopped = False
        finally:
            if self.stopped:
                self._send(True)
        others = [pair for pair in self._switched_off.items() if pair[0] != panel]
        self._switched_off = dict([*others[-1:], (panel, self._clock())])

    def _enable(self, panel: str, values: Message, asked: float) -> None:
        # A panel's own requests are in order, so its own switching off cannot have overtaken this.
        others = [at for each, at in self._switched_off.items() if each != panel]
        _require_later(asked, max([self._stopped_at, *others]))
        if self.stopped:
            raise InputError("the e-stop is down. Release it first, or set control_mode to 0")
        if panel in self._beats and panel != self.driver:
            if self._under_way():
                raise InputError("another panel is driving. This one can tune and stop the robot")
            self.driver = panel
            self._input.clear()
            self._send(False)
        if self.driver not in self._beats:
            raise InputError(
                "the motors run only while a panel that can stop them is attached. "
                "Open one with: cheetah-sim attach"
            )
        self._robot.set(values)

    def _under_way(self) -> bool:
        status = self._robot.status
        return status["motors"] == "on" and status["in_charge"] != "radio"

    def _send(self, estop: bool) -> None:
        self._input.estop = estop
        self._robot.drive(self._input)


def _require_later(asked: float, stop: float) -> None:
    if asked <= stop:
        raise InputError("the robot was stopped after this was asked for. Ask again")


def _is_passive(mode: object) -> bool:
    with contextlib.suppress(ValidationError):
        return _WHOLE_NUMBER.validate_python(mode) == PASSIVE
    return False
