"""The main controller: a state machine over standing up and walking."""

from user.mit_controller.controller import MITController
from user.mit_controller.fsm import Check, ControlFSM, FSMState

__all__ = ["Check", "ControlFSM", "FSMState", "MITController"]
