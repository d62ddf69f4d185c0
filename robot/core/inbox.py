"""The channels that a controller wants, and who takes their messages."""

from collections.abc import Callable
from typing import TypeAlias

from robot.core.events import Outbox

Handler: TypeAlias = Callable[[bytes], None]


class Inbox:
    """Each change of `handlers` goes to the bridge as the event {"channels": their names}."""

    def __init__(self, outbox: Outbox) -> None:
        self.handlers: dict[str, Handler] = {}
        self._outbox = outbox

    def subscribe(self, channel: str, handler: Handler) -> None:
        """Give a channel's messages to `handler`, in place of any earlier one."""
        self.handlers[channel] = handler
        self._announce()

    def unsubscribe(self, channel: str) -> None:
        """Stop a channel's messages."""
        if self.handlers.pop(channel, None):
            self._announce()

    def _announce(self) -> None:
        events = self._outbox.events
        events[:] = [event for event in events if "channels" not in event]
        events.append({"channels": list(self.handlers)})
