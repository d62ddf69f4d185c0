"""BackFlip and FrontJump, in the simulator."""

import numpy as np
import pytest
import yaml

from cheetah import load_robot
from sim.engine.run import simulate
from sim.scenario.format import load_scenario
from sim.start import Start
from tests.marks import heavy
from tests.reference import shared_file
from tests.user.driving import slope

FLIP, JUMP = 9, 11
LIFT = {"set": {"go_home": True, "home_pos": [0, 0, 0.36]}}


def run(*events, duration=3, **scenario):
    """Each event is a time and a control_mode, or a whole event."""
    listed = [
        {"at": each[0], "set": {"control_mode": each[1]}} if isinstance(each, tuple) else each
        for each in events
    ]
    return simulate({"duration": duration, "events": listed, **scenario})


def flights(trace):
    """Return the rows of each stretch of more than 0.2 s with no foot on the ground."""
    aloft = np.flatnonzero(sum(trace[f"contact{leg}"] for leg in range(4)) == 0)
    stretches = np.split(trace[aloft], np.flatnonzero(np.diff(aloft) > 1) + 1)
    return [each for each in stretches if len(each) and np.ptp(each["t"]) > 0.2]


def ahead(rows, yaw):
    return rows["x"] * np.cos(yaw) + rows["y"] * np.sin(yaw)


def turn(trace):
    yaw = trace["yaw"][0]
    return np.trapezoid(trace["wy"] * np.cos(yaw) - trace["wx"] * np.sin(yaw), trace["t"])


def assert_stands(trace):
    last = trace[-1]
    assert not trace["trunk_contact"].any() and not trace["estop"].any()
    assert all(last[f"contact{leg}"] for leg in range(4))
    assert last["z"] == pytest.approx(trace["z"][0], rel=0.1)
    assert max(abs(last[name]) for name in ("roll", "pitch", "vx", "vy", "vz")) < 0.1


@pytest.mark.parametrize("physics", ["native", "mujoco"])
@pytest.mark.parametrize("name", ["backflip", "jump"])
def test_the_shipped_scenario_lands_and_trots_away(name, physics):
    if physics == "mujoco":
        pytest.importorskip("mujoco")
    changes = {"physics": physics, "start": Start(yaw=2.5)}
    trace = simulate(load_scenario(name).model_copy(update=changes))
    stunt = trace[trace["t"] < 3.5]
    (flight,) = flights(trace)
    assert_stands(stunt)
    assert turn(stunt) == pytest.approx(-2 * np.pi * (name == "backflip"), abs=0.1)
    assert np.abs(stunt["est_z"] - stunt["z"]).max() < 0.02
    if name == "jump":
        assert np.ptp(ahead(flight, 2.5)) > 0.75 and ahead(stunt, 2.5)[-1] > 1.0
    assert np.ptp(ahead(trace[trace["t"] >= 6], 2.5)) == pytest.approx(1.0, abs=0.15)


@pytest.mark.parametrize("mode", [FLIP, JUMP])
def test_cheetah_3_does_both(mode):
    trace = run((0, mode), robot="cheetah-3", duration=3.5)
    assert_stands(trace)
    assert len(flights(trace)) == 1


@pytest.mark.parametrize(
    ("robot", "mode", "seed", "roll"),
    [("mini-cheetah", FLIP, 3, 3)]
    + [heavy(r, m, 9, a) for r in ("m", "3") for m in (FLIP, JUMP) for a in (0, -3)],
)
def test_it_lands_square_though_its_sides_differ(robot, mode, seed, roll):
    trace = run((0, mode), robot=robot, seed=seed, terrain=slope(roll=roll), duration=3.3)
    (flight,) = flights(trace)
    assert abs(flight["roll"][-1]) < 0.2 and not (trace["estop"] + trace["trunk_contact"]).any()


def test_the_originals_flip_lands():
    path = str(shared_file("original-config/mc_flip.dat"))
    trace = run({"set": {"backflip_plan": path, "control_mode": FLIP}})
    assert_stands(trace)
    assert turn(trace) == pytest.approx(-2 * np.pi, abs=0.1)


def test_it_plays_once_for_each_request():
    trace = run((0, FLIP), (5, JUMP), duration=8)
    assert [flight["control_mode"][0] for flight in flights(trace)] == [FLIP, JUMP]
    assert_stands(trace)


def test_it_follows_a_walk():
    trace = run(
        (0, 4), {"velocity": [0.5, 0, 0.5]}, {"at": 1, "velocity": [0, 0, 0]}, (2, FLIP), duration=6
    )
    assert [flight["control_mode"][0] for flight in flights(trace)] == [FLIP]
    assert_stands(trace)


def test_a_request_in_the_air_waits_for_the_landing_but_passive_does_not():
    trace = run((0, FLIP), (1.3, 1))
    (flight,) = flights(trace)
    assert flight["t"][0] < 1.3 < flight["t"][-1] and (flight["control_mode"] == FLIP).all()
    assert trace["control_mode"][-1] == 1
    assert_stands(trace)
    assert run((0, FLIP), (1.3, 0), duration=1.304)["control_mode"][-1] == 0


def test_a_request_in_the_crouch_calls_it_off():
    trace = run((0, FLIP), (0.7, 1))
    assert not flights(trace) and trace["control_mode"][-1] == 1
    assert_stands(trace)


@pytest.mark.parametrize(
    ("scenario", "events", "reason"),
    [
        ({"start": {"pose": "lying"}, "duration": 5}, [], "refused: the robot is not standing"),
        ({"start": {"pose": "back"}, "duration": 5}, [], "refused: "),
        ({}, [(0, 4), {"velocity": [1, 0, 0]}], "refused: the robot is moving at"),
        ({"payload": 4}, [(0, 1)], "called off: the feet carry 1"),
        ({"terrain": slope(roll=6), "duration": 1.1}, [], "refused: the ground slopes sideways"),
        ({"duration": 1.1}, [LIFT], "refused: the feet do not carry the robot"),
        ({}, [LIFT | {"at": 1.2}], "called off: the feet do not carry the robot"),
    ],
)
def test_a_robot_that_is_not_ready_says_why(capsys, scenario, events, reason):
    trace = run(*events, (1, FLIP), **scenario)
    assert f"BackFlip is {reason}" in capsys.readouterr().err
    assert trace["z"].max() < 0.35


def test_a_robot_with_no_plan_is_told_how_to_make_one(capsys, tmp_path):
    content = load_robot("mini-cheetah").description.model_dump(mode="json") | {"name": "cub"}
    (tmp_path / "cub.yaml").write_text(yaml.safe_dump(content))
    trace = run((0, 1), (0.1, JUMP), robot=str(tmp_path / "cub.yaml"), duration=0.2)
    assert "shipped for cub. Make one with `cheetah-robot plan jump`" in capsys.readouterr().err
    assert (trace["control_mode"] == 1).all()
