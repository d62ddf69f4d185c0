"""RobotClient: a script's handle on a running robot."""

import itertools
import time
from collections.abc import Callable
from typing import Any, Self

from cheetah.files.errors import InputError, choose
from cheetah.files.schema import validate
from robot.panel.connect import Attachment
from robot.panel.protocol import Drive
from robot.process.messages import LinkError, Message

_POLL = 0.005  # [s]
_LOOK_AROUND = 0.3  # [s] in which a second robot would be heard


class RobotClient:
    """Talks to `mit-ctrl m r` over LCM.

    One that `drives` may switch the motors on, and is then in charge. Its heartbeat is sent only
    during its methods, so the legs damp if the script hangs or ends: pass time with `wait`.
    On a computer that is not paired with the robot, it can only watch and press the e-stop.
    A refusal raises InputError, and a robot that is silent for `timeout` seconds LinkError.
    """

    def __init__(
        self,
        url: str | None = None,
        drives: bool = False,
        timeout: float = 5.0,
        original: str | None = None,
    ) -> None:
        self.topics: Message = {}  # the latest of each topic
        self._link, self._timeout = Attachment(url, original).open(drives), timeout
        self._numbers, self._answers = itertools.count(), dict[int, Message]()
        began = time.monotonic()
        self._until(lambda: time.monotonic() > began + _LOOK_AROUND)
        if not original:  # which is silent until it has its parameters
            self._until(
                lambda: self.topics["status"]["phase"] == "running" and "state" in self.topics
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def set(self, **values: Any) -> Message:
        """Change parameters, all or none, and return their values in force."""
        return self.request("set", values=values)

    def get(self, name: str) -> Any:
        """Return a parameter's value, as last heard."""
        self._poll()
        return self.topics["values"][choose("parameter", name, self.topics["values"])]

    def drive(self, vx: float = 0.0, vy: float = 0.0, yaw_rate: float = 0.0) -> None:
        """Command a velocity [m/s] in the heading frame, and a yaw rate [rad/s]."""
        self.request("drive", **dict(validate(Drive, {"velocity": (vx, vy, yaw_rate)})))

    def estop(self) -> None:
        """Press the e-stop. Setting control_mode to 0 releases it."""
        self.request("estop")

    def wait(self, seconds: float) -> Message:
        """Stay in touch for `seconds`, and return the estimated state."""
        end = time.monotonic() + seconds
        self._until(lambda: time.monotonic() >= end and self.topics["status"]["phase"] == "running")
        return self.topics["state"]

    def request(self, op: str, /, **arguments: Any) -> Any:
        """Send any request that a robot takes, and return its result."""
        self._poll()  # a robot refuses what was asked on old news
        if not self.topics["status"].get("original") and op != "estop":
            self.wait(0.0)
        self._link.ask(number := next(self._numbers), op, arguments)
        self._until(lambda: number in self._answers)
        answer = self._answers.pop(number)
        if "refused" in answer:
            raise (LinkError if answer.get("unanswered") else InputError)(answer["refused"])
        return answer["result"]

    def _poll(self) -> None:
        for message in self._link.poll():
            if "topic" in message:
                self.topics[message["topic"]] = message["data"]
            else:
                self._answers[message["id"]] = message

    def _until(self, done: Callable[[], bool]) -> None:
        self._poll()
        deadline = time.monotonic() + self._timeout
        while not done():
            status = self.topics["status"]
            if status["phase"] == "running":
                deadline = time.monotonic() + self._timeout
            elif time.monotonic() > deadline:
                advice = status.get("warning") or "Is it running, with ttl=1 in its URL?"
                raise LinkError(f"no robot answers on {status['url']}. {advice}")
            time.sleep(_POLL)
            self._poll()
