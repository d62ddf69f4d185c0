"""The protocol's messages on LCM, which may lose, repeat, delay and reorder them.

A robot stamps what it sends with its own clock, and a panel returns the last stamp that it had
heard when its user acted. So the robot knows how old a request is, with no clock in common.

Both ends sign with the robot's key. The stamp names one start of one robot, so a recorded request
is good nowhere else. Topics are signed so that nobody can make a panel sign for a time yet to come.
"""

import contextlib
import hmac
import json
import os
import zlib
from collections.abc import Callable, Collection
from typing import Any, Protocol, TypeAlias

from cheetah.files.errors import InputError, quoted
from robot.panel.protocol import encode
from robot.process.messages import LinkError, Message
from robot.telemetry.subscriber import Subscriber

Clock: TypeAlias = Callable[[], float]

TO_ROBOT = "panel_requests"
TO_PANELS = "panel_news"
POSE = "main_cheetah_visualization"  # on which Cheetah-Software sends its poses
NETWORK_URL = "udpm://239.255.76.67:7667?ttl=1"  # the default group, as far as the next router
REQUEST_LIFE = 2.0  # [s] after which a robot no longer acts on a request
MAX_REQUEST_BYTES = 2**16  # of JSON
MAX_TOPIC_BYTES = 2**21  # of JSON
_MAGIC = b"cheetah\x01"  # where an LCM type has its fingerprint. The last byte is the version
_SIGNATURE_BYTES = 32  # of HMAC-SHA256
_ROUTE = """LCM cannot use {url}. It needs a multicast route, through the adapter that leads to \
the robot.
On Linux, with that adapter's name in place of eth0, or lo for a robot on this computer:
    sudo ip link set eth0 multicast on
    sudo ip route replace 224.0.0.0/4 dev eth0"""


def panel_url(given: str | None) -> str:
    """Return the URL given, or else LCM_DEFAULT_URL, or else one that reaches a robot."""
    return given or os.environ.get("LCM_DEFAULT_URL") or NETWORK_URL


def pack(message: Message) -> bytes:
    """Return a message's bytes."""
    return _MAGIC + zlib.compress(encode(message), 1)


def sign(key: bytes, channel: str, data: bytes) -> bytes:
    """Return a packed message with its signature, which `unpack` passes over."""
    return data + hmac.digest(key, channel.encode() + data, "sha256")


def is_signed(key: bytes, channel: str, data: bytes) -> bool:
    """Return whether a message was signed with this key, for this channel."""
    return hmac.compare_digest(sign(key, channel, data[:-_SIGNATURE_BYTES]), data)


def unpack(data: bytes, most: int) -> Any:
    """Return what `pack` was given, or None if it is damaged or has over `most` bytes."""
    with contextlib.suppress(zlib.error, ValueError, RecursionError):
        inflater = zlib.decompressobj()
        text = inflater.decompress(data[len(_MAGIC) :], most)
        if data.startswith(_MAGIC) and inflater.eof:
            return json.loads(text)
    return None


class Transport(Protocol):
    """Carries messages on named channels, and never waits."""

    def send(self, channel: str, data: bytes) -> None:
        """Publish a message."""

    def take(self) -> list[tuple[str, bytes]]:
        """Return the channel and bytes of messages that have arrived."""


class LcmTransport:
    """Some channels of LCM. It never waits, and a dead network only loses messages."""

    def __init__(self, url: str, channels: Collection[str]) -> None:
        """Raise InputError for a bad URL, and LinkError if there is no multicast route."""
        try:
            self._listener = Subscriber(url)
            self._listener.listen_to(channels)
        except (RuntimeError, OSError, ValueError):
            if url.startswith("udpm://"):
                raise LinkError(_ROUTE.format(url=url)) from None
            raise InputError(f"cannot open LCM at {quoted(url)}. Try {NETWORK_URL}") from None

    def send(self, channel: str, data: bytes) -> None:
        """Publish a message."""
        with contextlib.suppress(OSError):  # the route may come back
            self._listener.bus.publish(channel, data)

    def take(self) -> list[tuple[str, bytes]]:
        """Return the channel and bytes of a bounded number of the messages that wait."""
        with contextlib.suppress(OSError):
            return self._listener.take()
        return []


TransportOpener: TypeAlias = Callable[[str, Collection[str]], Transport]
