"""The scorecard's trials on steps, stairs and slopes, which the robot does not see."""

import functools
import math
from collections.abc import Callable, Iterator

from sim.score.size import Size
from sim.score.trials import FLOOR, SEEDS, WALKING_SPEED, Content, Trial, robot_of, run_until_fall

STAIR_RUN = 0.28  # [m] for a Mini Cheetah, like every distance here
# [m] to the obstacle, and more for each seed: a stride in all:
_APPROACH = 0.8
_FARTHER = 0.027
_HALF_LENGTH = 0.4  # [m] from the trunk's centre to well behind the hind feet
_SLAB = 20.0  # [m] long


def step(centimetres: float) -> Iterator[Trial]:
    """Onto a long box."""
    return _cross(
        centimetres, lambda x, _: {"floor": FLOOR, "box": _box(x, centimetres / 100)}, 0.5
    )


def stairs(centimetres: float) -> Iterator[Trial]:
    """Up five stairs, onto a landing."""

    def terrain(x: float, scale: float) -> Content:
        rise = centimetres / 100
        run = scale * STAIR_RUN
        flight = {"type": "stairs", "mu": 0.5, "steps": 4, "rise": rise, "run": run, "width": 10}
        flight |= {"position": [x, 0, 0], "orientation": [0, 0, 0]}
        return {"floor": FLOOR, "flight": flight, "landing": _box(x + 4 * run, 5 * rise)}

    return _cross(centimetres, terrain, 5 * STAIR_RUN)


def slope(degrees: float) -> Iterator[Trial]:
    """From the flat onto a ramp, up and down, for 2 m."""
    angle = math.radians(degrees)
    yield from _cross(degrees, lambda x, _: {"floor": FLOOR, "ramp": _box(x, 0, -angle)}, 2)
    yield from _cross(
        degrees, lambda x, _: {"top": _box(x - _SLAB, 0), "ramp": _box(x, 0, angle)}, 2
    )


def _cross(
    figure: float, terrain: Callable[[float, float], Content], length: float
) -> Iterator[Trial]:
    """Trot at terrain(its start, the robot's scale). The robot must get `length` into it."""

    def trial(seed: int, shared: Content) -> float | None:
        size = Size.of(robot_of(shared))
        start = size.length * (_APPROACH + _FARTHER * seed)
        speed = size.speed * WALKING_SPEED
        goal = start + size.length * (length + _HALF_LENGTH)
        events = [{"at": 1, "velocity": [speed, 0, 0], "ramp": speed}]
        keys = {"terrain": terrain(start, size.length), "duration": 3 + 1.3 * goal / speed}
        rows = run_until_fall(shared, "trot", events, seed=seed, **keys)
        return figure if rows is not None and rows["x"][-1] > goal else None

    return (functools.partial(trial, seed) for seed in SEEDS)


def _box(start: float, top: float, pitch: float = 0.0) -> Content:
    """Return a slab whose top face begins at x = `start`, z = `top`, and is pitched by `pitch`."""
    c = math.cos(pitch)
    s = math.sin(pitch)
    length = _SLAB
    thickness = 1.0
    center = [start + (length * c - thickness * s) / 2, 0, top - (length * s + thickness * c) / 2]
    size = {"depth": length, "width": 10, "height": thickness}
    return {"type": "box", "mu": 0.5, "position": center, "orientation": [0, pitch, 0], **size}
