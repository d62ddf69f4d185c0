"""Doctor names each seeded mistake, and enables nothing."""

import math

import pytest

from robot.bringup.doctor.can_link import judge_link
from robot.bringup.doctor.computer import judge_latency, judge_route
from robot.bringup.doctor.run import check_rig
from robot.bringup.doctor.workload import judge_workload, time_controller, time_watchdog
from robot.bringup.passive_rig import PassiveRig
from robot.rig.format import make_rig
from tests.robot.bringup.worlds import OnStand, rig_with, robot_named
from tests.robot.drivers.ports import content

SPI, CAN = "mini-cheetah", "mini-cheetah-can"


def complaints(world, rig):
    with world.seen_as(rig) as limp:
        findings = [finding for finding in check_rig(limp) if finding.verdict != "ok"]
    assert not world.was_enabled and all(finding.remedy for finding in findings)
    return "\n".join(map(str, findings))


@pytest.mark.parametrize("name", [SPI, CAN, "cheetah-3"])
def test_a_sound_robot_passes(name):
    assert complaints(OnStand(rig_with(name)), rig_with(name)) == ""


@pytest.mark.parametrize(
    "name, truth, told, expected",
    [
        (CAN, {}, {"FR_hip": {"id": 3}, "FR_knee": {"id": 2}}, "FAIL  pose: FR_hip reads"),
        (
            SPI,
            {},
            {"HL_knee": {"sign": -1}},
            "FAIL  pose: HR_knee reads 2.70 rad and HL_knee -2.70",
        ),
        (SPI, {}, {"FL_hip": {"offset": 0}}, "and FL_hip -2.67"),
        (CAN, {"FR_knee": {"id": 7}}, {}, "no answer from ID 3 on FR"),
        (CAN, {"FR_knee": {"id": 7}}, {}, "ID 7 answers there, and is in no joint"),
        (SPI, {"imu": {"mounting": [0, math.pi / 2, 0]}}, {}, "FAIL  imu: it reads upside down"),
        (SPI, {}, {"imu": {"options": {"world": "enu"}}}, "imu: its orientation is 180° from"),
        (
            CAN,
            {"every": {"motor": "dm4310"}, "HL_hip": {"motor": "dm4310-48v"}},
            {"every": {"motor": "dm4310"}},
            "HL_hip: wrong motor range: it has ±12.5 rad, ±50 rad/s and ±10 N·m",
        ),
        (CAN, {"HR_abad": {"motor": "ak80-9"}}, {}, "HR_abad: it answers as a cubemars motor"),
    ],
)
def test_mistakes_are_named(name, truth, told, expected):
    assert expected in complaints(OnStand(rig_with(name, **truth)), rig_with(name, **told))


@pytest.mark.parametrize("name", [SPI, CAN])
def test_a_missing_motor_is_named_alone(name):
    found = complaints(OnStand(rig_with(name), unplugged=["HR_hip"]), rig_with(name))
    assert found.startswith("FAIL  HR_hip: no answer from ID 2") and found.count("FAIL") == 1


@pytest.mark.parametrize(
    "fault, expected",
    [
        ("bus_silent", "FAIL  FL: nothing answers on can1"),
        ("bus_corrupt", "replies were corrupt"),
        ("imu_silent", "FAIL  imu: no whole samples come"),
        ("imu_nan", "FAIL  imu: its samples are not finite"),
        ("motor_fault", "FR_abad: over-current"),
        ("motor_hot", "FAIL  FR_abad: a motor is too hot, at 120 °C"),
        ("radio_lost", "WARN  radio: it hears no transmitter"),
    ],
)
def test_faults_are_named(fault, expected):
    rig = rig_with(CAN, every={"motor": "ak80-9"})
    world = OnStand(rig)
    with world.seen_as(rig) as limp:
        world.faults.add(fault)
        assert expected in "\n".join(map(str, check_rig(limp)))


@pytest.mark.parametrize("loses", [False, True])
def test_replies_that_come_in_pairs_are_not_lost_ones(loses):
    world = OnStand(rig := rig_with(CAN))
    port = world.hardware.ports[next(iter(rig.buses))]
    receive, held = port.recv, []

    def every_other_step(timeout=None):
        held.extend(iter(lambda: receive(0), None))
        if round(world.monotonic() / 0.002) % 2:
            return held.pop(0) if held else None
        if loses:
            held.clear()
        return None

    port.recv = every_other_step
    found = complaints(world, rig)
    assert "answers only 50%" in found if loses else not found


def test_an_imu_in_the_wrong_unit():
    world = OnStand(rig_with(SPI))
    world.sensors.accel_body[:] = 0, 0, 1
    assert "gravity reads 1.00 m/s²" in complaints(world, rig_with(SPI))


def test_every_device_that_does_not_open_is_listed(tmp_path):
    given = content(SPI)
    for index, device in enumerate([*given["buses"].values(), given["imu"], given["radio"]]):
        device["port"] = str(tmp_path / str(index))
    with PassiveRig(make_rig(given), robot_named(SPI), clock=OnStand(rig_with(SPI))) as limp:
        findings = list(check_rig(limp))
    assert [finding.subject for finding in findings] == ["imu", "front", "hind", "radio"]
    assert all(f.verdict == "failure" and "plugged in" in f.remedy for f in findings)


def test_the_multicast_route():
    title, url = (
        "Iface Destination Gateway Flags RefCnt Use Metric Mask MTU\n",
        "udpm://239.255.76.67:7667",
    )
    local, default = "eth0 0000000A 0 1 0 0 0 00FFFFFF 0\n", "wlan0 00000000 0 3 0 0 9 00000000 0\n"
    group = "eth0 000000E0 0 1 0 0 0 000000F0 0\n"
    assert judge_route(title + local, url, has_radio=False).verdict == "failure"
    assert judge_route(title + local, url, has_radio=True).verdict == "warning"
    assert "default route, to whoever is on wlan0" in judge_route(title + default, url, True).text
    assert str(judge_route(title + default + group, url, True)).endswith("goes through eth0")
    assert judge_route(title, "memq://", False).verdict == "ok"


@pytest.mark.parametrize(
    "usual, worst, verdict", [(60, 300, "ok"), (700, 900, "warning"), (60, 25000, "failure")]
)
def test_latency(usual, worst, verdict):
    timing = {"period": 2000, "jitter_p99": usual, "jitter_max": worst}
    assert judge_latency(timing, 0.02).verdict == verdict


LINK = """\
3: can0: <NOARP,UP,LOWER_UP,ECHO> mtu 16 qdisc pfifo_fast state UP mode DEFAULT qlen {}
    link/can  promiscuity 0 minmtu 0 maxmtu 0
    can state {} (berr-counter tx 0 rx 0) restart-ms {}
      bitrate 1000000 sample-point 0.750
"""


@pytest.mark.parametrize(
    "settings, expected",
    [
        ((24, "ERROR-ACTIVE", 10), ""),
        ((24, "ERROR-ACTIVE", 0), "WARN  all: can0 has no restart-ms"),
        ((10, "ERROR-ACTIVE", 10), "FAIL  all: can0 queues 10 frames, and each step sends 12"),
        ((24, "BUS-OFF", 100), "FAIL  all: can0 is in bus-off"),
    ],
)
def test_the_settings_of_a_socketcan_adapter(settings, expected):
    found = "".join(map(str, judge_link("all", LINK.format(*settings), 12, 1_000_000)))
    assert found.startswith(expected) and bool(found) == bool(expected)
    assert not found or "txqueuelen 24 type can bitrate 1000000 restart-ms 10" in found


def test_cubemars_motors_that_answer_only_in_motor_mode_pass():
    world = OnStand(rig := rig_with(CAN, every={"motor": "ak80-9"}))
    for motor in world.hardware.motors.values():
        motor.answers_idle = False
    assert complaints(world, rig) == ""


def test_the_real_work_is_timed_with_the_motors_off():
    world = OnStand(rig := rig_with(SPI))
    with world.seen_as(rig) as limp:
        assert time_watchdog(limp, 0.1) > 0 and not world.was_enabled
        work = time_controller(limp, 0.4)
    assert 0 < work.mean <= work.worst and work.solves >= 10


@pytest.mark.parametrize(
    "watchdog, tick, cores, verdict",
    [
        (200, 150, 2, "ok"),
        (1100, 150, 4, "warning"),
        (1600, 150, 4, "failure"),
        (200, 1600, 4, "failure"),
        (200, 800, 4, "ok"),
        (700, 700, 1, "failure"),
    ],
)
def test_a_computer_with_too_little_room_fails(watchdog, tick, cores, verdict):
    assert judge_workload(1e-6 * watchdog, 1e-6 * tick, 0.002, cores).verdict == verdict
