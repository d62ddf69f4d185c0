"""The messages, each one line of JSON. docs/simulator.md lists them.

A request is {"id": any, "op": name, "arguments": {…}}. Its answer is {"id": the same, "result": …}
or {"id": the same, "refused": the reason}. All else is news: {"topic": name, "data": …}.
"""

import json
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]

ROLE = "panel"  # of the simulator's socket
MAX_REQUEST_BYTES = 2**20
MAX_CONNECTIONS = 32
MAX_RATE = 100  # [Hz] of news about the state
MAX_STREAMS = 64  # signals that one connection follows
MAX_STEPS = 10_000  # ticks in one `step` request


def encode(message: Message) -> bytes:
    """Return a message's line. Arrays become lists, and paths text."""
    return json.dumps(message, separators=(",", ":"), default=_plain).encode() + b"\n"


def request(number: int, op: str, arguments: Message) -> bytes:
    """Return a request's line."""
    return encode({"id": number, "op": op, "arguments": arguments})


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
