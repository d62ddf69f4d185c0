"""The joint boards' side of the wire: the delay of commands, and the watchdog."""

import collections
import math
from collections.abc import Iterator

import numpy as np

from cheetah.control.leg_controller import ESTOP_DAMPING, write_damping
from cheetah.jit import Array
from cheetah.records import LegCommands, StopCause
from sim.physics.base import Physics
from sim.world.jitter import travel_times

_STREAM = 103  # of the seed's random numbers


class Boards:
    """A command takes effect one physics step, `delay`, and half of `latency` after it is sent."""

    def __init__(
        self,
        physics: Physics,
        tick: float,
        longest_step: float,
        delay: float,
        latency: float = 0.0,
        seed: int = 0,
        working_torques: Array | None = None,
    ) -> None:
        self._physics = physics
        self._tick = tick
        self._steps_per_tick = math.ceil(tick / longest_step - 1e-9)
        self._step = tick / self._steps_per_tick  # [s]
        travel = travel_times(latency, tick, np.random.default_rng([seed, _STREAM]))
        self._delays = _in_steps(travel, self._step, 1 + round(delay / self._step))
        self._now = 0
        self._silent_ticks = 0
        self._on_wire: collections.deque[tuple[int, LegCommands]] = collections.deque()
        self._spare: list[LegCommands] = []
        self._damping = LegCommands()
        torques = physics.bodies.torque_limit if working_torques is None else working_torques
        write_damping(self._damping, ESTOP_DAMPING * torques)
        self.active = LegCommands()  # what they are acting on
        self.stop_cause = StopCause.NONE  # set while they damp on their own

    def advance(self, commands: LegCommands | None, timeout: float) -> None:
        """Take this tick's commands, if there are any, and run the physics to the next tick."""
        wire = self._on_wire
        now = self._now
        if commands is None:
            self._time_out(timeout)
        else:
            if self._silent_ticks:
                self._silent_ticks = 0
                self.stop_cause = StopCause.NONE
            sent = self._spare.pop() if self._spare else LegCommands()
            sent.raw[:] = commands.raw
            wire.append((now + next(self._delays), sent))
        self._now = end = now + self._steps_per_tick
        while wire and wire[0][0] < end:  # one that has caught up with another arrives with it
            arrival, arrived = wire.popleft()
            if arrival > now:
                self._physics.step(self.active, self._step, arrival - now)
                now = arrival
            self._spare.append(self.active)
            self.active = arrived
        self._physics.step(self.active, self._step, end - now)

    def _time_out(self, timeout: float) -> None:
        self._silent_ticks += 1
        if self._silent_ticks * self._tick >= timeout - 1e-9:
            self.stop_cause = StopCause.CONTROLLER_SILENT
            self._on_wire.clear()
            self.active.assign(self._damping)


def _in_steps(times: Iterator[float], step: float, added: int) -> Iterator[int]:
    """Yield each time [s] in whole steps, plus `added`. The next make up what rounding loses."""
    owed = 0.0
    for time in times:
        exact = time / step + owed
        steps = round(exact)
        owed = exact - steps
        yield steps + added
