"""`torque_limit` holds the true torques, through the real drivers and the buses' latency."""

import numpy as np
import pytest
import yaml

from cheetah.files.errors import InputError
from robot.rig.format import load_rig
from tests.user.driving import ask, at, columns, drive, is_standing

ROBOTS = {"spine": "mini-cheetah", "can": "mini-cheetah", "ethercat": "cheetah-3"}
SCALES = {"spine": 1, "can": 1, "ethercat": 8}  # of the limits
TROT = at(0, control_mode=4, gait="trot")
STIFF = """
import numpy as np
from robot import RobotController

class Hold(RobotController):
    def run(self):
        command, limits = self.legs.command, self.robot.torque_limits
        command.q_des, command.kp_joint, command.kd_joint = self.pose(), 15 * limits, 0.3 * limits

    def pose(self):
        return self.robot.stand_pose + (0.2, 0.3, 0.3)

class Jerk(Hold):
    def pose(self):
        return self.robot.stand_pose + np.sign(np.sin(12 * self.time)) * np.array([0.2, 0.4, -0.4])
"""
FAULTS_TRIED = {
    "drop": ([ask(0, 6)], {"start": {"pose": "drop"}, "duration": 0.5}),
    "landing": ([ask(0, 3), {"at": 0.05, "kick": [0, 0, -2]}], {}),
    "kick": ([TROT, {"at": 0.05, "kick": [0, 1.5, 0]}], {}),
    "blind landing": ([TROT, {"at": 0.05, "kick": [0, 0, -2], "fault": "bus_silent"}], {}),
    "stall": ([TROT, {"at": 0.05, "kick": [0, 0, -2], "fault": "controller_stall"}], {}),
    "stiff": ([{"at": 0.2, "kick": [0, 0, -1]}], {"controller": "stiff.py:Jerk"}),
}
heavy = pytest.mark.heavy


def most_heavy(cases, *quick):
    return [each if each in quick else pytest.param(each, marks=heavy) for each in cases]


@pytest.fixture(autouse=True)
def _stiff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stiff.py").write_text(STIFF)


def limited(link, limit, *events, **keys):
    """Return a run, with its true torques as shares of the limit."""
    limit *= SCALES[link]
    run = drive(*events, link=link, robot=ROBOTS[link], torque_limit=limit, **keys)
    run.shares = np.abs(columns(run.trace, "tau")) / limit
    return run


@pytest.mark.parametrize("limit", most_heavy([3, 8], 3))
@pytest.mark.parametrize("mishap", most_heavy(FAULTS_TRIED, "blind landing", "stiff"))
@pytest.mark.parametrize("link", ROBOTS)
def test_no_joint_passes_it_by_half(link, mishap, limit):
    events, keys = FAULTS_TRIED[mishap]
    assert 0.1 < limited(link, limit, *events, **{"duration": 0.35} | keys).shares.max() < 1.5


@pytest.mark.parametrize("link", most_heavy(ROBOTS, "spine"))
def test_it_trots_under_a_limit_that_leaves_enough_and_keeps_to_it_in_an_estop(link):
    events = TROT, {"velocity": [1, 0, 0], "ramp": 0.6}, {"at": 1.3, "fault": "imu_nan"}
    run = limited(link, 10, *events, duration=1.8)
    before = run.trace[(run.trace["t"] > 1) & (run.trace["t"] < 1.3)]
    assert not before["estop"].any() and before["vx"].mean() == pytest.approx(1, abs=0.2)
    assert run.trace["estop"][-1] and run.shares.max() < 1.5


@pytest.mark.parametrize("condition", most_heavy(["healthy", "worn"], "healthy"))
@pytest.mark.parametrize("link", most_heavy(ROBOTS, "spine"))
def test_a_stiff_controller_brings_hanging_legs_to_rest_at_its_pose(link, condition):
    keys = {"controller": "stiff.py:Hold", "condition": condition, "duration": 1.5}
    run = limited(link, 3, at(0, go_home=True), **keys)
    last, pose = run.trace[-100:], run.robot.stand_pose + np.array([0.2, 0.3, 0.3])
    assert np.abs(columns(last, "qd")).max() < 0.2
    assert (
        np.abs(columns(last, "q") - pose.ravel()).max() < {"healthy": 0.1, "worn": 0.15}[condition]
    )  # dry friction


def test_a_rig_that_stiffens_the_knees_keeps_to_it(tmp_path):
    rig = load_rig("mini-cheetah").model_dump(mode="json")
    for joint in rig["joints"].values():
        joint["gain_scale"] = 1
    (tmp_path / "rig.yaml").write_text(yaml.safe_dump(rig))
    run = limited("spine", 3, *FAULTS_TRIED["blind landing"][0], rig="rig.yaml", duration=0.3)
    assert 0.5 < run.shares.max() < 1.5


@heavy
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("link", ROBOTS)
def test_the_boards_ask_for_no_more_in_a_crash(link, seed):
    """Past its no-load speed a motor brakes by itself, so this judges the law below that speed."""
    random, asked = np.random.default_rng(seed), []

    def watch(simulation):
        c, truth = simulation.world.boards.active, simulation.physics.truth
        law = c.kp * (c.q_des - truth.q) + c.kd * (c.qd_des - truth.qd) + c.tau_ff
        asked.append(law * (np.abs(truth.qd) < simulation.robot.bodies.no_load_speed))

    kick = {"at": 0.05, "kick": [random.uniform(-2, 2), 3, random.uniform(0, 3)]}
    keys = {"seed": seed, "condition": ["healthy", "worn"][seed % 2], "duration": 1.2}
    limited(link, 3, TROT, kick, watch=watch, **keys)
    assert 0.5 < np.abs(asked).max() / (3 * SCALES[link]) < 1.5


@heavy
def test_it_gets_up_from_its_back_under_a_limit():
    run = limited("spine", 10, ask(0, 6), start={"pose": "back"}, duration=4)
    assert is_standing(run.trace[-1], run.robot) and run.shares.max() < 1.5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"torque_limit": 3}, "without a `link`"),
        ({"link": "can", "torque_limit": 0}, "torque_limit"),
    ],
)
def test_a_limit_that_could_not_act_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        drive(**keys)
