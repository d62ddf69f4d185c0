"""The rows of the scorecard, and the search for each one's limit."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sim.score import trials
from sim.score.trials import Content, Trial

FORWARD, BACKWARD, LEFT, RIGHT, TURN = (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1)


@dataclass(frozen=True)
class Test:
    """A limit to find, among `values` from the easiest to the hardest."""

    title: str
    unit: str
    original: float | None  # Cheetah-Software's figure
    values: tuple[float, ...]
    trials: Callable[[float], Iterator[Trial]]
    lower_is_better: bool = False
    remark: str = ""  # on the original's figure


def _grid(first: float, last: float, step: float) -> tuple[float, ...]:
    return tuple(np.linspace(first, last, round(abs(last - first) / step) + 1).round(6).tolist())


def _speed(title: str, original: float, gait: str, *ways: tuple[int, int, int]) -> Test:
    run = functools.partial(trials.speed, gait=gait, directions=ways or [FORWARD])
    return Test(title, "m/s", original, _grid(0.7, 7, 0.1), run)


def _kick(title: str, original: float, *ways: tuple[int, int, int]) -> Test:
    run = functools.partial(trials.kick, directions=ways)
    return Test(title, "m/s", original, _grid(0.5, 8.25, 0.25), run)


TESTS = {
    "trot": _speed("Trot", 2.61, "trot"),
    "flying_trot": _speed("Flying trot", 3.87, "flying_trot"),
    "bound": _speed("Bound", 3.32, "bound"),
    "pronk": _speed("Pronk", 3.23, "pronk"),
    "gallop": _speed("Gallop", 2.54, "gallop"),
    "pace": _speed("Pace", 2.24, "pace"),
    "walk": _speed("Walk", 2.52, "walk"),
    "backward": _speed("Backward", 2.98, "trot", BACKWARD),
    "sideways": _speed("Sideways, the weaker side", 0.41, "trot", LEFT, RIGHT),
    "yaw_rate": Test(
        "Yaw rate, held within 5 %",
        "rad/s",
        None,
        _grid(1, 16, 1),
        functools.partial(trials.speed, gait="trot", directions=[TURN], tolerance=0.05),
        remark="16–20 % slow",
    ),
    "kick_sideways": _kick("Kick, sideways", 1.5, LEFT, RIGHT),
    "kick_fore_aft": _kick("Kick, fore and aft", 4.9, BACKWARD, FORWARD),
    "slope": Test("Slope, up and down", "°", 19, _grid(12, 27, 1), trials.slope, remark="up only"),
    "step": Test("Blind step", "cm", 12, _grid(2, 32, 1), trials.step, remark="no shins"),
    "stairs": Test("Five blind stairs, run 28 cm", "cm", None, _grid(2, 22, 1), trials.stairs),
    "payload": Test(
        "Payload, height within 2 cm", "kg", 11, _grid(1, 24, 1), trials.payload, remark="sags 6 cm"
    ),
    "friction": Test(
        "Friction, at 1 m/s", "", 0.06, _grid(0.17, 0.02, 0.01), trials.friction, True
    ),
    "estimate": Test(
        "Velocity error at 1 m/s, RMS", "m/s", 0.03, (1,), trials.velocity_error, True
    ),
    "cheetah_3": Test(
        "Cheetah 3, trot",
        "m/s",
        None,
        _grid(0.7, 7, 0.1),
        functools.partial(trials.speed, gait="trot", directions=[FORWARD], robot="cheetah-3"),
        remark="falls",
    ),
}


def find_limit(name: str, shared: Content) -> float | None:
    """Return the worst figure at the hardest value found to pass all its trials, by bisection."""
    test, figure = TESTS[name], None
    passed, failed = -1, len(test.values)
    while failed - passed > 1:
        middle, figures = (passed + failed) // 2, []
        for trial in test.trials(test.values[middle]):
            if (result := trial(shared)) is None:
                failed = middle
                break
            figures.append(result)
        else:
            passed, figure = middle, max(figures) if test.lower_is_better else min(figures)
    return figure
