"""Keeping the node to its own computer.

ROS's own LOCALHOST range limits only whom a node looks for. It still listens on every adapter.
"""

import os
import sys
from pathlib import Path
from typing import NoReturn

MIDDLEWARES = ("rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp")
_PROFILE = str(Path(__file__).absolute().with_name("loopback.xml"))
_SETTINGS = {
    "FASTRTPS_DEFAULT_PROFILES_FILE": _PROFILE,  # up to Jazzy
    "FASTDDS_DEFAULT_PROFILES_FILE": _PROFILE,
    "SKIP_DEFAULT_XML_FILE": "1",
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # any other adds transports of its own
}
_WIDENING = (
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS2_EASY_MODE",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
)


def is_confined() -> bool:
    """Return whether Fast DDS, in this process, keeps to the loopback adapter."""
    return _SETTINGS.items() <= os.environ.items() and os.environ.keys().isdisjoint(_WIDENING)


def confine() -> None:
    """Put the profile in force. It counts only if rclpy has not yet been initialised."""
    if not Path(_PROFILE).is_file():  # Fast DDS would go on without it
        sys.exit(f"Error: {_PROFILE} is missing. Build the package again")
    os.environ.update(_SETTINGS)
    for name in _WIDENING:
        os.environ.pop(name, None)


def restart_confined() -> NoReturn:
    """Run this program again, since Fast DDS reads its profile once in a process."""
    confine()
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
