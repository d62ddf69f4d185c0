"""The three messages of perception, as NumPy layouts: far quicker than the generated classes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcm_types import heightmap_t, localization_lcmt, traversability_map_t

HEIGHTS = "local_heightmap"
TRAVERSABILITY = "traversability"
POSE = "global_to_robot"
_LARGEST = 1e6  # [m]
_FIELDS: dict[str, tuple[Any, list[Any]]] = {
    HEIGHTS: (heightmap_t, [("map", ">f8", (100, 100)), ("robot_loc", ">f8", 3)]),
    TRAVERSABILITY: (traversability_map_t, [("map", ">i4", (100, 100))]),
    POSE: (localization_lcmt, [("xyz", ">f4", 3), ("rpy", ">f4", 3)]),
}


def encode(channel: str, *values: ArrayLike) -> bytes:
    """Return a channel's message, given its fields in order."""
    kind, fields = _FIELDS[channel]
    return kind._get_packed_fingerprint() + np.array([values], fields).tobytes()


def decode(channel: str, data: bytes) -> list[Any]:
    """Return a message's fields in order, or raise ValueError with what is wrong."""
    kind, fields = _FIELDS[channel]
    layout = np.dtype(fields)
    fingerprint = kind._get_packed_fingerprint()
    if not data.startswith(fingerprint) or len(data) != len(fingerprint) + layout.itemsize:
        raise ValueError(f"its {len(data)} bytes are not a {kind.__name__}")
    message = np.frombuffer(data, layout, 1, len(fingerprint))[0]
    values = [message[name].astype(float) for name, *_ in fields]
    if channel != TRAVERSABILITY and not all(np.abs(each).max() <= _LARGEST for each in values):
        raise ValueError(f"it holds a number that is not finite, or beyond ±{_LARGEST:g}")
    return values
