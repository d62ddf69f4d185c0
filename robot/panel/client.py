"""RobotClient: a script's handle on a running robot."""

import itertools
import time
from collections.abc import Callable
from typing import Any, Unpack

from cheetah.files.errors import InputError
from robot.panel.base_client import PanelClient
from robot.panel.connect import Attachment
from robot.panel.protocol import Arguments, Op
from robot.process.messages import LinkError, Message

_POLL = 0.005  # [s]
_DISCOVERY = 0.3  # [s] in which a second robot would be heard


class RobotClient(PanelClient):
    """A script's connection to a real robot, `mit-ctrl m r`, over LCM.

    The heartbeat is sent only during its methods, so the legs damp if the script hangs or ends:
    pass time with `wait`. On a computer that is not paired with the robot, it can only watch and
    press the e-stop. A refusal raises InputError.

    Args:
        url: LCM's URL, if not the default one.
        drives: Whether it may switch the motors on, and then be in charge.
        timeout: The silence [s] of the robot after which it raises LinkError.
        original: The name of the controller, if the robot runs Cheetah-Software.
    """

    def __init__(
        self,
        url: str | None = None,
        drives: bool = False,
        timeout: float = 5.0,
        original: str | None = None,
    ) -> None:
        super().__init__()
        self._link = Attachment(url, original).open(drives)
        self._timeout = timeout
        self._numbers = itertools.count()
        self._answers = dict[int, Message]()
        began = time.monotonic()
        self._until(lambda: time.monotonic() > began + _DISCOVERY)
        if not original:  # which is silent until it has its parameters
            self._until(
                lambda: self.topics["status"]["phase"] == "running" and "state" in self.topics
            )

    def close(self) -> None:
        """Stop sending heartbeats."""
        self._link.close()

    def wait(self, seconds: float) -> Message:
        """Stay in touch for `seconds`, and return the estimated state."""
        end = time.monotonic() + seconds
        self._until(lambda: time.monotonic() >= end and self.topics["status"]["phase"] == "running")
        return self.topics["state"]

    def request(self, op: Op, /, **arguments: Unpack[Arguments]) -> Any:
        """Send any request that a robot takes, and return its result."""
        self.refresh()  # a robot refuses what was asked on an old state
        if not self.topics["status"].get("original") and op != "estop":
            self.wait(0.0)
        self._link.ask(number := next(self._numbers), op, dict(arguments))
        self._until(lambda: number in self._answers)
        answer = self._answers.pop(number)
        if "refused" in answer:
            raise (LinkError if answer.get("unanswered") else InputError)(answer["refused"])
        return answer["result"]

    def refresh(self) -> None:
        """Send what is due, and take what has arrived."""
        for message in self._link.poll():
            if "topic" in message:
                self.topics[message["topic"]] = message["data"]
            else:
                self._answers[message["id"]] = message

    def _until(self, done: Callable[[], bool]) -> None:
        self.refresh()
        deadline = time.monotonic() + self._timeout
        while not done():
            status = self.topics["status"]
            if status["phase"] == "running":
                deadline = time.monotonic() + self._timeout
            elif time.monotonic() > deadline:
                advice = status.get("warning") or "Is it running, with ttl=1 in its URL?"
                raise LinkError(f"no robot answers on {status['url']}. {advice}")
            time.sleep(_POLL)
            self.refresh()
