"""Playing a scenario's events, tick by tick."""

import collections
import math
from typing import Protocol

import numpy as np

from cheetah.jit import Array
from cheetah.records import Operator
from sim.engine.parameter_router import ParameterRouter
from sim.scenario.format import Event, Scenario
from sim.world.world import World


def first_tick(time: float, dt: float) -> int:
    """Return the number of the first tick at or after `time`."""
    return math.ceil(time / dt - 1e-6)


class Playable(Protocol):
    """The parts of a Simulation that events act on."""

    scenario: Scenario
    world: World
    parameters: ParameterRouter
    operator: Operator
    faults: set[str]
    dt: float  # [s]


class EventPlayer:
    """Applies each event at its time: edits, velocities, pushes and faults."""

    def __init__(self, simulation: Playable) -> None:
        self._simulation = simulation
        self._dt = simulation.dt
        due = [(first_tick(event.at, self._dt), event) for event in simulation.scenario.events]
        self._events = collections.deque(sorted(due, key=lambda pair: pair[0]))
        self._ramp: tuple[int, float, Array, Array] | None = None  # tick, duration, from, to
        self._fault_ends: dict[str, float] = {}  # [ticks]
        self._pushes: list[tuple[float, Array]] = []  # the tick of each one's end, and its force

    def edits(self) -> list[Event]:
        """Return the events that are still to set parameters, in the order that they will."""
        return [event for _, event in self._events if event.set and event.at > 0]

    def play(self, tick: int) -> None:
        """Do what is due on this tick."""
        if self._ramp:
            self._follow_ramp(tick, *self._ramp)
        while self._events and self._events[0][0] <= tick:
            self._apply(self._events.popleft()[1], tick)
        if self._fault_ends:
            self._fault_ends = {name: end for name, end in self._fault_ends.items() if end > tick}
            self._simulation.faults = set(self._fault_ends)
        if self._pushes:
            self._pushes = [(end, force) for end, force in self._pushes if end > tick]
            self._simulation.world.truth.push[:] = sum(force for _, force in self._pushes)

    def _apply(self, event: Event, tick: int) -> None:
        simulation = self._simulation
        if event.set and event.at > 0:  # those at 0 were in force before the start
            simulation.parameters.set_stored(event.set, simulation.scenario.folder)
        if event.velocity:
            self._ramp = (
                tick,
                event.ramp,
                simulation.operator.velocity.copy(),
                np.array(event.velocity),
            )
            self._follow_ramp(tick, *self._ramp)
        if event.kick:
            simulation.world.kick(event.kick)
        end = tick + first_tick(event.lasting, self._dt) if event.lasting else math.inf
        if event.push:
            self._pushes.append((end, np.array(event.push)))
        if event.fault:
            self._fault_ends[event.fault] = max(end, self._fault_ends.get(event.fault, tick + 1))

    def _follow_ramp(
        self, tick: int, began: int, duration: float, start: Array, end: Array
    ) -> None:
        elapsed = (tick - began) * self._dt
        velocity = self._simulation.operator.velocity
        if elapsed < duration:
            velocity[:] = start + (end - start) * (elapsed / duration)
        else:
            velocity[:] = end
            self._ramp = None
