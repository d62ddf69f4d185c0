"""ControlFSM: takes the robot from the state that it is in to the one that was asked for."""

from collections.abc import Iterable
from typing import ClassVar

from robot import RobotController

PASSIVE, STAND_UP, LOCOMOTION = 0, 1, 4


class FSMState:
    """One way of commanding the legs."""

    mode: ClassVar[int]  # its control_mode
    name: ClassVar[str]
    entered_from: ClassVar[tuple[int, ...]] = ()  # states that lead straight to it
    leads_to: ClassVar[tuple[int, ...]] = ()  # either end may declare a transition

    def __init__(self, controller: RobotController) -> None:
        self.controller = controller

    def enter(self) -> None:
        """Take over from the state before, on the same tick."""

    def run(self, leaving: bool) -> None:
        """Command the legs. With `leaving`, another state is waiting for this one to finish."""

    def can_leave(self) -> bool:
        """Return whether the next state may take over. Passive never waits for this."""
        return True


class ControlFSM:
    """Follows the shortest route to the requested state. Some state acts on every tick."""

    def __init__(self, controller: RobotController, states: Iterable[type[FSMState]]) -> None:
        self.states = {state.mode: state(controller) for state in states}
        self.transitions = transition_table([type(state) for state in self.states.values()])
        self.current = self.states[PASSIVE]

    def run(self, request: int) -> None:
        """Move toward the state `request` as far as is possible now, and run the one reached."""
        while self.current.mode != request and (request == PASSIVE or self.current.can_leave()):
            self.switch(self._route(request)[0])
        self.current.run(self.current.mode != request)

    def switch(self, mode: int) -> None:
        """Enter a state at once."""
        self.current = self.states[mode]
        self.current.enter()

    def _route(self, goal: int) -> list[int]:
        routes: dict[int, list[int]] = {self.current.mode: []}
        queue = [self.current.mode]
        for mode in queue:
            if mode == PASSIVE and routes[mode]:  # going limp is never on the way to anything
                continue
            for following in sorted(self.transitions[mode] - routes.keys()):
                routes[following] = [*routes[mode], following]
                queue.append(following)
        return routes[goal]


def transition_table(states: list[type[FSMState]]) -> dict[int, set[int]]:
    """Return the states that each state leads straight to. Every one leads to Passive."""
    table = {state.mode: {PASSIVE, *state.leads_to} - {state.mode} for state in states}
    for state in states:
        for source in state.entered_from:
            table[source].add(state.mode)
    return table
