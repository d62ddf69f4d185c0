"""SimulatorClient: asking a simulator on this computer, and waiting for the answer."""

import contextlib
import json
import time
from typing import Any, Self

from cheetah.files.errors import InputError
from robot.panel.protocol import ROLE, request
from robot.process.local_socket import connect, simulator_name
from robot.process.messages import LinkError, Message


class SimulatorClient:
    """The requests alone. sim.Client adds a method for each."""

    def __init__(self, name: str | None = None, timeout: float = 90.0) -> None:
        name, deadline = name or simulator_name(), time.monotonic() + min(timeout, 15.0)
        while (connection := connect(name, ROLE)) is None:
            if time.monotonic() > deadline:
                raise LinkError(f"no simulator named {name!r} is running. Start it: cheetah-sim")
            time.sleep(0.05)
        connection.settimeout(timeout)
        self._socket, self._lines, self._timeout = connection, connection.makefile("rb"), timeout
        self._number = 0
        self._samples: list[Message] = []
        self.topics: Message = {}  # the latest of each topic

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Hang up. If this client was driving, the commanded velocity becomes zero."""
        self._lines.close()
        self._socket.close()

    def request(self, op: str, /, **arguments: Any) -> Any:
        """Send any request of the protocol, and return its result."""
        self._number += 1
        with contextlib.suppress(ConnectionError):  # reading tells why
            self._socket.sendall(request(self._number, op, arguments))
        while True:
            message = self._read()
            if message.get("topic") == "samples":
                self._samples.append(message["data"])
            elif "topic" in message:
                self.topics[message["topic"]] = message["data"]
            elif message["id"] in (self._number, None):
                if "refused" in message:
                    raise InputError(message["refused"])
                return message["result"]

    def _read(self) -> Message:
        try:
            return json.loads(self._lines.readline())
        except TimeoutError:
            raise LinkError(
                f"the simulator gave no answer in {self._timeout:g} s. "
                "It waits for a controller that is stopped in a debugger"
            ) from None
        except (OSError, ValueError):
            raise LinkError("the simulator is gone") from None
