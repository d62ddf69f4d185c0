"""The raw channels, from the drivers' memory to what LCM's generated classes decode."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import lcm_types
from robot.drivers.base import MotorCommands
from robot.hardware.driver_channels import raw_channels
from robot.telemetry.feed import Feed
from robot.telemetry.publisher import Encoder
from robot.telemetry.rows import RowQueue
from tests.robot.bringup.worlds import OnStand, rig_with


def last_messages(name, monkeypatch):
    """Return the robot's angles, and each channel's last message, with kp = 10 + the joint."""
    monkeypatch.setattr(Feed, "_start", lambda _, url, sizes, types: RowQueue(-1, sizes))
    world = OnStand(rig := rig_with(name))
    world.tilt(0.1, -0.2)
    with world.seen_as(rig) as passive:
        types, sources, refresh = raw_channels(passive.drivers)
        feed, stiffness = Feed("memq://", types, sources), iter(range(10, 22))
        for bus in passive.drivers.buses.values():
            targets = np.zeros((5, len(bus.joints)))
            targets[2] = [next(stiffness) for _ in bus.joints]
            bus.commands = MotorCommands(targets, True)
        for _ in passive.steps(0.05):
            refresh()
            feed.write()
    encoded = Encoder(feed._ring.columns, types).encode(feed._ring.read())
    return world.q, {key: getattr(lcm_types, types[key]).decode(data) for key, data in encoded}


def test_the_mini_cheetahs(monkeypatch):
    q, heard = last_messages("mini-cheetah", monkeypatch)
    command, data, imu = heard["spi_command"], heard["spi_data"], heard["microstrain"]
    assert command.kp_hip == (11, 14, 17, 20) and command.flags == (1, 1, 1, 1)
    assert data.q_knee == approx(q[2::3], abs=1e-3) and data.spi_driver_status == 25 * 2**16
    assert imu.rpy == approx((0.1, -0.2, 0.7), abs=1e-5) and imu.good_packets == 50
    assert imu.rpy == approx(Rotation.from_quat(imu.quat, scalar_first=True).as_euler("xyz"))


def test_cheetah_3s(monkeypatch):
    q, heard = last_messages("cheetah-3", monkeypatch)
    assert heard["ecat_cmd"].kp_joint_knee == (12, 15, 18, 21)
    assert heard["ecat_data"].q_hip == approx(q[1::3], abs=1e-6)
    assert np.linalg.norm(heard["hw_vectornav"].a) == pytest.approx(9.81)
