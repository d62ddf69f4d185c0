"""The chain gait → MPC → whole-body control, as one piece."""

from cheetah.gait.gaits import Gait
from cheetah.locomotion.locomotion import Locomotion
from cheetah.locomotion.parameters import LocomotionParameters

__all__ = ["Gait", "Locomotion", "LocomotionParameters"]
