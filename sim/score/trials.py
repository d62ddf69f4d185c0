"""The trials of the scorecard. Each takes a value to try, and returns its figure or None."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from cheetah.gait.gaits import load_gaits
from cheetah.jit import Array
from cheetah.model.robot import load_robot
from sim.controllers import started_controller
from sim.scenario import make_scenario
from sim.simulation import Simulation
from sim.summary import FALLEN_TILT
from sim.trace import Rows

Content: TypeAlias = dict[str, Any]  # of a scenario file
Trial: TypeAlias = Callable[[Content], float | None]  # takes the keys that all trials share
Directions: TypeAlias = Sequence[tuple[int, int, int]]

SEEDS = range(5)
_LOCOMOTION = 4  # its control_mode
_WALKING_SPEED = 0.5  # [m/s] onto steps and slopes
_FLOOR = {"type": "infinite-plane", "mu": 0.5, "height": 0.0}


def run_until_fall(shared: Content, gait: str, events: list[Content], **keys: Any) -> Rows | None:
    """Return the trace, or None as soon as the trunk touches, tilts past 60°, or it gives up."""
    first = {"at": 0, "set": {"control_mode": _LOCOMOTION, "gait": gait}}
    content = shared | keys | {"events": [*shared.get("events", []), first, *events]}
    simulation = Simulation(make_scenario(content), on_events=lambda events, time: None)
    blocks: list[Rows] = []
    simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished:
            for _ in range(250):
                if not simulation.finished:
                    simulation.tick()
            simulation.trace.flush()
            rows = blocks[-1]
            tilted = np.cos(rows["roll"]) * np.cos(rows["pitch"]) < math.cos(FALLEN_TILT)
            gave_up = (rows["estop"] == 1) | (rows["control_mode"] != _LOCOMOTION)
            if (tilted | gave_up).any() or rows["trunk_contact"].any():
                return None
    return np.concatenate(blocks)


def mean_velocity(rows: Rows) -> Array:
    """Return the true mean vx and vy in the heading frame, and yaw rate."""
    c, s = np.cos(rows["yaw"]), np.sin(rows["yaw"])
    forward, left = c * rows["vx"] + s * rows["vy"], c * rows["vy"] - s * rows["vx"]
    return np.array([forward.mean(), left.mean(), rows["wz"].mean()])


def _held(shared: Content, gait: str, velocity: Array, **keys: Any) -> Rows | None:
    """Step in place for 1 s, ramp at 1 unit per second, hold for 7 s; return the last 5 s."""
    ramp = float(np.linalg.norm(velocity))
    events = [{"at": 1, "velocity": velocity.tolist(), "ramp": ramp}]
    rows = run_until_fall(shared, gait, events, duration=8 + ramp, **keys)
    return None if rows is None else rows[rows["t"] > 3 + ramp]


def speed(
    command: float,
    gait: str,
    directions: Directions,
    tolerance: float = 0.1,
    **keys: Any,
) -> Iterator[Trial]:
    """The figure is the true mean speed, which must be within `tolerance` of the command."""

    def trial(direction: Array, seed: int, shared: Content) -> float | None:
        rows = _held(shared, gait, command * direction, seed=seed, **keys)
        reached = math.nan if rows is None else float(mean_velocity(rows) @ direction)
        return reached if abs(reached - command) <= tolerance * command else None

    return (functools.partial(trial, np.array(way), seed) for seed in SEEDS for way in directions)


def kick(size: float, directions: Directions) -> Iterator[Trial]:
    """Trotting in place, at 8 phases of the gait; no fall for 3 s."""

    def trial(direction: Array, phase: float, shared: Content) -> float | None:
        at = 1 + phase * _trot_period(shared)
        events = [{"at": at, "kick": (size * direction).tolist()}]
        return None if run_until_fall(shared, "trot", events, duration=at + 3) is None else size

    return (functools.partial(trial, np.array(way), i / 8) for i in range(8) for way in directions)


def _trot_period(shared: Content) -> float:
    return load_gaits(load_robot(shared.get("robot", "mini-cheetah")))["trot"].period[0]


def _cross(figure: float, terrain: Callable[[float], Content], length: float) -> Iterator[Trial]:
    """Trot at terrain that starts at 4 distances. The whole robot must get `length` into it."""

    def trial(distance: float, shared: Content) -> float | None:
        goal = distance + length + 0.4
        events = [{"at": 1, "velocity": [_WALKING_SPEED, 0, 0], "ramp": _WALKING_SPEED}]
        keys = {"terrain": terrain(distance), "duration": 3 + 1.3 * goal / _WALKING_SPEED}
        rows = run_until_fall(shared, "trot", events, **keys)
        return figure if rows is not None and rows["x"][-1] > goal else None

    return (functools.partial(trial, 0.8 + 0.033 * i) for i in range(4))


def _box(start: float, top: float, pitch: float = 0.0, length: float = 20.0) -> Content:
    """Return a slab whose top face begins at x = `start`, z = `top`, and is pitched by `pitch`."""
    c, s, thickness = math.cos(pitch), math.sin(pitch), 1.0
    center = [start + (length * c - thickness * s) / 2, 0, top - (length * s + thickness * c) / 2]
    size = {"depth": length, "width": 10, "height": thickness}
    return {"type": "box", "mu": 0.5, "position": center, "orientation": [0, pitch, 0], **size}


def step(centimetres: float) -> Iterator[Trial]:
    """Onto a long box."""
    return _cross(centimetres, lambda x: {"floor": _FLOOR, "box": _box(x, centimetres / 100)}, 0.5)


def stairs(centimetres: float) -> Iterator[Trial]:
    """Up five stairs with a run of 28 cm, onto a landing."""
    rise, run = centimetres / 100, 0.28

    def terrain(x: float) -> Content:
        flight = {"type": "stairs", "mu": 0.5, "steps": 4, "rise": rise, "run": run, "width": 10}
        flight |= {"position": [x, 0, 0], "orientation": [0, 0, 0]}
        return {"floor": _FLOOR, "flight": flight, "landing": _box(x + 4 * run, 5 * rise)}

    return _cross(centimetres, terrain, 5 * run)


def slope(degrees: float) -> Iterator[Trial]:
    """From the flat onto a ramp, up and down, for 2 m."""
    angle = math.radians(degrees)
    yield from _cross(degrees, lambda x: {"floor": _FLOOR, "ramp": _box(x, 0, -angle)}, 2)
    yield from _cross(degrees, lambda x: {"top": _box(x - 20, 0), "ramp": _box(x, 0, angle)}, 2)


def payload(kilograms: float) -> Iterator[Trial]:
    """Trotting at 0.5 m/s, with the height within 2 cm of the unladen one throughout 5 s."""

    def trial(seed: int, shared: Content) -> float | None:
        rows = _held(shared, "trot", np.array([_WALKING_SPEED, 0, 0]), seed=seed, payload=kilograms)
        height = load_robot(shared.get("robot", "mini-cheetah")).stand_height
        return kilograms if rows is not None and np.abs(rows["z"] - height).max() <= 0.02 else None

    return (functools.partial(trial, seed) for seed in SEEDS)


def friction(mu: float) -> Iterator[Trial]:
    """Trotting at 1 m/s, and reaching it within 10 %."""

    def trial(seed: int, shared: Content) -> float | None:
        floor = {"floor": _FLOOR | {"mu": mu}}
        rows = _held(shared, "trot", np.array([1.0, 0, 0]), seed=seed, terrain=floor)
        return mu if rows is not None and abs(mean_velocity(rows)[0] - 1) <= 0.1 else None

    return (functools.partial(trial, seed) for seed in SEEDS)


def velocity_error(command: float) -> Iterator[Trial]:
    """The figure is the RMS length of the error in the estimated velocity, while trotting."""

    def trial(seed: int, shared: Content) -> float | None:
        rows = _held(shared, "trot", np.array([command, 0, 0]), seed=seed)
        if rows is None:
            return None
        return math.sqrt(sum(np.mean((rows[f"est_v{a}"] - rows[f"v{a}"]) ** 2) for a in "xyz"))

    return (functools.partial(trial, seed) for seed in SEEDS)
