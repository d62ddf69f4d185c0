"""Passing a Go2's motors from its built-in controller to us, and back.

Each procedure is a generator that yields once in every step, so that nothing ever waits.
"""

import json
import math
import secrets
from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

from robot.drivers.base import NEVER, DeviceError
from robot.drivers.ports import TopicPort
from robot.drivers.unitree.codec import Reply, decode_reply, encode_request
from robot.drivers.unitree.port import COMMANDS, REPLIES, REQUESTS, SPORT, SWITCHER

_Result = TypeVar("_Result")
Steps: TypeAlias = Generator[None, None, _Result]

_CHECK = 1001  # the calls of motion_switcher
_SELECT = 1002
_RELEASE = 1003
_LIE_DOWN = 1005  # of sport
_BUSY = 7002
_CONTROLLERS = ("mcf", "normal", "ai")  # built in, by the firmware's version
_RETRY = 0.5  # [s]
_PATIENCE = 5.0  # [s] for an answer, and for what it promises
_LYING_TIME = 10.0  # [s]
_LISTENING = 0.1  # [s] before we can know that nobody writes commands
_LOOK_PERIOD = 0.009  # [s] between looks for them
_QUIET = 0.5  # [s] after somebody's last command
_CHECK_PERIOD = 1.0  # [s] while we hold the motors
_RIVAL = "another program is writing motor commands. Stop it"


class RefusedError(DeviceError):
    """The motors cannot be passed on, or have been taken from us."""


class Handover:
    """Call `listen` in every step, and then advance one procedure, if any.

    Args:
        port: The robot's topics.
        is_down: Tells whether the robot lies still.
        say: Tells the operator.
    """

    def __init__(
        self, port: TopicPort, is_down: Callable[[], bool], say: Callable[[str], None]
    ) -> None:
        self.has_motors = False
        self.rival_time = NEVER  # [s] of the last command that was not ours
        self._port = port
        self._is_down = is_down
        self._say = say
        self._now = self._first = self._next_look = NEVER
        self._number = secrets.randbits(62)  # of the last request: all callers hear all replies

    def listen(self, now: float) -> None:
        """Reach `now` [s], and note whether anyone else has written a command."""
        self._now = now
        if self._first == NEVER:
            self._first = now
        if now >= self._next_look:
            self._next_look = now + _LOOK_PERIOD
            if self._port.take(COMMANDS):
                self.rival_time = now

    def hold(self, has_switcher: bool) -> Steps[None]:
        """Take the motors, and keep them until this is closed. Raise RefusedError otherwise."""
        if has_switcher and (yield from self._controller()):
            yield from self._lay_down()
            yield from self._release()
        yield from self._await_quiet()
        self.has_motors = True
        try:
            for _ in self._watch_switcher() if has_switcher else self._pause(math.inf):
                if not self._is_quiet():
                    raise RefusedError(_RIVAL)
                yield
        finally:
            self.has_motors = False

    def give_back(self) -> Steps[str]:
        """Start the built-in controller and return its name, or raise RefusedError."""
        if name := (yield from self._controller()):
            return name
        yield from self._await_quiet()
        for name in _CONTROLLERS:
            reply = yield from self._call(SWITCHER, _SELECT, json.dumps({"name": name}))
            if not reply.code:
                return (yield from self._await_controller(running=True))
        raise RefusedError(f"the robot refuses, with code {reply.code}. Switch it off and on")

    def _lay_down(self) -> Steps[None]:
        if not self._is_down():
            self._say("Asking the built-in controller to lay the robot down.")
            end = self._now + _LYING_TIME
            if code := (yield from self._call(SPORT, _LIE_DOWN)).code:
                raise RefusedError(f"the built-in controller refuses to lie down, with code {code}")
            while not self._is_down():
                if self._now > end:
                    raise RefusedError("the robot did not lie down. Lay it down with its remote")
                yield

    def _release(self) -> Steps[None]:
        self._say("Releasing the built-in controller.")
        if code := (yield from self._call(SWITCHER, _RELEASE)).code:
            raise RefusedError(f"the built-in controller refuses its release, with code {code}")
        yield from self._await_controller(running=False)

    def _await_controller(self, running: bool) -> Steps[str]:
        end = self._now + _PATIENCE
        while bool(name := (yield from self._controller())) != running:
            if self._now > end:
                verb = "start" if running else "stop"
                raise RefusedError(f"the built-in controller did not {verb}")
            yield from self._pause(_RETRY)
        return name

    def _await_quiet(self) -> Steps[None]:
        end = self._now + _PATIENCE
        while not self._is_quiet():
            if self._now > end:
                raise RefusedError(_RIVAL)
            yield

    def _is_quiet(self) -> bool:
        return self._now - self._first >= _LISTENING and self._now - self.rival_time > _QUIET

    def _watch_switcher(self) -> Steps[None]:
        """The phone's app can start the built-in controller again. Silence is no sign of that."""
        while True:
            yield from self._pause(_CHECK_PERIOD)
            reply = yield from self._try(SWITCHER, _CHECK, "{}")
            if reply and _name_in(reply):
                raise RefusedError("the built-in controller has been started again")

    def _controller(self) -> Steps[str]:
        """Return the name of the built-in controller that runs, or "" if it says that none does."""
        reply = yield from self._call(SWITCHER, _CHECK)
        if (name := _name_in(reply)) is None:
            raise RefusedError(f"the robot does not tell which controller runs: code {reply.code}")
        return name

    def _call(self, service: str, api: int, parameter: str = "{}") -> Steps[Reply]:
        if (reply := (yield from self._try(service, api, parameter))) is None:
            raise RefusedError(
                f"the robot's {service} service does not answer. Give it a minute after switching "
                "on. For a simulator that has no services, set `motion_switcher: false` in the rig"
            )
        return reply

    def _try(self, service: str, api: int, parameter: str) -> Steps[Reply | None]:
        """Ask again and again, until there is an answer other than "busy", or time is up."""
        asked = []
        end = self._now + _PATIENCE
        due = self._now
        while self._now <= end:
            if self._now >= due:
                if (service, api) == (SWITCHER, _RELEASE) and not self._is_down():
                    raise RefusedError("the robot no longer lies still, and would drop")
                due = self._now + _RETRY
                self._number += 1
                asked.append((self._number, api))
                request = encode_request(self._number, api, parameter)
                self._port.write(REQUESTS.format(service), request)
            yield
            for reply in map(decode_reply, self._port.take(REPLIES.format(service))):
                if reply and reply[:2] in asked and reply.code != _BUSY:
                    return reply
        return None

    def _pause(self, seconds: float) -> Steps[None]:
        end = self._now + seconds
        while self._now < end:
            yield


def _name_in(reply: Reply) -> str | None:
    """Return the controller's name in a reply to the check, or None if the reply has none."""
    try:
        name = json.loads(reply.data)["name"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return name if isinstance(name, str) and not reply.code else None
