"""A simulator's limits on the protocol of robot/panel/protocol.py."""

from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]

MAX_REQUEST_BYTES = 2**20
MAX_CONNECTIONS = 32
MAX_RATE = 100  # [Hz] of news about the state
MAX_STEPS = 10_000  # ticks in one `step` request
