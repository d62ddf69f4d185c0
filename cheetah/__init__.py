"""Quadruped dynamics, estimation and control: maths on arrays.

Names load on first use, so that a command can print its help without loading the compiler.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cheetah.dynamics.model import FloatingBaseModel, RobotState
    from cheetah.files.errors import InputError
    from cheetah.model.robot import Robot, load_robot
    from cheetah.parameters import parameter

__all__ = ["FloatingBaseModel", "InputError", "Robot", "RobotState", "load_robot", "parameter"]

_MODULES = {
    "FloatingBaseModel": "dynamics.model",
    "InputError": "files.errors",
    "Robot": "model.robot",
    "RobotState": "dynamics.model",
    "load_robot": "model.robot",
    "parameter": "parameters",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'cheetah' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cheetah.{_MODULES[name]}"), name)
