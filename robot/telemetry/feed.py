"""Feed: the writer's end of a ring, with the process that publishes from it."""

import os
import subprocess
import sys
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cheetah.files.errors import InputError, quoted
from robot.process.messages import LinkError
from robot.process.ring import new_segment
from robot.process.spawn import spawn
from robot.telemetry.rows import Columns, RowQueue, Sizes, ring_size

DEFAULT_URL = "udpm://239.255.76.67:7667?ttl=0"  # TTL 0: nothing leaves this machine
_LAST_SEND = 10.0  # [s] that the publisher gets for what is left in the ring
_NO_ROUTE = """LCM needs a multicast route, and this machine has none. On Linux, add one with:
    sudo ip link set lo multicast on
    sudo ip route add 224.0.0.0/4 dev lo"""


def lcm_url(given: str) -> str:
    """Return the URL given, or else LCM_DEFAULT_URL, or else the default."""
    return given or os.environ.get("LCM_DEFAULT_URL") or DEFAULT_URL


class Feed:
    """Publishes arrays as they are on each call of `write`, for as long as it exists.

    `types` names each channel's type, and `sources` gives the array behind each of its fields.
    A channel with a source called "due" is sent only while that is not zero.
    """

    def __init__(self, url: str, types: Mapping[str, str], sources: Mapping[str, Columns]) -> None:
        """Raise InputError for a bad URL, and LinkError if there is no multicast route."""
        self._columns: dict[str, NDArray[Any]] = {}
        for channel, fields in sources.items():
            self.point(channel, fields)
        sizes = {name: column.size for name, column in self._columns.items()}
        self._ring = self._start(url, sizes, types)

    def _start(self, url: str, sizes: Sizes, types: Mapping[str, str]) -> RowQueue:
        with new_segment(ring_size(sizes)) as segment:
            ring = RowQueue(segment.fd, sizes)
            process = spawn(  # it outlives Ctrl-C, to send the last rows
                "robot.telemetry.publisher",
                [url, segment.fd, sizes, types],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                pass_fds=[segment.fd],
            )
        if not (process.stdout and process.stdout.readline()):
            raise _refusal(url, process.communicate()[1])
        weakref.finalize(self, _finish, process, ring)
        return ring

    def point(self, channel: str, fields: Columns) -> None:
        """Take these fields from other arrays, of the same sizes, from now on."""
        for field, source in fields.items():
            self._columns[f"{channel}.{field}"] = source
        self._parts = []
        self._conversions = []  # of the arrays that are not plain floats, one after another
        for source in self._columns.values():
            plain = np.ascontiguousarray(source, float)
            if not np.shares_memory(plain, source):
                self._conversions.append((plain, source))
            self._parts.append(plain.data)

    def write(self) -> None:
        """Take a sample."""
        for plain, source in self._conversions:
            plain[...] = source
        self._ring.write(self._parts)


def _refusal(url: str, said: str) -> Exception:
    if "multicast route" in said:
        return LinkError(_NO_ROUTE)
    reason = said.strip().partition("\n")[0].removeprefix("Error: ")
    return InputError(f"cannot open LCM at {quoted(url)}: {reason}. Try {DEFAULT_URL}")


def _finish(process: "subprocess.Popen[str]", ring: RowQueue) -> None:
    """End the publisher by closing its input, and say what was lost."""
    try:
        said = process.communicate(timeout=_LAST_SEND)[1].strip()
    except subprocess.TimeoutExpired:
        process.kill()
        said = process.communicate()[1].strip() or "the publisher did not finish"
    if said:
        print(f"Warning: LCM: {said.splitlines()[-1]}", file=sys.stderr)
    if ring.dropped:
        print(f"Warning: LCM fell behind, and left out {ring.dropped} ticks.", file=sys.stderr)
