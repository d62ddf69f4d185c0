"""The code in the documentation runs, and does what the text says."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from sim.run import simulate

ROOT = Path(__file__).parents[1]


def block(page, language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    (found,) = [each for each in blocks if containing in each]
    return found


@pytest.fixture
def run(tmp_path):
    def run(name):
        (tmp_path / "mine.py").write_text(block("docs/controllers.md", "python", f"class {name}("))
        trace = simulate({"controller": f"{tmp_path}/mine.py:{name}", "duration": 3})
        assert not trace["estop"].any() and not trace["trunk_contact"].any()
        return trace[-500:]

    return run


def test_squat_runs_as_a_program_and_on_both_links(start, tmp_path):
    (tmp_path / "squat.py").write_text(block("README.md", "python", "class Squat"))
    scenario = "controller: squat.py:Squat\nduration: 5\n"
    scenario += "events: [{set: {depth: 0.3, simulation_speed: 1000}}]\n"
    (tmp_path / "direct.yaml").write_text(scenario)
    (tmp_path / "shared.yaml").write_text(f"{scenario}link: shared-memory")
    programs = [
        start("python", "squat.py", "m", "s"),
        start("cheetah-sim", "--headless", "--scenario", "direct.yaml", "--trace", "a.csv"),
        start("cheetah-sim", "run", "direct.yaml", "--trace", "b.csv"),
        start("cheetah-sim", "run", "shared.yaml", "--trace", "c.csv"),
    ]
    for program in programs:
        assert program.status() == 0, program.output
    assert len({(tmp_path / f"{name}.csv").read_bytes() for name in "abc"}) == 1
    trace = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)[100:]
    np.testing.assert_allclose(trace["q2"], 1.6 + 0.6 * np.sin(trace["t"]), atol=0.12)


def test_crouch(run):
    assert run("Crouch")["z"].mean() == pytest.approx(0.24, abs=0.01)


def test_circle(run):
    trace = run("Circle")
    assert np.hypot(trace["vx"], trace["vy"]).mean() == pytest.approx(0.5, abs=0.05)
    assert trace["wz"].mean() == pytest.approx(0.5, abs=0.05)


def test_bow(run):
    assert 0.05 < run("Bow")["pitch"].mean() < 0.16


def test_own_loop():
    names = {}
    exec(block("docs/controllers.md", "python", "RobotRunner("), names)
    assert names["runner"].report.control_mode == 1 and names["commands"].tau_ff.any()


def test_scenario():
    trace = simulate(yaml.safe_load(block("docs/scenarios.md", "yaml", "events:")))
    assert trace["t"][trace["estop"].argmax()] == pytest.approx(8, abs=0.02)
    assert not trace["trunk_contact"][:4000].any()
