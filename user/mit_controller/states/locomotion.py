"""Locomotion: walking at the operator's velocity."""

from typing import ClassVar

from cheetah.locomotion import Locomotion
from robot import RobotController
from user.mit_controller.fsm import LOCOMOTION, STAND_UP, FSMState


class LocomotionState(FSMState):
    """Runs the chain gait → MPC → WBC. It stops before it hands over, but to its own kind."""

    mode = LOCOMOTION
    name = "Locomotion"
    entered_from: ClassVar[tuple[int, ...]] = (STAND_UP,)
    leads_to: ClassVar[tuple[int, ...]] = (STAND_UP,)
    chain: ClassVar[type[Locomotion] | None] = None  # or else the controller's

    def __init__(self, controller: RobotController) -> None:
        super().__init__(controller)
        self.locomotion = (self.chain or getattr(controller, "chain", Locomotion))(controller)

    def enter(self) -> None:
        self.locomotion.reset()
        if isinstance(previous := self.fsm.previous, LocomotionState):
            self.locomotion.take_over(previous.locomotion)

    def run(self, leaving: bool) -> None:
        self.locomotion.run(self.controller.operator.velocity, leaving)

    def can_leave(self) -> bool:
        return self.locomotion.standing or isinstance(
            self.fsm.states[self.fsm.goal], LocomotionState
        )
