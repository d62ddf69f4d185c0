"""BalanceStand, JointPD and Impedance, judged by the simulator's truth."""

import numpy as np
import pytest

from cheetah import InputError, load_robot
from tests.marks import heavy
from tests.user.driving import ROBOTS, ask, at, columns, drive, is_standing, modes, row, slope, tilt


def pose(sample):
    return [sample[name] for name in ("roll", "pitch", "yaw", "z")]


@pytest.mark.parametrize("method", ["wbc", "qp"])
@pytest.mark.parametrize(("robot", "payload"), [(ROBOTS[0], 3), (ROBOTS[1], 0)])
def test_balance_stand_takes_a_pose_about_its_heading_and_squares_up(robot, payload, method):
    height = 0.9 * load_robot(robot).stand_height
    asked = at(0.2, body_roll=0.1, body_pitch=-0.15, body_yaw=0.1, body_height=height)
    events = at(0, control_mode=3, balance_controller=method), asked, ask(2, 1)
    run = drive(
        *events, robot=robot, payload=payload, start={"yaw": 3.1}, duration=3.2, condition="ideal"
    )
    error = np.subtract(pose(row(run.trace, 2)), [0.1, -0.15, 3.2 - 2 * np.pi, height])
    assert np.abs(error[:3]).max() < 0.02 and abs(error[3]) < 0.005
    assert modes(run.trace) == [3, 1]
    np.testing.assert_allclose(pose(run.trace[-1])[:3], [0, 0, 3.1], atol=0.05)


@pytest.mark.parametrize("method", ["wbc", "qp"])
@pytest.mark.parametrize(("robot", "condition"), [("go1", "healthy"), ("mini-cheetah", "worn")])
def test_balance_stand_is_level_and_calm_under_a_payload_off_centre(robot, condition, method):
    keys = {"payload": {"mass": 3, "position": [0.05, 0.1, 0.1]}, "condition": condition}
    run = drive(at(0, control_mode=3, balance_controller=method), robot=robot, duration=3, **keys)
    late = run.trace[-250:]
    assert np.abs([late["roll"], late["pitch"]]).max() < np.radians(2)
    assert np.abs(columns(late, "qd")).max() < 0.2 and is_standing(late[-1], run.robot)


@pytest.mark.parametrize(
    ("robot", "yaw"),
    [("mini-cheetah", 0), ("go2", 1.6)]
    + [heavy(robot, yaw) for robot in ("cheetah-3", "a1", "go1") for yaw in (0, 0.8, 1.6, 3.1)],
)
def test_stand_up_rises_over_its_feet_on_25_degrees(robot, yaw):
    start, asked = {"pose": "lying", "yaw": yaw}, at(0.5, control_mode=1, auto_recovery=False)
    run = drive(asked, robot=robot, start=start, terrain=slope(pitch=-25), duration=3)
    last = run.trace[-1]
    assert all(last[f"contact{leg}"] for leg in range(4)) and not last["trunk_contact"]
    assert tilt(run.trace).max() < 30 and not run.said
    assert np.hypot(last["x"] - run.trace["x"][0], last["y"] - run.trace["y"][0]) < 0.03


@pytest.mark.parametrize(("mode", "condition"), [(3, "healthy"), (4, "worn")])
def test_switching_cheater_mode_moves_nothing(mode, condition):
    events = [at(0, control_mode=mode, gait="stand")]
    events += [at(time, cheater_mode=on) for time, on in ((1, True), (1.4, False), (1.5, True))]
    start = {"yaw": 2.0, "position": [3, 3]}
    after = drive(*events, start=start, condition=condition, duration=2).trace[490:]
    assert np.abs(columns(after, "qd")).max() < 0.3 and modes(after) == [mode]
    assert max(np.ptp(after[name]) for name in ("x", "y", "z", "yaw", "est_x", "est_yaw")) < 0.01


def test_cheater_mode_follows_the_truth_from_where_the_estimate_was():
    events = ask(0, 4), {"velocity": [1, 0, 0]}, at(1, cheater_mode=True), ask(2, 0)
    trace = drive(*events, start={"yaw": 2.0, "position": [3, 3]}, duration=2.1).trace
    a, b = row(trace, 1), row(trace, 1.99)
    ways = [np.hypot(b[f"{e}x"] - a[f"{e}x"], b[f"{e}y"] - a[f"{e}y"]) for e in ("", "est_")]
    assert ways[0] > 0.9 and ways[1] == pytest.approx(ways[0], abs=1e-6) and tilt(trace).max() < 30
    assert trace["est_x"][-1] == pytest.approx(trace["x"][-1])  # Passive has no frame to keep


def test_the_sticks_add_to_the_pose():
    def hold_sticks(simulation):
        simulation.operator.left_stick, simulation.operator.right_stick = (0.4, 0.2), (0.6, -0.5)

    run = drive(at(0, control_mode=3, body_pitch=0.1), duration=1.5, watch=hold_sticks)
    np.testing.assert_allclose(pose(run.trace[-1]), [0.2, 0.2, -0.3, 0.232], atol=0.01)


@pytest.mark.parametrize("height", [0.13, 0.29, 0.38])
def test_a_pose_out_of_reach_is_cut_to_one_that_fits(height):
    run = drive(
        ask(0, 3),
        at(0.1, body_roll=0.7, body_pitch=0.7, body_yaw=0.7, body_height=height),
        duration=1.5,
    )
    last = run.trace[-1]
    assert modes(run.trace) == [3] and not run.trace["trunk_contact"].any()
    assert all(last[f"contact{leg}"] for leg in range(4)) and 0 < last["roll"] < 0.7
    assert last["z"] == pytest.approx(height, abs=0.01)


@pytest.mark.parametrize("mode", [3, 51, 52])
def test_entry_is_smooth_every_time(mode):
    run = drive(ask(0.5, mode), ask(1.5, 1), ask(3, mode), duration=3.3)
    assert modes(run.trace) == [1, mode, 1, mode]
    for time in (0.5, 3):
        around = run.trace[np.abs(run.trace["t"] - time) < 0.1]
        assert np.abs(columns(around, "qd")).max() < 0.5
        assert np.abs(np.diff(columns(around, "tau"), axis=0)).max() < 1.5


def test_joint_pd_reaches_its_target_on_a_bench():
    target = [0.3, -0.5, 1.2, -0.1, -1.0, 2.0] * 2
    run = drive(at(0, control_mode=51, joint_pd_target=target), start={"pose": "back"}, duration=2)
    np.testing.assert_allclose(columns(run.trace[-1], "q"), target, atol=0.03)  # 0.01 is the zero's


def test_a_joint_target_out_of_range_is_bad_input():
    with pytest.raises(InputError, match=r"joint_pd_target\[3\]: got 2.0; .* -1.5 to 1.5"):
        drive(at(1, joint_pd_target=[0, 0, 1, 2, 0, 1] * 2))


def test_impedance_sags_by_hookes_law():
    springs = at(0, control_mode=52, impedance_kp=[1500, 1500, 1200])
    run = drive(springs, payload=4, duration=3, condition="ideal")  # the law needs true torques
    assert 0.29 - run.trace["z"][-1] == pytest.approx(4 * 9.81 / (4 * 1200), abs=0.003)


@pytest.mark.parametrize("robot", ROBOTS)
def test_impedance_lifts_a_lying_robot(robot):
    run = drive(ask(0, 52), robot=robot, start={"pose": "lying"}, duration=2.5)
    assert is_standing(run.trace[-1], run.robot)


@pytest.mark.parametrize("robot", ROBOTS)
def test_balance_stand_keeps_its_legs_off_the_trunk(robot):
    asked = at(0.2, body_roll=0.6, body_yaw=0.6)
    trace = drive(ask(0, 3), asked, robot=robot, duration=2).trace
    assert not trace["self_contact"].any() and trace["roll"][-1] > 0.07
