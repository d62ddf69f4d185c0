"""The time that each message takes on one half of the round trip."""

from collections.abc import Iterator

import numpy as np

_JITTER = 1 / 3  # of the mean, each way
_BLOCK = 256


def travel_times(latency: float, period: float, random: np.random.Generator) -> Iterator[float]:
    """Yield the time [s] of messages that are sent every `period`, for a round trip's latency.

    It is uniform about half the latency. It wanders by less than a period from one message to the
    next, so that none overtakes another.
    """
    least = (1 - _JITTER) * latency / 2
    width = _JITTER * latency
    phase = random.uniform(0, 2 * width)
    while True:
        phases = phase + np.cumsum(random.uniform(-period, period, _BLOCK))
        phase = phases[-1]
        folded = np.abs(phases % (2 * width) - width) if width else np.zeros(_BLOCK)
        yield from (least + folded).tolist()
