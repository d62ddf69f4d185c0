"""The topics that command the robot: cmd_vel and joint_trajectory."""

import math
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from trajectory_msgs.msg import JointTrajectory

from cheetah_ros.clock import RobotClock, seconds
from cheetah_ros.commander import Commander
from cheetah_ros.diagnostics import Diagnostics
from cheetah_ros.link import Link, Message, RefusedError

_ANY_PUBLISHER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_ABSURD = 50.0  # [m/s] or [rad/s], beyond which a velocity is a fault of its sender's
_MAX_BYTES = 400_000  # of a trajectory. Reading a longer one would hold up the heartbeat
_LATE = 1.0  # [s] by which a trajectory's stamp may have passed
_EARLY = 3600.0  # [s] by which it may be ahead


class VelocityInput:
    """Takes cmd_vel."""

    def __init__(
        self, node: Node, clock: RobotClock, commander: Commander, diagnostics: Diagnostics
    ) -> None:
        self._node = node
        self._clock = clock
        self._commander = commander
        self._diagnostics = diagnostics
        self._subscription: Any = None
        self.update()

    def update(self) -> None:
        """Subscribe with the type that the parameter now asks for."""
        stamped = self._setting("enable_stamped_cmd_vel")
        kind, take = (TwistStamped, self._take_stamped) if stamped else (Twist, self._take)
        if self._subscription and self._subscription.msg_type is not kind:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        if not self._subscription:
            self._subscription = self._node.create_subscription(
                kind, "cmd_vel", take, _ANY_PUBLISHER
            )

    def _take_stamped(self, message: TwistStamped) -> None:
        self._take(message.twist, max(self._clock.age(message.header.stamp), 0.0))

    def _take(self, twist: Twist, age: float = 0.0) -> None:
        vx = twist.linear.x
        vy = twist.linear.y
        yaw_rate = twist.angular.z
        lasts = self._setting("cmd_vel_timeout") - age
        if not all(abs(each) <= _ABSURD for each in (vx, vy, yaw_rate)):
            self._warn(f"got {vx:g}, {vy:g} m/s and {yaw_rate:g} rad/s, so the robot halts")
            self._commander.drive()
        elif lasts <= 0:
            self._warn(f"ignored, since its stamp is {age:.2f} s old")
        elif self._commander.may_drive:
            excess = max(
                math.hypot(vx, vy) / self._setting("cmd_vel_max_speed"),
                abs(yaw_rate) / self._setting("cmd_vel_max_yaw_rate"),
                1.0,
            )
            if excess > 1:
                self._warn("scaled down to cmd_vel_max_speed and cmd_vel_max_yaw_rate")
            self._commander.drive((vx / excess, vy / excess, yaw_rate / excess), lasts)
        elif vx or vy or yaw_rate:
            self._warn("ignored, since this node has not switched a robot on. Call walk")

    def _setting(self, name: str) -> Any:
        return self._node.get_parameter(name).value

    def _warn(self, text: str) -> None:
        self._diagnostics.warn("cmd_vel", text)


class TrajectoryInput:
    """Takes joint_trajectory, and passes each on when its stamp is due."""

    def __init__(self, node: Node, link: Link, clock: RobotClock, diagnostics: Diagnostics) -> None:
        self._link = link
        self._clock = clock
        self._diagnostics = diagnostics
        self._waiting: JointTrajectory | None = None
        # Reliable, since a trajectory is sent only once.
        node.create_subscription(JointTrajectory, "joint_trajectory", self._take, 1, raw=True)

    def forget(self) -> None:
        """Drop a trajectory that waits for its time."""
        self._waiting = None

    def update(self) -> None:
        """Send the trajectory that waits, if its time has come. A stop drops it."""
        if not (message := self._waiting):
            return
        topics = self._link.topics
        motors = topics.get("status", {}).get("motors", "on")
        try:
            self._link.require_model()
            if motors != "on" or topics.get("readings", {}).get("estop"):
                raise RefusedError("the robot is stopped, or its motors are off")
            if self._clock.age(message.header.stamp) >= 0:
                self._waiting = None
                self._link.ask("trajectory", **_plain(message))
        except RefusedError as error:
            self._waiting = None
            self._refuse(str(error))

    def _take(self, data: bytes) -> None:
        if len(data) > _MAX_BYTES:
            self._refuse("it is too long. Save it as a file, and set trajectory_file")
            return
        message = deserialize_message(data, JointTrajectory)
        age = self._clock.age(message.header.stamp)
        if age > _LATE and message.points:
            self._refuse(f"its stamp is {age:.2f} s old. A stamp of 0 means now")
        elif age < -_EARLY:
            self._refuse(f"its stamp is {-age:.0f} s ahead. A stamp of 0 means now")
        else:
            self._waiting = message

    def _refuse(self, reason: str) -> None:
        self._diagnostics.warn("joint_trajectory", f"refused: {reason}")


def _plain(message: JointTrajectory) -> Message:
    tables = {
        key: [list(getattr(point, key)) for point in message.points]
        for key in ("positions", "velocities", "accelerations")
    }
    times = [seconds(point.time_from_start) for point in message.points]
    return {"joint_names": list(message.joint_names), "times": times, **tables}
