"""The poses with which a fallen robot gets up, from its description."""

from cheetah.recovery.outlook import recovery_outlook
from cheetah.recovery.poses import RecoveryPoses
from cheetah.recovery.rollover import Waypoint, plan_rollover

__all__ = ["RecoveryPoses", "Waypoint", "plan_rollover", "recovery_outlook"]
