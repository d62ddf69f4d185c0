"""OriginalPanel: Cheetah-Software's panel, as our robot sees it.

Its messages carry no time. It sends each edit until five have been echoed, with a new number on
each and for ever if need be, and it cannot be told of a refusal. It cannot sign either, so unless
it is admitted, it can only stop the robot.
"""

import math
from collections.abc import Callable

from cheetah.files.errors import InputError, match_name, quoted
from robot.panel.lcm.access import RobotAccess
from robot.panel.lcm.authority import ABSENCE, Authority
from robot.panel.lcm.transport import Clock, Transport
from robot.panel.legacy import messages as original
from robot.panel.legacy.messages import Exchange
from robot.parameters.legacy_keys import DEAD, REPLACED
from robot.parameters.sets import PASSIVE
from robot.process.messages import LinkError

NAME = "original"  # as a panel
_REPEAT = 0.5  # [s] within which the same edit is a repeat. Retries come every 0.2 s
_SETTLING = 0.3  # [s] after its gamepad appears, in which a mode is from a file or was held up
_NOT_ADMITTED = (
    "Cheetah-Software's panel is heard. It cannot sign, so it can only stop the robot. "
    "To obey it, and anyone else on this network, start again with --allow-unsigned panel"
)
_IDLE_KEYS = {*DEAD.split(), *" ".join(REPLACED.values()).split()}  # it sends all at each start


class OriginalPanel:
    """Echoes every edit, and applies those that this robot accepts."""

    def __init__(
        self,
        robot: RobotAccess,
        authority: Authority,
        bus: Transport,
        clock: Clock,
        say: Callable[[str], None],
        admitted: bool,
    ) -> None:
        self._admitted = admitted
        self._told = False  # that it is not admitted
        self._robot = robot
        self._authority = authority
        self._bus = bus
        self._clock = clock
        self._say = say
        self._appeared = self._heard = -math.inf  # [s] its gamepad's first and last message
        self._highest = 0  # of its requests' numbers
        self._previous: Exchange | None = None
        self._previous_at = -math.inf

    def take(self, heard: list[tuple[str, bytes]]) -> None:
        """Act on its gamepad, and on one request: it has one in flight, and tries again."""
        for channel, data in heard:
            if channel == original.GAMEPAD:
                self._take_gamepad(data)
        for channel, data in heard:
            request = original.decode_exchange(data) if channel == original.REQUESTS else None
            if request and request.request_kind in (original.SET_ROBOT, original.SET_USER):
                (self._take_request if self._admitted else self._refuse)(request)
                self._bus.send(original.RESPONSES, data)
                return

    def _take_gamepad(self, data: bytes) -> None:
        if wanted := original.decode_gamepad(data):
            now = self._clock()
            if now - self._heard > ABSENCE:
                # It may have started again:
                self._appeared = now
                self._highest = 0
            self._heard = now
            if "back" in wanted.buttons:
                self._authority.estop()
            if self._admitted:
                self._authority.drive(NAME, wanted)
            else:
                self._explain()

    def _refuse(self, request: Exchange) -> None:
        """Take Passive for an e-stop: as a mode it would also release one."""
        passive = match_name(request.name, ["control_mode"]) and request.value == PASSIVE
        if passive and self._robot.status["motors"] == "on":
            self._authority.estop()
        self._explain()

    def _explain(self) -> None:
        if not self._told:
            self._told = True
            self._say(_NOT_ADMITTED)

    def _take_request(self, request: Exchange) -> None:
        now = self._clock()
        before = self._previous
        alike = before is not None and str(before[1:]) == str(request[1:])  # also for a NaN
        repeated = alike and now - self._previous_at < _REPEAT
        retried = before is not None and alike and request.number > before.number + 1
        overtaken = request.number <= self._highest
        self._previous = request
        self._previous_at = now
        self._highest = max(self._highest, request.number)
        sets = self._robot.controller["parameters"].values()
        name = match_name(request.name, [name for each in sets for name in each["values"]])
        if repeated or (name is None and request.name in _IDLE_KEYS):
            return
        try:
            if name is None:
                raise InputError("there is no such parameter")
            if name == "control_mode":
                self._check_mode(request, retried or overtaken)
            self._authority.set(NAME, {name: request.value}, now)
        except (InputError, LinkError) as error:
            self._say(f"Refused {quoted(request.name)} from Cheetah-Software's panel: {error}")

    def _check_mode(self, request: Exchange, late: bool) -> None:
        """Let anything stop the robot, and only what is surely fresh start or release it."""
        motors = self._robot.status["motors"]
        stopped = self._authority.stopped
        if request.value == PASSIVE and motors != "damping" and not stopped:
            return
        now = self._clock()
        if late or now - self._heard > ABSENCE or now - self._appeared < _SETTLING:
            raise InputError("it may be an old request. Ask again")
