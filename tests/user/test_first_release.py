"""Parameter files that 0.1.0 saved hold every default of that release, and still work."""

from pathlib import Path

import numpy as np
import pytest

from sim.score.trials import mean_velocity
from tests.marks import heavy
from tests.user.driving import ask, drive, is_standing, modes

FOLDER = Path(__file__).with_name("first-release")


def with_old_files(robot, *events, **keys):
    files = [str(FOLDER / f"{robot}-{kind}.yaml") for kind in ("robot", "user")]
    return drive(*events, robot=robot, parameter_files=files, **keys)


@pytest.mark.parametrize("robot", ["mini-cheetah", "go2"])
@pytest.mark.parametrize("physics", ["native", heavy("mujoco")])
def test_a_worn_robot_gets_off_its_back_and_trots(robot, physics):
    events = ask(0, 4), {"at": 5, "velocity": [2, 0, 0], "ramp": 1}
    keys = {"condition": "worn", "physics": physics, "start": {"pose": "back"}, "duration": 9}
    trace = with_old_files(robot, *events, **keys).trace
    assert modes(trace) == [6, 4]
    assert mean_velocity(trace[trace["t"] > 8])[0] == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("stunt", [9, 11])
def test_it_flips_and_jumps(stunt):
    run = with_old_files("mini-cheetah", ask(0, 1), ask(0.5, stunt), duration=3.5)
    assert stunt in modes(run.trace) and run.trace["z"].max() > 0.4
    assert is_standing(run.trace[-1], run.robot) and not run.trace["trunk_contact"].any()


def test_vision_climbs_stairs():
    events = ask(0, 8), {"at": 0.5, "velocity": [0.8, 0, 0]}
    trace = with_old_files("mini-cheetah", *events, terrain="tall-stairs", duration=9).trace
    assert modes(trace) == [8] and not trace["trunk_contact"].any()
    assert np.ptp(trace["z"]) > 0.5
