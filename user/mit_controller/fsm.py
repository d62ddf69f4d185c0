"""ControlFSM: takes the robot from the state that it is in to the one that was asked for."""

from collections.abc import Iterable
from typing import ClassVar

from cheetah.estimation.posture import is_upright
from cheetah.parameters import Parameters, parameter
from cheetah.records import StopCause
from robot import RobotController
from user.mit_controller.safety import FALLEN, Check, SafetyChecker

__all__ = [
    "BACK_FLIP",
    "BALANCE_STAND",
    "FRONT_JUMP",
    "IMPEDANCE",
    "JOINT_PD",
    "LOCOMOTION",
    "PASSIVE",
    "RECOVERY_STAND",
    "STAND_UP",
    "VISION",
]

PASSIVE = 0
STAND_UP = 1
BALANCE_STAND = 3
LOCOMOTION = 4
RECOVERY_STAND = 6
VISION = 8
BACK_FLIP = 9
FRONT_JUMP = 11
JOINT_PD = 51
IMPEDANCE = 52
FROM_ANYWHERE = (PASSIVE, RECOVERY_STAND)  # every state leads to these
_OVERTURNED = f"the robot is not upright. Ask for RecoveryStand ({RECOVERY_STAND}) first"


class FsmParameters(Parameters):
    """What the state machine does of its own accord."""

    auto_recovery: bool = parameter(
        False, "Get up after a fall, rather than e-stop. On in a simulator", in_simulation=True
    )


class FSMState:
    """A state of the ControlFSM: one way of commanding the legs. A subclass overrides `run`.

    Attributes:
        controller: The RobotController whose legs it commands.
    """

    mode: ClassVar[int]  # its control_mode
    name: ClassVar[str]
    entered_from: ClassVar[tuple[int, ...]] = ()  # states that lead straight to it
    leads_to: ClassVar[tuple[int, ...]] = ()  # either end may declare a transition
    is_waypoint: ClassVar[bool] = False  # whether a route to another state may pass through it
    fsm: "ControlFSM"  # set once all its states exist
    checks: Check = Check.ALL  # read on every tick, so it may change between phases

    def __init__(self, controller: RobotController) -> None:
        self.controller = controller

    def refusal(self) -> str | None:
        """Return why it cannot be entered, or None. Asked at the request, and again at entry."""
        return None

    def enter(self) -> None:
        """Take over from the state before, on the same tick."""

    def exit(self) -> None:
        """Let go of what `enter` took, however the state ends."""

    def run(self, leaving: bool) -> None:
        """Command the legs. With `leaving`, another state is waiting for this one to finish."""

    def can_leave(self) -> bool:
        """Return whether the next state may take over. Passive never waits for this."""
        return True

    def successor(self) -> int | None:
        """Return the state to hand over to once this one has finished, and None until then."""
        return None


class ControlFSM:
    """Follows the shortest route to the requested state. Some state acts on every tick.

    A request counts once, when control_mode changes. One that was refused, or whose state has
    finished, is not taken up again.

    Args:
        controller: The RobotController whose legs the states command.
        states: The FSMState classes. One object is made of each.
    """

    def __init__(self, controller: RobotController, states: Iterable[type[FSMState]]) -> None:
        self._controller = controller
        self.states = {state.mode: state(controller) for state in states}
        for each in self.states.values():
            each.fsm = self
        self.safety = SafetyChecker(controller)
        self.transitions = transition_table([type(state) for state in self.states.values()])
        self.previous = self.current = self.states[PASSIVE]
        self.goal = self._request = PASSIVE

    def run(self, request: int) -> None:
        """Move toward the state `request` as far as is possible now, and run the one reached."""
        if request != self._request:
            self._request = request
            self._consider(request)
        if (successor := self.current.successor()) is not None:
            if self.goal == self.current.mode:
                self.goal = successor
            self._switch(successor)
        while self.current.mode != self.goal and (self.goal == PASSIVE or self.current.can_leave()):
            self._advance()
        self.current.run(self.current.mode != self.goal)
        if (failed := self.safety.run(self.current.checks)) and failed & FALLEN:
            self._fall()

    def reset(self) -> None:
        """Go to Passive at once, and forget the request."""
        self.goal = self._request = PASSIVE
        self._switch(PASSIVE)

    def _consider(self, request: int) -> None:
        if request == self.current.mode:
            self.goal = request
        elif reason := self._unreachable(request) or self.states[request].refusal():
            self._refuse(request, reason)
        else:
            self.goal = request

    def _advance(self) -> None:
        """Take one step toward the goal, or give the goal up."""
        route = self._route(self.goal)
        if not route:
            reason = self._unreachable(self.goal)
        elif self._is_overturned_for(self.states[route[0]]):
            route = [RECOVERY_STAND]
            reason = None if self._may_recover() else _OVERTURNED
        else:
            reason = self.states[route[0]].refusal()
        if reason:
            self._refuse(self.goal, reason)
            self.goal = self.current.mode
        else:
            self._switch(route[0])

    def _is_overturned_for(self, state: FSMState) -> bool:
        """Return whether `state` needs an upright robot, and would not get one."""
        unwatched = Check.ATTITUDE in state.checks & ~self.current.checks
        recovered = self.current.mode == RECOVERY_STAND
        return unwatched and not recovered and not is_upright(self._controller.model)

    def _may_recover(self) -> bool:
        wanted = self._controller.parameters.auto_recovery or self.goal == RECOVERY_STAND
        return wanted and RECOVERY_STAND in self.states

    def _fall(self) -> None:
        if not self._may_recover():
            self._controller.request_estop(StopCause.FALL)
            return
        self._controller.notify(f"The robot fell in {self.current.name}, and is getting up.")
        if reason := self.states[self.goal].refusal():  # a jump must not follow as a surprise
            if self.goal != self.current.mode:
                self._refuse(self.goal, reason)
            self.goal = RECOVERY_STAND
        self._switch(RECOVERY_STAND)

    def _switch(self, mode: int) -> None:
        self.current.exit()
        self.previous = self.current
        self.current = self.states[mode]
        self.safety.reset()
        self.current.enter()

    def _refuse(self, mode: int, reason: str) -> None:
        name = self.states[mode].name if mode in self.states else f"control_mode {mode}"
        self._controller.notify(f"{name} is refused: {reason}.")

    def _unreachable(self, goal: int) -> str | None:
        return None if self._route(goal) else f"no transition leads there from {self.current.name}"

    def _route(self, goal: int) -> list[int]:
        routes: dict[int, list[int]] = {self.current.mode: []}
        queue = [self.current.mode]
        for mode in queue:
            for following in sorted(self.transitions[mode] - routes.keys()):
                routes[following] = [*routes[mode], following]
                if self.states[following].is_waypoint:
                    queue.append(following)
        return routes.get(goal, [])


def transition_table(states: Iterable[type[FSMState]]) -> dict[int, set[int]]:
    """Return the states that each state leads straight to."""
    by_mode = {state.mode: state for state in states}
    return {
        mode: {
            other
            for other, target in by_mode.items()
            if other != mode
            and (other in (*FROM_ANYWHERE, *state.leads_to) or mode in target.entered_from)
        }
        for mode, state in by_mode.items()
    }
