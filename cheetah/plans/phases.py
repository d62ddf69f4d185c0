"""The phases of a backflip or a jump, and the motion that the optimiser starts from."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cheetah.jit import Array


class Phase(NamedTuple):
    """A stretch of time in which the same feet stand."""

    standing: tuple[int, ...]  # 0 for the front feet, 1 for the hind
    intervals: int
    durations: tuple[float, float, float]  # least, guess and most, in the robot's time_scale


PUSH = Phase((0, 1), 20, (0.6, 1.4, 2.2))
REAR = Phase((1,), 14, (0.15, 0.8, 1.6))
FLIGHT = Phase((), 28, (1.0, 2.7, 4.5))
LANDING = Phase((0, 1), 14, (1.0, 2.0, 2.5))
PHASES = (PUSH, REAR, FLIGHT, LANDING)


def first_guess(
    stance: Array, turn: float, distance: float, time_scale: float
) -> Iterator[tuple[Array, Array]]:
    """Yield each phase's coordinates and rates, (7, knots): a stiff robot thrown along an arc."""
    height = stance[1]
    waypoints = [  # x, z and pitch between the phases
        (0, 0.7 * height, 0),
        (0, height, 0),
        (0.1 * distance, 1.3 * height, turn / 4),
        (distance, height, turn),
        (distance, 0.7 * height, turn),
    ]
    for i, phase in enumerate(PHASES):
        s = np.linspace(0, 1, phase.intervals + 1)
        y = np.tile(stance[:, None], len(s))
        y[:3] = np.linspace(waypoints[i], waypoints[i + 1], len(s)).T
        y[1] += 4 * height * s * (1 - s) * (phase is FLIGHT)
        yield y, np.gradient(y, phase.durations[1] * time_scale / phase.intervals, axis=1)
