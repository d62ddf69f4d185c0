"""The chain gait → MPC → whole-body control, as one piece."""

from cheetah.gait.gaits import Gait
from cheetah.locomotion.force_planner import ConvexMpc, ForcePlanner
from cheetah.locomotion.horizon import Horizon
from cheetah.locomotion.locomotion import Locomotion
from cheetah.locomotion.parameters import LocomotionParameters

__all__ = ["ConvexMpc", "ForcePlanner", "Gait", "Horizon", "Locomotion", "LocomotionParameters"]
