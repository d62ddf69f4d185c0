"""Locomotion: walking at the operator's velocity."""

from cheetah.locomotion import Locomotion
from robot import RobotController
from user.mit_controller.fsm import LOCOMOTION, STAND_UP, FSMState


class LocomotionState(FSMState):
    """Runs the chain gait → MPC → WBC. It stops walking before it hands over."""

    mode, name = LOCOMOTION, "Locomotion"
    entered_from = leads_to = (STAND_UP,)

    def __init__(self, controller: RobotController) -> None:
        super().__init__(controller)
        self.locomotion = Locomotion(controller)

    def enter(self) -> None:
        self.locomotion.reset()

    def run(self, leaving: bool) -> None:
        self.locomotion.run(self.controller.operator.velocity, leaving)

    def can_leave(self) -> bool:
        return self.locomotion.standing
