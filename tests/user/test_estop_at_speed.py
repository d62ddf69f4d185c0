"""An e-stop lays a running robot on its belly, whoever does the damping."""

import pytest

from tests.marks import heavy
from tests.user.driving import at, drive, tilt

PERIOD = 0.26  # [s] of the Mini Cheetah's trot


def assert_lies_down(time, velocity, fault, gait="trot", **keys):
    events = at(0, control_mode=4, gait=gait), {"velocity": velocity}, {"at": time, "fault": fault}
    trace = drive(*events, duration=time + 1, **keys).trace
    assert trace["estop"][-1] and not trace["estop"][trace["t"] < time].any()
    assert tilt(trace).max() < 60 and trace["trunk_contact"].any()


@pytest.mark.parametrize("phase", [1, 8, *map(heavy, (0, 2, 3, 4, 5, 6, 7, 9, 10, 11))])
def test_at_any_phase_of_a_trot_at_2_m_s(phase):
    fault = ["imu_silent", "controller_stall"][phase % 2]  # the runner damps, or the boards do
    assert_lies_down(1.3 + PERIOD * phase / 12, [2, 0, 0], fault)


@pytest.mark.parametrize(
    ("robot", "link", "gait", "velocity"),
    [
        ("mini-cheetah", "spine", "trot", [2, 0, 0]),
        heavy("mini-cheetah", "can", "trot", [2, 0, 1]),
        heavy("cheetah-3", "ethercat", "trot", [2, 0, 0]),
        heavy("go2", "direct", "trot", [2.5, 0, 0]),
        heavy("a1", "direct", "bound", [1.5, 0, 0]),
        heavy("go1", "direct", "trot", [-1.5, 0, 0]),
    ],
)
def test_on_other_links_robots_and_gaits(robot, link, gait, velocity):
    assert_lies_down(1.3, velocity, "imu_silent", gait, robot=robot, link=link)


def test_a_file_with_the_damping_of_0_1_0_is_as_safe(tmp_path):
    (file := tmp_path / "robot.yaml").write_text("estop_damping: 0.1\n")
    assert_lies_down(1.32, [2, 0, 0], "imu_silent", parameter_files=[str(file)])
