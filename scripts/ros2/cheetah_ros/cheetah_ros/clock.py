"""RobotClock: the time of the robot at the other end, and ROS's stamps."""

import time

from builtin_interfaces.msg import Time
from rclpy.node import Node

from cheetah_ros.link import Link

NANOSECONDS = 10**9  # in a second


class RobotClock:
    """A simulator's time is its own. A real robot's is this computer's monotonic clock."""

    def __init__(self, node: Node, link: Link) -> None:
        self._node = node
        self._link = link

    @property
    def is_published(self) -> bool:
        """Whether this node is the source of /clock."""
        return self._link.is_simulator and self._node.get_parameter("publish_clock").value

    def now(self) -> float:
        """Return the robot's time [s]."""
        if self._link.is_simulator:
            return self._link.topics.get("readings", {}).get("time", 0.0)
        return time.monotonic()

    def stamp(self, moment: float) -> Time:
        """Return the stamp for a moment [s] of the robot's time."""
        nanoseconds = round(moment * NANOSECONDS)
        if not self.is_published:
            ros_time = self._node.get_clock().now().nanoseconds
            nanoseconds += ros_time - round(self.now() * NANOSECONDS)
        sec, nanosec = divmod(max(nanoseconds, 0), NANOSECONDS)
        return Time(sec=sec, nanosec=nanosec)

    def age(self, stamp: Time) -> float:
        """Return how long ago [s] a stamp was. Zero means now.

        A sender may have left out use_sim_time, so the wall clock counts if it is the nearer.
        """
        if not (stamp.sec or stamp.nanosec):
            return 0.0
        clocks = seconds(self.stamp(self.now())), time.time()
        return min((now - seconds(stamp) for now in clocks), key=abs)


def seconds(stamp: Time) -> float:
    """Return a Time or a Duration in seconds."""
    return stamp.sec + stamp.nanosec / NANOSECONDS
