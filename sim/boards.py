"""The joint boards' side of the wire: the delay of commands, and the watchdog."""

import collections
import math

from cheetah.control.leg_controller import write_damping
from cheetah.records import LegCommands, StopCause
from sim.physics.base import Physics

_WATCHDOG_DAMPING = 0.1  # [s/rad] per N·m of a joint's torque limit


class Boards:
    """A command takes effect one physics step, and `delay` seconds, after it is sent."""

    def __init__(self, physics: Physics, tick: float, longest_step: float, delay: float) -> None:
        self._physics, self._tick = physics, tick
        self._steps_per_tick = math.ceil(tick / longest_step - 1e-9)
        self._step = tick / self._steps_per_tick  # [s]
        self._latency = 1 + round(delay / self._step)  # [steps]
        self._now = self._silent_ticks = 0
        self._on_wire: collections.deque[tuple[int, LegCommands]] = collections.deque()
        self._spare: list[LegCommands] = []
        self._damping = LegCommands()
        write_damping(self._damping, _WATCHDOG_DAMPING * physics.bodies.torque_limit)
        self.active = LegCommands()  # what they are acting on
        self.stop_cause = StopCause.NONE  # set while they damp on their own

    def advance(self, commands: LegCommands | None, timeout: float) -> None:
        """Take this tick's commands, if there are any, and run the physics to the next tick."""
        if commands is not None:
            self._silent_ticks, self.stop_cause = 0, StopCause.NONE
            sent = self._spare.pop() if self._spare else LegCommands()
            sent.assign(commands)
            self._on_wire.append((self._now + self._latency, sent))
        else:
            self._silent_ticks += 1
            if self._silent_ticks * self._tick >= timeout - 1e-9:
                self.stop_cause = StopCause.CONTROLLER_SILENT
                self._on_wire.clear()
                self.active.assign(self._damping)
        end = self._now + self._steps_per_tick
        while self._on_wire and self._on_wire[0][0] < end:
            arrival, arrived = self._on_wire.popleft()
            self._physics.step(self.active, self._step, arrival - self._now)
            self._spare.append(self.active)
            self._now, self.active = arrival, arrived
        self._physics.step(self.active, self._step, end - self._now)
        self._now = end
