import json

import numpy as np
import pytest

from cheetah import InputError
from sim.recording.trace import ROW
from sim.scenario.condition import Condition
from sim.score import card, crossings, trials
from sim.score.card import BACKWARD, FORWARD, LEFT, TURN
from sim.score.report import table
from sim.score.run import run_card

MUSTS = {
    "trot": (trials.speed(3.0, "trot", [FORWARD]), 3.0),
    "sideways": (trials.speed(1.8, "trot", [LEFT]), 1.8),
    "yaw rate": (trials.speed(6, "trot", [TURN], tolerance=0.05), 6),
    "kick": (trials.kick(4.9, [BACKWARD]), 4.9),
    "step": (crossings.step(12), 12),
    "stairs": (crossings.stairs(8), 8),
    "slope": (crossings.slope(23), 23),
    "payload": (trials.payload(9), 9),
    "friction": (trials.friction(0.1), 0.1),
}


@pytest.mark.parametrize("name", MUSTS)
def test_the_robot_passes_a_trial_well_inside_its_limit(name):
    each, figure = MUSTS[name]
    assert list(each)[-1]({}) == pytest.approx(figure, rel=0.03)


@pytest.mark.parametrize(
    "each", [crossings.step(60), trials.payload(80), crossings.slope(40), trials.kick(30, [LEFT])]
)
def test_the_impossible_fails(each):
    assert next(each)({}) is None


def test_the_search_finds_the_hardest_value_that_passes_every_trial(monkeypatch):
    def two_trials(value):
        return iter([lambda _: value - 0.25, lambda _: value if value <= 6 else None])

    monkeypatch.setitem(card.TESTS, "toy", card.Test("Toy", "", None, tuple(range(20)), two_trials))
    assert card.find_limit("toy", {}) == 5.75


def test_the_command_prints_saves_and_draws(start, tmp_path):
    program = start("cheetah-sim", "score", "Estimate", "--json", "out.json", "--jobs", "1")
    assert program.process.wait(300) == 0
    assert 0 < json.loads((tmp_path / "out.json").read_text())["estimate"]["native"] < 0.03
    assert (tmp_path / "scorecard.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def asked(monkeypatch):
    """The keys of each run, which is not made: it gives 9 s at 1 m/s, touching itself if seed 3."""
    runs = []

    def run(shared, gait, events, **keys):
        runs.append(shared | keys)
        rows = np.zeros(90, ROW)
        rows["t"], rows["x"], rows["vx"] = np.arange(90) / 10, 100, 1
        rows["self_contact"][15] = keys["seed"] == 3
        return rows

    monkeypatch.setattr(trials, "run_until_fall", run)
    monkeypatch.setattr(crossings, "run_until_fall", run)
    return runs


@pytest.mark.parametrize("name", card.TESTS)
def test_every_row_tries_five_robots(name, asked):
    for trial in card.TESTS[name].trials(1):
        trial({})
    assert {keys["seed"] for keys in asked} == set(range(5))


def test_a_speed_does_not_count_if_the_robot_touched_itself_on_the_way(asked):
    assert [trial({}) for trial in trials.speed(1, "trot", [FORWARD])] == [1, 1, 1, None, 1]


def test_a_tolerance_lies_on_top_of_the_chosen_condition(asked):
    assert next(card.TESTS["latency"].trials(25))({"condition": "worn"}) == 25
    assert asked[0]["condition"] == {"like": "worn", "latency": 0.025}


def test_a_larger_robot_gets_larger_trials(asked):
    assert card.find_limit("stairs", {"robot": "cheetah-3"}) == pytest.approx(1.4 * 22)
    assert asked[0]["terrain"]["flight"]["run"] == pytest.approx(1.4 * 0.28)


@pytest.mark.heavy
def test_a_column_for_each_condition_with_another_robot_and_controller():
    conditions, shared = (
        [Condition(), Condition(like="worn")],
        {"robot": "go1", "controller": "jpos"},
    )
    found = run_card(["step"], ["native"], conditions, shared, processes=1)
    assert found.scores == {"step": {"native, healthy": None, "native, worn": None}}
    assert "Original" not in table(found) and "fails" in table(found)
    with pytest.raises(InputError, match="bound needs a controller with the parameter `gait`"):
        run_card(["bound"], ["native"], conditions, shared)
