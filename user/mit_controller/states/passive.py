"""Passive: limp legs."""

from user.mit_controller.fsm import PASSIVE, FSMState
from user.mit_controller.safety import Check


class Passive(FSMState):
    """Commands nothing."""

    mode = PASSIVE
    name = "Passive"
    checks = Check.NONE

    def enter(self) -> None:
        self.controller.estimator.contact.plant_all()
        self.controller.report.planned_contact[:] = 0.0
        self.controller.report.planned_force[:] = 0.0

    def run(self, leaving: bool) -> None:
        self.controller.estimator.forget_frame()
