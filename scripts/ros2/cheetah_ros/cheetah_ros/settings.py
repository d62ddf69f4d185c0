"""The node's own parameters."""

from typing import Any, NamedTuple

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from cheetah_ros.link import RefusedError


class _Setting(NamedTuple):
    default: Any
    help: str
    within: tuple[float, float] | None = None
    at_start: bool = False


SETTINGS = {
    "cmd_vel_timeout": _Setting(0.5, "Time after which a cmd_vel expires [s]", (0.05, 5.0)),
    "cmd_vel_max_speed": _Setting(2.0, "A faster cmd_vel is scaled down [m/s]", (0.01, 10.0)),
    "cmd_vel_max_yaw_rate": _Setting(2.0, "So is one that turns faster [rad/s]", (0.01, 10.0)),
    "enable_stamped_cmd_vel": _Setting(False, "Take cmd_vel as TwistStamped, not as Twist"),
    "publish_rate": _Setting(50.0, "Of joint_states, imu and odom [Hz]", (1.0, 100.0), True),
    "publish_odom_tf": _Setting(True, "Put the transform from odom to base_link in /tf"),
    "publish_clock": _Setting(True, "In simulation, publish /clock and stamp with it", None, True),
    "frame_prefix": _Setting("", "Begins the name of each frame", None, True),
}


def declare_settings(node: Node) -> None:
    """Declare them, or raise RefusedError for a bad value on the command line."""
    namespace = node.get_namespace().strip("/")
    defaults = {"frame_prefix": f"{namespace}/"} if namespace else {}
    for name, setting in SETTINGS.items():
        descriptor = ParameterDescriptor(description=setting.help, read_only=setting.at_start)
        if setting.within:
            low, high = setting.within
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        try:
            node.declare_parameter(name, defaults.get(name, setting.default), descriptor)
        except ParameterException as error:
            raise RefusedError(str(error)) from None
