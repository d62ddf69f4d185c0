"""The main controller: a state machine over standing up and walking."""

from user.mit_controller.controller import MITController
from user.mit_controller.fsm import ControlFSM, FSMState

__all__ = ["ControlFSM", "FSMState", "MITController"]
