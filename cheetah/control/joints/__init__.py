"""Joint-level control, in plain NumPy. Arrays may have any shape, and a number serves all."""

from cheetah.control.joints.approach import Approach, Motion
from cheetah.control.joints.feedforward import FeedForward, friction_compensation
from cheetah.control.joints.gains import ContactGains, RisingGain, gains_from_bandwidth
from cheetah.control.joints.impedance import JointCommand
from cheetah.control.joints.limits import JointLimiter, JointLimits
from cheetah.control.joints.unitree import MotorCmd, MotorState, UnitreeJointController

__all__ = [
    "Approach",
    "ContactGains",
    "FeedForward",
    "JointCommand",
    "JointLimiter",
    "JointLimits",
    "Motion",
    "MotorCmd",
    "MotorState",
    "RisingGain",
    "UnitreeJointController",
    "friction_compensation",
    "gains_from_bandwidth",
]
