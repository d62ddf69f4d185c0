"""From rig files to drivers: mistakes, users' own drivers, and the raw channels."""

import os
import re
import struct
import time

import numpy as np
import pytest
import yaml

import lcm_types
from cheetah.files.errors import InputError
from cheetah.math.quaternions import rpy_from_quat
from robot.drivers.registry import build_drivers
from robot.hardware.driver_channels import raw_channels
from robot.rig.format import JOINTS, load_rig, make_rig
from tests.programs import PATIENCE
from tests.robot.drivers.ports import Spi, content, enable
from tests.test_docs import block


@pytest.mark.parametrize(
    "rig, key, value, message",
    [
        ("mini-cheetah", "buses.front.driver", "spien", "Did you mean 'spine'"),
        ("mini-cheetah", "buses.front.driver", "sbus", "unknown driver 'sbus'"),
        ("mini-cheetah", "imu.driver", "mine.py:Imu", "no such driver file"),
        ("mini-cheetah", "imu.options", {"baud": "fast"}, "imu.options: baud: got 'fast'"),
        ("mini-cheetah", "buses.hind.port", "/dev/spidev2.0", "which buses.front uses too"),
        ("mini-cheetah", "imu.port", "tty\0", "imu.port: got 'tty\\x00'; expected a path"),
        ("mini-cheetah", "joints.FL_knee.id", 7, "FL_knee.id: got 7; expected 1 to 6"),
        ("mini-cheetah", "joints.FL_knee.id", 5, "FL_hip and FL_knee both have id 5"),
        ("mini-cheetah", "joints.FL_knee.bus", "middle", "expected one of front, hind"),
        ("mini-cheetah-can", "joints.HR_hip.motor", "ak80", "HR_hip.motor: unknown motor"),
        ("mini-cheetah-can", "joints.HR_hip.motor", None, "HR_hip.motor: is missing"),
        ("mini-cheetah-can", "buses.FR.options", {"master_id": 2}, "the bus's master_id"),
        ("mini-cheetah-can", "buses.FR.options", {"bitrat": 5}, "Did you mean 'bitrate'"),
        ("mini-cheetah-can", "buses.FR.options", {"bitrate": 250000}, "overloaded"),
        ("cheetah-3", "joints.HL_knee.id", 13, "expected 1 to 12"),
    ],
)
def test_mistakes_are_named(rig, key, value, message):
    given = place = content(rig)
    *steps, last = key.split(".")
    for step in steps:
        place = place[step]
    place[last] = value
    with pytest.raises(InputError, match=re.escape(message)):
        build_drivers(make_rig(given), 0.002)


@pytest.mark.parametrize(("name", "spelling"), [("front", "FRONT"), (0, 0)])
def test_a_bus_has_any_name_in_any_letter_case(name, spelling):
    given = content("mini-cheetah")
    given["buses"][name] = given["buses"].pop("front")
    for joint in given["joints"].values():
        joint["bus"] = spelling if joint["bus"] == "front" else joint["bus"]
    bus = build_drivers(make_rig(given), 0.002).buses[str(name)]
    assert list(bus.joints) == JOINTS[:6]


def test_a_class_file_in_utf_16_is_named_as_such(tmp_path):
    (tmp_path / "mine.py").write_text("import math\n", "utf-16")
    given = content("mini-cheetah")
    given["imu"]["driver"] = "mine.py"
    with pytest.raises(InputError, match=r"mine\.py: .*Save it as UTF-8"):
        build_drivers(make_rig(given, tmp_path / "rig.yaml"), 0.002)


def test_the_example_rig_is_valid():
    rig = make_rig(yaml.safe_load(block("docs/hardware/rigs.md", "yaml", "buses:")))
    assert [bus.load for bus in build_drivers(rig, 0.002).buses.values()] == pytest.approx(
        [0.81] * 2
    )


def test_the_tutorial_adds_an_imu(tmp_path):
    sensor, line = os.openpty()
    (tmp_path / "witmotion.py").write_text(
        block("docs/hardware/drivers.md", "python", "class WitMotion")
    )
    rig = content("mini-cheetah") | yaml.safe_load(
        block("docs/hardware/drivers.md", "yaml", "witmotion.py")
    )
    rig["imu"]["port"] = os.ttyname(line)
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    imu = build_drivers(load_rig(tmp_path / "rig.yaml"), 0.002).imu
    imu.open()
    assert os.read(sensor, 5) == bytes.fromhex("ffaa6988b5")  # unlock

    # The trunk is rolled by 0.3 rad and turns about the vertical. The sensor's x points left.
    up = np.array([np.sin(0.3), 0, np.cos(0.3)])
    for step in range(101):
        for kind, counts in ((0x51, up * 32768 / 16), (0x52, up * 90 * 32768 / 2000)):
            packet = struct.pack("<BB4h", 0x55, kind, *counts.round().astype(int), 2500)
            os.write(sensor, b"\x55" * (step % 3) + packet + bytes([sum(packet) & 0xFF]))
        deadline = time.monotonic() + PATIENCE
        while imu.good < 2 * step + 2 and time.monotonic() < deadline:
            imu.step(0.005 * step)
    imu.close()
    os.close(sensor), os.close(line)
    assert rpy_from_quat(imu.sample.quat) == pytest.approx((0.3, 0, np.pi / 4), abs=0.003)
    assert imu.sample.accel_body == pytest.approx(9.81 * up[[1, 0, 2]], abs=0.01)


def test_a_users_motor_driver(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from robot.drivers.base import MotorDriver\n"
        "class Mine(MotorDriver):\n"
        "    class Options(MotorDriver.Options):\n"
        "        volts: float = 24\n"
    )
    rig = content("cheetah-3")
    rig["buses"]["legs"] |= {"driver": "mine.py:Mine", "options": {"volts": 48}}
    bus = build_drivers(make_rig(rig, tmp_path / "rig.yaml"), 0.001).buses["legs"]
    assert (type(bus).__name__, bus.options.volts, len(bus.joints)) == ("Mine", 48, 12)
    rig["imu"]["driver"] = "mine.py:Mine"
    with pytest.raises(InputError, match=r"imu.driver: .*no subclass of ImuDriver"):
        build_drivers(make_rig(rig, tmp_path / "rig.yaml"), 0.001)


@pytest.mark.parametrize("rig", ["mini-cheetah", "cheetah-3"])
def test_raw_channels_fit_their_types(rig):
    types, sources, refresh = raw_channels(build_drivers(load_rig(rig), 0.002))
    refresh()
    assert len(types) == 3
    for channel, kind in types.items():
        message = getattr(lcm_types, kind)()
        for field in sources[channel].keys() - {"due"}:
            assert np.size(getattr(message, field)) == sources[channel][field].size, field


def test_spi_command_has_each_joint_in_its_place():
    drivers = build_drivers(load_rig("mini-cheetah"), 0.002, {"hind": Spi()})
    _, sources, refresh = raw_channels(drivers)
    enable(drivers.buses["hind"], np.arange(30).reshape(5, 6) / 10)
    refresh()
    command = sources["spi_command"]
    assert list(command["kp_knee"]) == [0, 0, 1.4, 1.7] and list(command["flags"]) == [0, 0, 1, 1]
