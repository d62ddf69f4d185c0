"""The benchmark's arithmetic and output. No test depends on how long anything takes."""

import json

import pytest
from click.testing import CliRunner

from cheetah.extras import install_advice
from sim.bench import timing
from sim.bench.trot import trotting
from sim.cli.main import main
from tests.marks import heavy


def test_a_ratio_uses_the_yardstick_of_its_own_repeat():
    speeds = [1.0, 3.0, 1.5]  # the machine slows down, and recovers
    times = [dict.fromkeys(timing._ROWS, 27e-6 * speed) for speed in speeds]
    result = timing.summarise(times, [{"yardstick": 10e-6 * speed} for speed in speeds])
    expected = {"time_us": 40.5, "ratio_to_original": 2.7 / 13.5}
    assert result["stages"]["tick_mean"] == pytest.approx(expected)


def test_timing_does_not_change_the_run():
    with trotting() as timed, trotting() as untouched:
        timed.time_ticks(0.1), timed.time_stages(0.1), timed.time_physics(0.1)
        untouched.advance(0.3)
        assert timed.simulation.truth.raw == untouched.simulation.truth.raw


@pytest.mark.parametrize("peers", [True, heavy(False)])
def test_the_command_prints_and_saves_every_stage(tmp_path, monkeypatch, peers):
    if peers:
        pytest.importorskip("pinocchio")
    else:
        monkeypatch.setattr(timing, "_has", lambda module: False)
    file = tmp_path / "bench.json"
    result = CliRunner().invoke(
        main, ["bench", "--repeats", "1", "--no-start-up", "--json", str(file)]
    )
    assert result.exit_code == 0, result.exception
    stages = json.loads(file.read_text())["stages"]
    assert all(stages[name]["time_us"] > 0 for name in timing._ROWS)
    assert all(row.title in result.stdout for row in timing._ROWS.values())
    assert ("ratio_to_original" in stages["tick_mean"]) == peers
    assert (f"need Pinocchio: {install_advice('bench')}" in result.stdout) != peers
