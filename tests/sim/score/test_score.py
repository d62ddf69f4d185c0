import json

import pytest

from sim.score import card, crossings, trials
from sim.score.card import BACKWARD, FORWARD, LEFT, TURN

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
    assert 0 < json.loads((tmp_path / "out.json").read_text())["estimate"]["native"] < 0.015
    assert (tmp_path / "scorecard.png").read_bytes().startswith(b"\x89PNG")
