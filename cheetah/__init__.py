"""Quadruped dynamics, estimation and control: maths on arrays."""

from typing import TYPE_CHECKING

from cheetah.lazy import loader

if TYPE_CHECKING:
    from cheetah.dynamics.model import FloatingBaseModel, RobotState
    from cheetah.files.errors import InputError
    from cheetah.model.robot import Robot, load_robot
    from cheetah.parameters import parameter

__all__ = ["FloatingBaseModel", "InputError", "Robot", "RobotState", "load_robot", "parameter"]

__getattr__ = loader(
    __name__,
    {
        "FloatingBaseModel": "dynamics.model",
        "InputError": "files.errors",
        "Robot": "model.robot",
        "RobotState": "dynamics.model",
        "load_robot": "model.robot",
        "parameter": "parameters",
    },
)
