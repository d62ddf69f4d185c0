"""What the summary says of a run."""

import pytest

from sim.run import run_scenario
from sim.scenario import load_scenario, make_scenario


@pytest.mark.parametrize("height", [-0.5, 2])
@pytest.mark.parametrize(
    ("pose", "outcome", "end"),
    [("standing", "stayed up", "0.29 m high"), ("lying", "never stood", "0.05 m high")],
)
def test_heights_count_from_the_ground_at_the_start(compiled, height, pose, outcome, end):
    terrain = {"ground": {"type": "infinite-plane", "height": height}}
    scenario = make_scenario({"duration": 0.1, "start": {"pose": pose}, "terrain": terrain})
    said = str(run_scenario(scenario, None).summary)
    assert outcome in said and end in said


@pytest.mark.parametrize("physics", ["native", "mujoco"])
def test_physics_that_diverged_is_named(compiled, physics, tmp_path, monkeypatch):
    if physics == "mujoco":
        pytest.importorskip("mujoco")
    monkeypatch.chdir(tmp_path)  # where MuJoCo leaves a log
    kicks = [{"at": 0.1, "kick": [50, 50, -50]}] * 100
    scenario = make_scenario({"duration": 1, "physics": physics, "events": kicks})
    assert "The physics diverged" in str(run_scenario(scenario, None).summary)


def test_a_backflip_is_no_fall_but_one_that_it_gets_up_from_is(compiled):
    assert "stayed up" in str(run_scenario(load_scenario("backflip"), None).summary)
    events = [{"set": {"control_mode": 1}}, {"at": 0.5, "kick": [0, 6, 0]}]
    scenario = make_scenario({"duration": 8, "events": events})
    summary = run_scenario(scenario, None).summary
    assert 0.5 < summary.fell_at < 1.5 and summary.final_height > 0.25
