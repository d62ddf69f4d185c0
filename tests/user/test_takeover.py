"""Whenever a controller gains the motors, the legs are led from where they are."""

import numpy as np
import pytest

from cheetah.control.takeover import Takeover
from tests.marks import heavy
from tests.user.driving import ask, at, columns, drive, is_standing, tilt

FILE = "tests/user/first_commands.py"


def assert_gentle(trace, robot):
    assert np.abs(columns(trace, "qd")).max() < 4.5 and tilt(trace).max() < 12
    assert trace["vz"].max() < 0.45 * robot.stand_height / robot.time_scale
    assert trace["z"][-1] > 0.65 * robot.stand_height and not trace["estop"][-1]


@pytest.mark.parametrize(
    ("name", "robot", "link"),
    [
        ("Squat", "mini-cheetah", "direct"),
        ("Feet", "mini-cheetah", "direct"),
        ("Torques", "go2", "direct"),
        heavy("Squat", "mini-cheetah", "spine"),
        heavy("Squat", "mini-cheetah", "shared-memory"),
        heavy("Torques", "mini-cheetah", "can"),
        heavy("Joints", "cheetah-3", "ethercat"),
        heavy("Feet", "a1", "direct"),
    ],
)
def test_it_rises_gently_from_lying_and_again_after_an_estop(name, robot, link, compiled):
    fault = {"at": 1.8, "fault": "imu_nan", "for": 0.05}
    again = [ask(3.2, 0)] + ([] if link in ("direct", "shared-memory") else [ask(3.3, 1)])
    keys = {"robot": robot, "link": link, "start": {"pose": "lying"}, "duration": 5.2}
    run = drive(fault, *again, controller=f"{FILE}:{name}", **keys)
    t = run.trace["t"]
    assert run.trace["trunk_contact"][(t > 3) & (t < 3.2)].any()
    for part in run.trace[t < 1.8], run.trace[t > 3.2]:
        assert_gentle(part, run.robot)


def test_a_program_that_only_walks_gets_up_first():
    run = drive(controller=f"{FILE}:Walker", start={"pose": "lying"}, duration=2.5)
    assert is_standing(run.trace[-1], run.robot) and run.trace["vz"].max() < 0.6


@pytest.mark.parametrize(
    ("controller", "robot", "asked"),
    [
        (f"{FILE}:Squat", "mini-cheetah", {}),
        (f"{FILE}:Feet", "go2", {}),
        (f"{FILE}:Torques", "cheetah-3", {}),
        ("mit", "mini-cheetah", {"control_mode": 4, "gait": "pronk"}),
        ("mit", "go1", {"control_mode": 3}),
        ("leg-invdyn", "mini-cheetah", {"go_home": True}),
    ],
)
def test_a_command_that_fits_the_pose_loses_no_time(controller, robot, asked, monkeypatch):
    def trace():
        return drive(at(0, **asked), controller=controller, robot=robot, duration=0.05).trace

    led = trace()
    monkeypatch.setattr(Takeover, "run", lambda self, _: setattr(self._legs, "taking_over", False))
    assert led.tobytes() == trace().tobytes()


def test_a_torque_that_never_balances_arrives_whole_in_the_end(tmp_path):
    (file := tmp_path / "push.py").write_text(
        "from robot import RobotController\n"
        "class Push(RobotController):\n"
        "    def run(self):\n"
        "        self.legs.command.tau_ff[:, 2] = 4.0 * (self.time > 0.5)\n"
    )
    trace = drive(at(0, go_home=True), controller=f"{file}:Push", duration=3.5).trace[250:]
    assert trace["qd2"].max() < 3 and trace["tau2"][-1] == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize("gait", ["gallop", "pace"])
def test_a_gait_that_is_asked_for_at_the_start_lifts_every_foot(gait):
    for seed in range(5):
        trace = drive(at(0, control_mode=4, gait=gait), seed=seed, duration=0.5).trace
        assert not any(trace[f"contact{leg}"].all() for leg in range(4))
