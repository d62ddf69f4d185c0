"""The rows of the scorecard, and the search for each one's limit."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from sim.score import crossings, trials
from sim.score.size import Size
from sim.score.trials import Content, Trial, robot_of

FORWARD = (1, 0, 0)
BACKWARD = (-1, 0, 0)
LEFT = (0, 1, 0)
RIGHT = (0, -1, 0)
TURN = (0, 0, 1)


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
    gait: str = "trot"
    scales: bool = True  # its values follow the robot's size


def _grid(first: float, last: float, step: float) -> tuple[float, ...]:
    return tuple(np.linspace(first, last, round(abs(last - first) / step) + 1).round(6).tolist())


def _speed(
    title: str, original: float, gait: str, *ways: tuple[int, int, int], remark: str = ""
) -> Test:
    run = functools.partial(trials.speed, gait=gait, directions=ways or [FORWARD])
    return Test(title, "m/s", original, _grid(0.7, 7, 0.1), run, remark=remark, gait=gait)


def _kick(title: str, original: float, *ways: tuple[int, int, int], remark: str = "") -> Test:
    run = functools.partial(trials.kick, directions=ways)
    return Test(title, "m/s", original, _grid(0.5, 8.25, 0.25), run, remark=remark)


def _tolerance(title: str, unit: str, original: float, values: tuple[float, ...], key: str) -> Test:
    run = functools.partial(trials.tolerance, key=key, unit=0.001 if unit == "ms" else 1.0)
    return Test(f"Trot at 1 m/s: {title}", unit, original, values, run, values[0] > values[-1])


TESTS = {
    "trot": _speed("Trot", 2.61, "trot", remark="worn 3"),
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
    "kick_sideways": _kick("Kick, sideways", 1.5, LEFT, RIGHT, remark="worn 1.5"),
    "kick_fore_aft": _kick("Kick, fore and aft", 4.9, BACKWARD, FORWARD),
    "slope": Test(
        "Slope, up and down", "°", 19, _grid(12, 27, 1), crossings.slope, remark="up only"
    ),
    "step": Test(
        "Blind step", "cm", 12, _grid(2, 32, 1), crossings.step, remark="no shins; worn 6"
    ),
    "stairs": Test(
        "Five blind stairs, run {run} cm", "cm", None, _grid(2, 22, 1), crossings.stairs
    ),
    "payload": Test(
        "Payload, height within {sag} cm",
        "kg",
        11,
        _grid(1, 24, 1),
        trials.payload,
        remark="sags 6 cm",
    ),
    "friction": Test(
        "Friction, at 1 m/s", "", 0.06, _grid(0.17, 0.02, 0.01), trials.friction, True
    ),
    "estimate": Test(
        "Velocity error at 1 m/s, RMS", "m/s", 0.03, (1,), trials.velocity_error, True, scales=False
    ),
    "latency": _tolerance("latency", "ms", 25, _grid(5, 75, 5), "latency"),
    "rotor_inertia": _tolerance(
        "rotor inertia ÷ described", "", 3, _grid(1, 8, 0.5), "rotor_inertia"
    ),
    "strength": _tolerance("strength", "", 0.55, _grid(0.9, 0.2, 0.05), "strength"),
    "cheetah_3": Test(
        "Cheetah 3, trot",
        "m/s",
        None,
        _grid(0.7, 7, 0.1),
        functools.partial(
            trials.speed, gait="trot", directions=[FORWARD], robot="cheetah-3", true_robot=None
        ),
        remark="falls",
        scales=False,
    ),
}


def find_limit(name: str, shared: Content) -> float | None:
    """Return the best figure of a value that passes all its trials, found by bisection.

    A value's figure is the worst of its trials'.
    """
    test = TESTS[name]
    found = []
    best, worst = (min, max) if test.lower_is_better else (max, min)
    factor = Size.of(robot_of(shared)).factor(test.unit) if test.scales else 1.0
    passed = -1
    failed = len(test.values)
    while failed - passed > 1:
        middle = (passed + failed) // 2
        figures = []
        for trial in test.trials(round(factor * test.values[middle], 6)):
            if (result := trial(shared)) is None:
                failed = middle
                break
            figures.append(result)
        else:
            passed = middle
            found.append(worst(figures))
    return best(found, default=None)
