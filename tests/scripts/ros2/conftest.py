"""The node, and other programs on a real rclpy, each inside a network namespace."""

import os

import pytest

from tests.scripts.ros2.ros import PYTHON, Ros


@pytest.fixture
def ros(cable, start, monkeypatch, tmp_path):
    if not (PYTHON.parents[1] / "installed").exists():
        pytest.skip("needs a real rclpy: run scripts/ros2/setup_tests.sh")
    for name in list(os.environ):
        if name.startswith(("ROS_", "RMW_", "FASTDDS_", "FASTRTPS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")  # shared memory knows no namespace
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    cable.route_multicast()
    with Ros(cable, start) as ros:
        yield ros
