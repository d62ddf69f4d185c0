"""The trials of the scorecard. Each takes a value to try, and returns its figure or None."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from cheetah.gait.gaits import load_gaits
from cheetah.jit import Array
from cheetah.model.robot import Robot, load_robot
from robot.process.messages import Message
from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.recording.falls import FALLEN_TILT
from sim.recording.trace import Rows
from sim.scenario.condition import Condition
from sim.scenario.format import make_scenario
from sim.score.size import Size

Content: TypeAlias = dict[str, Any]  # of a scenario file
Trial: TypeAlias = Callable[[Content], float | None]  # takes the keys that all trials share
Directions: TypeAlias = Sequence[tuple[int, int, int]]

SEEDS = range(5)  # each draws a robot
MOST_SAG = 0.02  # [m] for a Mini Cheetah
_LOCOMOTION = 4  # its control_mode
WALKING_SPEED = 0.5  # [m/s] onto steps and slopes
FLOOR = {"type": "infinite-plane", "mu": 0.5, "height": 0.0}
_SPEED_TOLERANCE = 0.1  # [m/s]


def run_until_fall(shared: Content, gait: str, events: list[Content], **keys: Any) -> Rows | None:
    """Return the trace, or None as soon as the trunk touches, tilts past 60°, or it gives up."""
    simulation = Simulation(make_scenario(shared | keys), on_events=lambda events, time: None)
    blocks: list[Rows] = []
    simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
    with started_controller(simulation) as link:
        walking = walking_parameters(link.request("describe"), gait)
        played = [*shared.get("events", []), {"at": 0, "set": walking}, *events]
        simulation.scenario = make_scenario(shared | keys | {"events": played})
        simulation.attach(link)
        while not simulation.finished:
            for _ in range(250):
                if not simulation.finished:
                    simulation.tick()
            simulation.trace.flush()
            rows = blocks[-1]
            tilted = np.cos(rows["roll"]) * np.cos(rows["pitch"]) < math.cos(FALLEN_TILT)
            gave_up = rows["estop"] == 1
            if "control_mode" in walking:
                gave_up |= rows["control_mode"] != _LOCOMOTION
            if (tilted | gave_up).any() or rows["trunk_contact"].any():
                return None
    return np.concatenate(blocks)


def walking_parameters(controller: Message, gait: str) -> Content:
    """Return what makes a controller walk in a gait. One without modes or gaits just walks."""
    wanted: Content = (
        {"control_mode": _LOCOMOTION} if _LOCOMOTION in dict(controller["modes"]) else {}
    )
    has_gaits = any("gait" in each["values"] for each in controller["parameters"].values())
    return wanted | ({"gait": gait} if has_gaits else {})


def robot_of(shared: Content) -> Robot:
    """Return the robot that the controller is given."""
    return load_robot(shared.get("robot", "mini-cheetah"))


def mean_velocity(rows: Rows) -> Array:
    """Return the true mean vx and vy in the heading frame, and yaw rate."""
    c = np.cos(rows["yaw"])
    s = np.sin(rows["yaw"])
    forward = c * rows["vx"] + s * rows["vy"]
    left = c * rows["vy"] - s * rows["vx"]
    return np.array([forward.mean(), left.mean(), rows["wz"].mean()])


def _held(shared: Content, gait: str, velocity: Array, **keys: Any) -> Rows | None:
    """Step in place for 1 s, ramp at 1 unit per second, hold for 7 s; return the last 5 s.

    Return None if the robot falls, or touches itself at any time.
    """
    ramp = float(np.linalg.norm(velocity))
    events = [{"at": 1, "velocity": velocity.tolist(), "ramp": ramp}]
    rows = run_until_fall(shared, gait, events, duration=8 + ramp, **keys)
    return None if rows is None or rows["self_contact"].any() else rows[rows["t"] > 3 + ramp]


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
    """Trotting in place, at 8 phases of the gait, which share out the seeds; no fall for 3 s."""

    def trial(direction: Array, phase: int, shared: Content) -> float | None:
        at = 1 + phase / 8 * load_gaits(robot_of(shared))["trot"].period[0]
        events = [{"at": at, "kick": (size * direction).tolist()}]
        keys = {"duration": at + 3, "seed": SEEDS[phase % len(SEEDS)]}
        return None if run_until_fall(shared, "trot", events, **keys) is None else size

    return (functools.partial(trial, np.array(way), i) for i in range(8) for way in directions)


def payload(kilograms: float) -> Iterator[Trial]:
    """Trotting slowly, with the height within MOST_SAG of the unladen one throughout 5 s."""

    def trial(seed: int, shared: Content) -> float | None:
        size = Size.of(robot := robot_of(shared))
        velocity = np.array([size.speed * WALKING_SPEED, 0, 0])
        rows = _held(shared, "trot", velocity, seed=seed, payload=kilograms)
        sag = math.inf if rows is None else np.abs(rows["z"] - robot.stand_height).max()
        return kilograms if sag <= size.length * MOST_SAG else None

    return (functools.partial(trial, seed) for seed in SEEDS)


def friction(mu: float) -> Iterator[Trial]:
    """Trotting at 1 m/s, and reaching it within 10 %."""

    def trial(seed: int, shared: Content) -> float | None:
        floor = {"floor": FLOOR | {"mu": mu}}
        rows = _held(shared, "trot", np.array([1.0, 0, 0]), seed=seed, terrain=floor)
        return (
            mu if rows is not None and abs(mean_velocity(rows)[0] - 1) <= _SPEED_TOLERANCE else None
        )

    return (functools.partial(trial, seed) for seed in SEEDS)


def tolerance(figure: float, key: str, unit: float = 1.0) -> Iterator[Trial]:
    """Trotting at 1 m/s within 10 %, with one key of the condition set to `figure` × `unit`."""

    def trial(seed: int, shared: Content) -> float | None:
        condition = Condition.named(shared.get("condition")) | {key: figure * unit}
        rows = _held(shared, "trot", np.array([1.0, 0, 0]), seed=seed, condition=condition)
        return (
            figure
            if rows is not None and abs(mean_velocity(rows)[0] - 1) <= _SPEED_TOLERANCE
            else None
        )

    return (functools.partial(trial, seed) for seed in SEEDS)


def velocity_error(command: float) -> Iterator[Trial]:
    """The figure is the RMS length of the error in the estimated velocity, while trotting."""

    def trial(seed: int, shared: Content) -> float | None:
        rows = _held(shared, "trot", np.array([command, 0, 0]), seed=seed)
        if rows is None:
            return None
        return math.sqrt(sum(np.mean((rows[f"est_v{a}"] - rows[f"v{a}"]) ** 2) for a in "xyz"))

    return (functools.partial(trial, seed) for seed in SEEDS)
