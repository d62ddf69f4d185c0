"""The node's command line, and its one thread."""

import argparse
import contextlib
import os
import sys
import traceback

import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.utilities import get_rmw_implementation_identifier, remove_ros_args

from cheetah_ros import loopback
from cheetah_ros.link import Link, RealRobotError, RefusedError
from cheetah_ros.node import CheetahNode

_FIRST_CONTACT = 2.0  # [s] in which a simulator or a robot that is there says which it is


def main() -> int:
    """Run the node until it is interrupted, and return the exit status."""
    try:
        options = _parser().parse_args(remove_ros_args()[1:])
        link = Link(options.name)
        link.admits_robot = True  # as ROS has not started
        link.poll()
        if link.connected:
            link.wait(lambda: link.model is not None, _FIRST_CONTACT)
        if link.is_robot and not options.allow_network:
            loopback.confine()
        can_confine = get_rmw_implementation_identifier() in loopback.MIDDLEWARES
        link.admits_robot = options.allow_network or (can_confine and loopback.is_confined())
        if link.is_robot and not link.admits_robot:
            print(
                "Error: only Fast DDS can be kept to this computer, as a real robot needs. Set "
                "RMW_IMPLEMENTATION=rmw_fastrtps_cpp, or give --allow-network",
                file=sys.stderr,
            )
            return 2
        _run(link, options.allow_network)
    except RealRobotError:
        loopback.restart_confined()
    except RefusedError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        pass
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "cheetah_ros",
        description="Join a simulator, or a robot on this computer, to ROS 2.",
        epilog="ROS's own arguments follow --ros-args.",
    )
    parser.add_argument(
        "--name",
        default=os.environ.get("CHEETAH_SIM_NAME") or "default",
        help="the simulator's or the robot's CHEETAH_SIM_NAME",
    )
    parser.add_argument(
        "--allow-network",
        action="store_true",
        help="let anyone on the network command a real robot",
    )
    return parser


def _run(link: Link, allow_network: bool) -> None:
    """One thread does everything, so the heartbeat stops if anything hangs."""
    rclpy.init()
    with contextlib.ExitStack() as stack:
        stack.callback(rclpy.try_shutdown)
        node = CheetahNode(link)
        stack.callback(node.destroy_node)
        if allow_network:
            node.get_logger().warning("Anyone on the network can command the robot.")
        elif link.admits_robot:
            node.get_logger().info("Listening only to this computer. See --allow-network.")
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while rclpy.ok():
            try:
                executor.spin_once()
            except ExternalShutdownException:
                return
            except RealRobotError:
                raise
            except Exception:  # rclpy raises on some malformed messages
                if rclpy.ok():
                    node.get_logger().error(traceback.format_exc(), throttle_duration_sec=5.0)
