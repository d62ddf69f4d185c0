"""SocketClient: a client of the simulator or the robot on this computer."""

import contextlib
import json
import time
from typing import Any, Unpack

from cheetah.files.errors import InputError
from robot.panel.base_client import PanelClient
from robot.panel.protocol import ROLE, Arguments, Op, request
from robot.process.local_socket import connect, simulator_name
from robot.process.messages import LinkError, Message


class SocketClient(PanelClient):
    """Each request waits for its answer. sim.Client adds the simulator's own requests."""

    def __init__(self, name: str | None = None, timeout: float = 90.0) -> None:
        name = name or simulator_name()
        deadline = time.monotonic() + min(timeout, 15.0)
        while (connection := connect(name, ROLE)) is None:
            if time.monotonic() > deadline:
                raise LinkError(f"no simulator named {name!r} is running. Start it: cheetah-sim")
            time.sleep(0.05)
        connection.settimeout(timeout)
        self._socket = connection
        self._lines = connection.makefile("rb")
        self._timeout = timeout
        self._number = 0
        self._samples: list[Message] = []
        super().__init__()

    def close(self) -> None:
        """Disconnect."""
        self._lines.close()
        self._socket.close()

    def refresh(self) -> None:
        """Bring `topics` up to date: an answer comes after all earlier messages."""
        self.request("state")

    def request(self, op: Op, /, **arguments: Unpack[Arguments]) -> Any:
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
                "It waits for a controller that is compiling, or stopped in a debugger"
            ) from None
        except (OSError, ValueError):
            raise LinkError("the simulator is gone") from None
