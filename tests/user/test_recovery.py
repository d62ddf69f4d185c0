"""RecoveryStand, and what follows a fall."""

import numpy as np
import pytest

from robot import RobotRunner
from robot.link.endpoint import Endpoint
from tests.cheetah.robots import edited, knees_forward
from tests.user.driving import ROBOTS, ask, at, drive, is_standing, modes, row, saved
from user.mit_controller import MITController


def has_stood(simulation):
    """Locomotion takes over when RecoveryStand has finished."""
    return simulation.report.control_mode == 4


def roll_over(time):
    def watch(simulation):
        if simulation.ticks == round(time / simulation.dt):
            simulation.world.kick((0, 0, 3), (150, 0, 0))

    return watch


def hind_knees_forward(leg):
    if leg["joints"][0]["position"][0] < 0:
        knees_forward(leg)


def narrow_ranges(leg):
    for joint, limits in zip(leg["joints"], [(-0.8, 0.8), (-3.5, 1), (0.9, 2.75)], strict=True):
        joint["limits"] = limits


@pytest.mark.parametrize(
    ("robot", "pose", "within"),
    [(ROBOTS[0], "back", 3), (ROBOTS[1], "back", 6), (ROBOTS[1], "side", 6)],
)
def test_it_gets_up_and_knows_its_height_and_velocity(robot, pose, within):
    run = drive(ask(0, 4), robot=robot, start={"pose": pose}, duration=within, watch=has_stood)
    last = run.trace[-1]
    assert modes(run.trace) == [6, 4] and is_standing(last, run.robot)
    for name, tolerance in (("z", 0.01), ("vx", 0.05), ("vy", 0.05), ("vz", 0.05)):
        assert last[f"est_{name}"] == pytest.approx(last[name], abs=tolerance)


@pytest.mark.parametrize(
    ("robot", "seed"), [(ROBOTS[0], 0), (ROBOTS[0], 1), (ROBOTS[0], 2), (ROBOTS[1], 20)]
)
def test_it_gets_up_from_a_drop(robot, seed):  # the last lands on its nose, and stays there
    events = ask(0, 6), ask(1, 4)
    run = drive(*events, robot=robot, start={"pose": "drop"}, seed=seed, watch=has_stood)
    assert is_standing(run.trace[-1], run.robot) and modes(run.trace)[-2:] == [6, 4]


@pytest.mark.parametrize("edit", [knees_forward, hind_knees_forward, narrow_ranges])
def test_its_poses_follow_the_description(edit, tmp_path):
    robot = saved(edited("mini-cheetah", edit), tmp_path)
    run = drive(ask(0, 4), robot=robot, start={"pose": "back"}, watch=has_stood)
    assert is_standing(run.trace[-1], run.robot)


@pytest.mark.heavy
@pytest.mark.parametrize("robot", [*ROBOTS, "a1", "go1", "go2"])
@pytest.mark.parametrize(("pose", "physics"), [("back", "native"), ("side", "mujoco")])
def test_a_worn_robot_gets_up(robot, pose, physics):
    if physics == "mujoco":
        pytest.importorskip("mujoco")
    keys = {"robot": robot, "physics": physics, "condition": "worn", "seed": 7, "duration": 12}
    run = drive(ask(0, 4), start={"pose": pose}, watch=has_stood, **keys)
    assert is_standing(run.trace[-1], run.robot)


def test_a_standing_robot_stays_standing():
    run = drive(ask(0, 6), duration=1)
    assert modes(run.trace) == [6] and run.trace["z"].min() > 0.28


def test_it_gives_up_with_an_estop():
    run = drive(at(0, control_mode=6, recovery_attempts=2), payload=100, start={"pose": "lying"})
    assert run.trace["estop"][-1] and run.said == [
        "E-stop: the robot could not get up. The legs are damping."
    ]


def test_after_a_fall_in_the_simulator_it_gets_up_and_walks_on():
    run = drive(ask(0, 4), {"velocity": [0.5, 0, 0]}, duration=8, watch=roll_over(1))
    assert modes(run.trace) == [4, 6, 4] and sum("fell" in text for text in run.said) == 1
    assert is_standing(run.trace[-1], run.robot)
    a, b = row(run.trace, 7), row(run.trace, 8)
    assert np.hypot(b["x"] - a["x"], b["y"] - a["y"]) == pytest.approx(0.5, abs=0.1)


def test_a_body_that_stays_down_is_a_fall():
    run = drive(at(0, control_mode=3, auto_recovery=False), payload=100, duration=2)
    down = run.trace["t"][run.trace["trunk_contact"].argmax()]
    assert 0.3 < run.trace["t"][run.trace["estop"].argmax()] - down < 0.7
    assert np.abs(run.trace["roll"]).max() < 0.5 and "the robot fell" in run.said[0]


def test_without_auto_recovery_a_fall_latches_an_estop():
    events = at(0, control_mode=4, auto_recovery=False), ask(2, 6), ask(3, 0), ask(3.1, 6)
    run = drive(*events, duration=7, watch=roll_over(1))
    t = run.trace["t"]
    assert run.trace["estop"][(t > 1.3) & (t < 2.99)].all() and modes(run.trace) == [4, 0, 6]
    assert run.said[-1] == "E-stop: the robot fell. The legs are damping."
    assert is_standing(run.trace[-1], run.robot)


@pytest.mark.parametrize("mode", [1, 3, 4])
def test_without_auto_recovery_an_overturned_robot_refuses_to_stand(mode):
    run = drive(at(0, control_mode=mode, auto_recovery=False), start={"pose": "back"}, duration=0.2)
    (notice,) = run.said
    assert modes(run.trace) == [0] and "not upright. Ask for RecoveryStand (6)" in notice


def test_auto_recovery_is_on_only_in_a_simulator_and_gives_way_to_the_user():
    def in_simulator(runner):
        Endpoint(runner).simulate()
        return runner.parameters.user.current.auto_recovery

    plain, edit = (RobotRunner(MITController, "mini-cheetah") for _ in range(2))
    edit.set_parameters({"Auto_Recovery": False})
    robot = edited("mini-cheetah", lambda leg: None)
    robot.parameters = {"auto_recovery": False}
    assert not plain.parameters.user.current.auto_recovery and in_simulator(plain)
    assert not in_simulator(edit) and not in_simulator(RobotRunner(MITController, robot))
