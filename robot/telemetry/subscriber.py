"""Subscriber: messages from outside programs, for a bridge to deliver between ticks."""

import re
from collections.abc import Collection
from typing import Any

import lcm

_MAX_BURST = 64  # messages read between two ticks, so that a flood cannot stop time


class Subscriber:
    """Hears the channels that a controller wants, and no others. It never waits."""

    def __init__(self, url: str) -> None:
        self.bus = lcm.LCM(url)
        self._subscriptions: dict[str, Any] = {}
        self._heard: list[tuple[str, bytes]] = []

    def listen_to(self, channels: Collection[str]) -> None:
        """Replace the channels."""
        for channel in self._subscriptions.keys() - set(channels):
            self.bus.unsubscribe(self._subscriptions.pop(channel))
        for channel in set(channels) - self._subscriptions.keys():
            self._subscriptions[channel] = self.bus.subscribe(re.escape(channel), self._hear)

    def take(self) -> list[tuple[str, bytes]]:
        """Return the channel and bytes of each message since the last call, in order."""
        for _ in range(_MAX_BURST):
            if not (self._subscriptions and self.bus.handle_timeout(0)):
                break
        heard = self._heard
        self._heard = []
        return heard

    def _hear(self, channel: str, data: bytes) -> None:
        self._heard.append((channel, data))
