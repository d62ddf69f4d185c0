"""The main controller: a state machine over standing up and walking."""

from user.mit_controller.controller import MITController
from user.mit_controller.fsm import ControlFSM, FSMState
from user.mit_controller.safety import Check

__all__ = ["Check", "ControlFSM", "FSMState", "MITController"]
