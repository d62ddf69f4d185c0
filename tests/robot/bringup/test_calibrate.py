"""Calibrate recovers the true wiring from a wrong rig, and the robot then trots."""

import math

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from cheetah.files.errors import InputError
from robot.bringup.calibration.instructions import move_of, reference_request
from robot.bringup.calibration.run import calibrate, destination, write_rig
from robot.core.loading import load_controller
from robot.core.runner import RobotRunner
from robot.drivers.base import DeviceError
from robot.rig.format import load_rig
from robot.rig.lookup import calibrated_rig, rig_for
from sim.emulators.hardware import EmulatedHardware
from sim.engine.emulated_link import EmulatedLink
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from tests.robot.bringup.worlds import OnStand, rig_with, robot_named
from tests.robot.drivers.ports import content

SPI, CAN = "mini-cheetah", "mini-cheetah-can"


def calibrated(world, rig, *parts):
    with world.seen_as(rig) as limp:
        found, findings = calibrate(limp, world, *parts)
    assert not world.was_enabled
    return found, [str(finding) for finding in findings]


def assert_same_joints(found, truth, tolerance):
    for name, joint in truth.joints.items():
        assert found.joints[name].offset == pytest.approx(joint.offset, abs=tolerance), name
        assert found.joints[name].model_copy(update={"offset": joint.offset}) == joint, name


def trot(rig, wiring):
    """Return the trunk's height and speed, and the watchdog's notices."""
    events = [{"set": {"control_mode": 4}}, {"at": 0.3, "velocity": [1, 0, 0], "ramp": 0.5}]
    notices = []
    scenario = make_scenario({"duration": 2.5, "events": events})
    simulation = Simulation(scenario, lambda given, _: notices.extend(given))
    runner = RobotRunner(load_controller("mit"), simulation.robot)
    simulation.attach(EmulatedLink(runner, rig, set, EmulatedHardware(wiring, simulation.robot)))
    while not simulation.finished:
        simulation.tick()
    return simulation.truth.position[2], simulation.truth.v_world[0], str(notices)


def test_five_mistakes_at_once_are_named_and_then_it_trots(tmp_path):
    wiring = rig_with(
        CAN,
        FR_hip={"id": 3},
        FR_knee={"id": 2},
        HL_abad={"sign": -1},
        FL_knee={"offset": -3.9},
        HR_hip={"motor": "mini-cheetah-2018"},
        imu={"mounting": [0, math.pi / 2, 0]},
    )
    world = OnStand(wiring, error=0.02)
    found, findings = calibrated(world, rig_with(CAN))
    expected = [
        "FR_hip: wrong ID: its motor is 3 on FR, not 2",
        "FR_knee: wrong ID: its motor is 2 on FR, not 3",
        "FL_knee: wrong offset, by 1",
        "HR_hip: wrong motor range: its speeds read 1.4",
        "HL_abad: wrong sign: it is -1, not +1",
        "imu: wrong mounting: it read upside down",
    ]
    assert len(findings) == len(expected) and len(world.requests) == 19
    for finding, text in zip(findings, expected, strict=True):
        assert finding.startswith(f"FIXED {text}")
    assert_same_joints(found, wiring, 0.035)

    assert "is refused: this is no resting pose" in trot(rig_with(CAN), wiring)[2]
    write_rig(found, world.robot, tmp_path / "rig.yaml")
    height, speed, notices = trot(load_rig(tmp_path / "rig.yaml"), wiring)
    assert "E-stop" not in notices and height > 0.25 and speed == pytest.approx(1, abs=0.15)


def test_a_rig_that_says_nothing_right():
    truth, random = content(SPI), np.random.default_rng(1)
    places = random.permutation([(bus, i) for bus in truth["buses"] for i in range(1, 7)])
    changes = {
        name: {
            "bus": bus,
            "id": int(i),
            "sign": random.choice([-1, 1]).item(),
            "offset": random.uniform(-2, 2),
        }
        for name, (bus, i) in zip(truth["joints"], places.tolist(), strict=True)
    }
    wiring = rig_with(SPI, **changes)
    found, _ = calibrated(OnStand(wiring), rig_with(SPI), ["joints"], 0.0)
    assert_same_joints(found, wiring, 1e-3)


def test_a_right_rig_stays_as_it_is():
    found, findings = calibrated(OnStand(rig_with(SPI), error=0.025), rig_with(SPI))
    assert found == rig_with(SPI) and all(finding.startswith("ok") for finding in findings)


def test_position_ranges_and_belts():
    wiring = rig_with(CAN, FR_hip={"motor": "mini-cheetah-2019-08"}, HL_knee={"belt": 1.0})
    found, findings = calibrated(OnStand(wiring), rig_with(CAN), ["joints"])
    assert (
        found is None and "FR_hip: wrong motor range or belt: its angles read 0.13" in findings[0]
    )
    assert findings[0].endswith("Its motor is mini-cheetah-2019-08")
    assert findings[1].startswith("FAIL  HL_knee: wrong motor range or belt: its angles read 0.64")


def test_a_missing_motor_ends_it_before_anyone_works():
    world = OnStand(rig_with(CAN), unplugged=["FL_knee"])
    found, findings = calibrated(world, rig_with(CAN))
    assert found is None and not world.requests and "FL_knee: no answer" in findings[0]


def test_a_clumsy_person_is_asked_again_and_a_pulled_cable_ends_it():
    class Clumsy(OnStand):
        def ask(self, request, emulator_command):
            slips = {1: "pose zero", 2: "move FR_knee 40deg"}
            super().ask(request, slips.get(len(self.requests), emulator_command))
            self.goal[1] = -1.5 * (len(self.requests) == 4)
            if "FR_hip" in request:
                self.hardware.unplugged.add("HL_abad")

    world = Clumsy(rig_with(CAN))
    with pytest.raises(DeviceError, match="HL_abad fell silent"):
        calibrated(world, rig_with(CAN))
    doubts = [request.partition(". ")[0] for request in world.requests[2:5]]
    assert doubts == ["No new motor turned", "That reads as 40°", "Two motors turned"]


@pytest.mark.parametrize("rpy", [(0, 0, 0), (math.pi, 0, math.pi / 2), (0.3, -0.4, 2.2)])
def test_any_mounting_is_found(rpy):
    world = OnStand(rig_with("cheetah-3", imu={"mounting": rpy}))
    found, _ = calibrated(world, rig_with("cheetah-3"), ["imu"])
    true, measured = Rotation.from_euler("xyz", [rpy, found.imu.mounting])
    assert true.approx_equal(measured, 1e-3)


def test_the_words_fit_the_moves():
    robot = robot_named(SPI)
    assert "front left leg stretched and straight down" in reference_request(robot, 1)
    assert "knee stretched against its stop" in reference_request(robot_named("go2"), 1)
    words = {
        "forward": (0, 1),
        "backward": (0, -1),
        "robot's left": (1, 1),
        "robot's right": (1, -1),
    }
    for joint in range(12):
        move, q = move_of(robot, joint), np.zeros(12)
        q[joint] = move.turn
        ((axis, way),) = (value for word, value in words.items() if word in move.request)
        travel = robot.foot_positions(q) - robot.foot_positions(0 * q)
        assert way * travel[joint // 3, axis] > 0.15


def test_writing_keeps_every_old_rig(tmp_path):
    robot, shipped = robot_named(SPI), load_rig(SPI)
    path = destination(shipped, robot, None)
    assert path == calibrated_rig(SPI) and write_rig(shipped, robot, path) is None
    assert rig_for(robot).path == path and rig_for(robot).joints == shipped.joints
    path.write_text(first := path.read_text() + "# mine\n")
    assert destination(load_rig(path), robot, None) == path
    backups = [write_rig(load_rig(path), robot, path) for _ in range(2)]
    assert backups[0].read_text() == first != backups[1].read_text()
    with pytest.raises(InputError, match="not a rig of yours"):
        destination(shipped, robot, shipped.path)


def test_a_rig_written_elsewhere_still_finds_its_files(tmp_path):
    given = content(SPI)
    given["imu"]["driver"] = "mine.py:Imu"
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(given))
    write_rig(load_rig(tmp_path / "rig.yaml"), robot_named(SPI), path := tmp_path / "a" / "b.yaml")
    assert load_rig(path).imu.driver == f"{tmp_path}/mine.py:Imu"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_writing_keeps_the_title_however_it_was_saved(tmp_path, encoding):
    text = "\n# Zoë's robot\n" + yaml.safe_dump(content(SPI))
    (path := tmp_path / "rig.yaml").write_text(text, encoding, newline="\r\n")
    write_rig(load_rig(path), robot_named(SPI), path)
    assert path.read_bytes().startswith("# Zoë's robot\nformat: 1\n".encode())
