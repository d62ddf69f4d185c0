"""Waypoints as a message to a running controller."""

import json

import numpy as np

from cheetah.files.errors import InputError
from cheetah.waypoints.base import Waypoints

CHANNEL = "joint_trajectory"
MAX_NUMBERS = 16_000  # so that the message fits the pipe to a robot's controller
_LARGEST = 1e15
_NUMBER = np.dtype("<f8")


def packed(waypoints: Waypoints) -> bytes:
    """Return a line of JSON, and then a table of numbers with a row for each waypoint."""
    w = waypoints
    given = [each is not None for each in (w.velocities, w.accelerations)]
    parts = [each for each in (w.positions, w.velocities, w.accelerations) if each is not None]
    table = np.column_stack([w.times, *parts])
    if table.size > MAX_NUMBERS:
        raise InputError(
            f"has {table.size:,} numbers, and a message takes {MAX_NUMBERS:,}. "
            "Save it as a file, and set trajectory_file"
        )
    return json.dumps([w.names, *given]).encode() + b"\n" + table.astype(_NUMBER).tobytes()


def unpacked(data: bytes) -> Waypoints:
    """Return what `packed` was given, or raise InputError."""
    head, _, body = data.partition(b"\n")
    try:
        names, *given = json.loads(head)
        has_velocities, has_accelerations = map(bool, given)
        count = 1 + has_velocities + has_accelerations
        table = np.frombuffer(body, _NUMBER).reshape(-1, 1 + count * len(names))
    except (ValueError, TypeError, RecursionError):
        raise InputError("the message is damaged") from None
    if table.size > MAX_NUMBERS or not (np.abs(table) <= _LARGEST).all():
        raise InputError("the message is damaged")
    parts = np.hsplit(table[:, 1:], count)
    return Waypoints(
        [str(name) for name in names],
        table[:, 0],
        parts[0],
        parts[1] if has_velocities else None,
        parts[-1] if has_accelerations else None,
    )
