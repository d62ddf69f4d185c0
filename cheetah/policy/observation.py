"""Observation: what a network sees, for one robot or for many at once."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cheetah.files.errors import InputError, unknown_name
from cheetah.jit import Array, Integers
from cheetah.policy.description import PolicyDescription
from cheetah.policy.joints import PolicyJoints
from cheetah.policy.terms import Term

Ground: TypeAlias = Callable[[Array, Array], Array]  # its height at x and y [m], each (n, points)
_WAVES = {"sin": np.sin, "cos": np.cos}


@dataclasses.dataclass
class PolicyState:
    """What an observation is made from. The first axis is the robot: n is 1 in a controller."""

    time: Array  # [s] (n,) since the policy began
    position: Array  # [m] (n, 3) world
    rotation: Array  # (n, 3, 3) trunk to world
    v_body: Array  # [m/s] (n, 3)
    omega_body: Array  # [rad/s] (n, 3)
    q: Array  # [rad] (n, 4, 3) in our order and signs
    qd: Array  # [rad/s] (n, 4, 3)
    contact: NDArray[np.bool_]  # (n, 4)
    command: Array  # (n, 3) vx and vy [m/s], and the yaw rate [rad/s]
    action: Array  # (n, 12) the last, in the policy's order
    ground: Ground


TermFunction: TypeAlias = Callable[[PolicyState], ArrayLike]


class Observation:
    """Keeps the history of `count` robots. `functions` are those of the terms `python`."""

    def __init__(
        self,
        description: PolicyDescription,
        joints: PolicyJoints,
        count: int,
        functions: Mapping[str, TermFunction],
    ) -> None:
        d = self._description = description
        for term in d.observation:
            if term.name is not None and term.name not in functions:
                given = unknown_name("Python term", term.name, functions)
                raise InputError(f"{given}. Give its function in `observation_terms`")
        self._joints = joints
        self._functions = functions
        self._scale = np.concatenate([np.broadcast_to(t.scale, t.size) for t in d.observation])
        self._layout = _layout(d)
        depth = max(map(d.history_of, d.observation))
        self._instants = np.zeros((count, depth, len(self._scale)))  # the newest first

    def observe(self, state: PolicyState) -> Array:
        """Add this instant, and return (n, size). At time 0 it fills a robot's whole history."""
        d = self._description
        values = [self._value(term, state) for term in d.observation]
        limited = [
            v.clip(*t.limit) if t.limit else v for t, v in zip(d.observation, values, strict=True)
        ]
        now = within(self._scale * np.concatenate(limited, axis=1), d.observation_limit)
        instants = self._instants
        instants[:, 1:] = instants[:, :-1]
        instants[:, 0] = now
        fresh = state.time == 0
        instants[fresh] = now[fresh, None]
        return instants.reshape(len(now), -1)[:, self._layout]

    def _value(self, term: Term, state: PolicyState) -> Array:
        joints = self._joints
        match term.term:
            case "linear_velocity":
                return state.v_body
            case "angular_velocity":
                return state.omega_body
            case "gravity":
                return -state.rotation[:, 2]
            case "joint_position":
                return joints.seen(state.q) - joints.default
            case "joint_velocity":
                return joints.seen(state.qd)
            case "last_action":
                return state.action
            case "command":
                return state.command.clip(*self._description.command_range)
            case "foot_contact":
                return state.contact[:, joints.legs].astype(float)
            case "clock":
                turns = state.time[:, None] / (self._description.clock_period or math.inf)
                angles = 2 * math.pi * (turns + term.clock_phases)
                runs = state.command.any(axis=1, keepdims=True) | (term.when != "moving")
                return runs * np.hstack([_WAVES[wave](angles) for wave in term.clock_waves])
            case "constant":
                return np.tile(term.value or (), (len(state.time), 1))
            case "height_scan":
                return _scan(term, state)
            case "python":
                value = np.asarray(self._functions[term.name or ""](state), float)
                if value.size != math.prod(shape := (len(state.time), term.size)):
                    given = f"the term {term.name} gave the shape {value.shape}"
                    raise InputError(f"{given}; expected {shape}")
                return value.reshape(shape)


def within(values: Array, limit: float | None) -> Array:
    """Return values clipped to ±limit, if there is one."""
    return values if limit is None else values.clip(-limit, limit)


def _scan(term: Term, state: PolicyState) -> Array:
    """Return the trunk's height above each point of a level grid that turns with its heading."""
    assert term.x and term.y
    grid = np.linspace(*term.x) + 1j * np.linspace(*term.y)[:, None]
    points = (grid.T if term.fastest == "y" else grid).ravel()
    yaw = np.arctan2(state.rotation[:, 1, :1], state.rotation[:, 0, :1])
    x, y, z = state.position.T[..., None]
    places = x + 1j * y + np.exp(1j * yaw) * points
    return z - state.ground(places.real, places.imag) - (term.offset or 0.0)


def _layout(d: PolicyDescription) -> Integers:
    """Return where each entry of the observation is in the history, whose rows go back in time."""
    starts = np.cumsum([0, *(term.size for term in d.observation)])
    sense = -1 if d.history_order == "oldest_first" else 1
    blocks = [(i, age) for i, term in enumerate(d.observation) for age in range(d.history_of(term))]
    if d.history_layout == "by_term":
        blocks.sort(key=lambda block: (block[0], sense * block[1]))
    else:
        blocks.sort(key=lambda block: (sense * block[1], block[0]))
    return np.concatenate([age * starts[-1] + np.arange(*starts[i : i + 2]) for i, age in blocks])
