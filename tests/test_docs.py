"""The code in the documentation runs, and does what the text says."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from cheetah import load_robot
from cheetah.policy import Policy, load_description
from cheetah.trajectory import load_trajectory
from sim.engine.run import simulate
from sim.scenario.format import load_scenario

ROOT = Path(__file__).parents[1]
each_release = pytest.mark.parametrize(
    "tutorials", ["docs/start/tutorials.md", "tests/data/tutorials-0.1.0.md"], ids=["now", "0.1.0"]
)


def block(page, language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    (found,) = [each for each in blocks if containing in each]
    return found


@pytest.fixture
def run(tmp_path):
    def run(name, page="docs/control/controllers.md", **keys):
        (tmp_path / "mine.py").write_text(block(page, "python", f"class {name}("))
        trace = simulate({"controller": f"{tmp_path}/mine.py:{name}", "duration": 3, **keys})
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


@each_release
def test_bow(run, tutorials):
    assert 0.05 < run("Bow", tutorials)["pitch"].mean() < 0.16


@each_release
def test_the_new_gait(tmp_path, tutorials):
    code = block(tutorials, "python", "class Prance(")
    (tmp_path / "prance.py").write_text(code)
    (tmp_path / "prance.yaml").write_text(block(tutorials, "yaml", "prance.py"))
    trace = simulate(load_scenario(tmp_path / "prance.yaml"))[-2000:]
    assert len(code.splitlines()) < 40 and not trace["estop"].any()
    assert (trace["vx"].mean(), trace["pitch"].mean()) == pytest.approx((0.6, -0.1), abs=0.04)
    in_the_air = np.diff(trace["t"][trace["contact0"] > 0])
    assert np.count_nonzero(in_the_air > 0.1) == pytest.approx(4 / 0.4, abs=1)


@each_release
def test_the_estimator(run, tutorials):
    walking = {"set": {"control_mode": 4}, "velocity": [0.8, 0, 0]}
    trace = run("WalkByOdometry", tutorials, events=[walking])
    assert trace["vx"].mean() == pytest.approx(0.8, abs=0.08)
    assert np.abs(trace["est_z"] - trace["z"]).max() < 0.01


@each_release
def test_own_mujoco_loop(capsys, tutorials):
    pytest.importorskip("mujoco")
    exec(block(tutorials, "python", "RobotRunner("), {})
    assert capsys.readouterr().out == "0.8 m/s\n"


def test_hover(run):
    stance = load_robot("m").stand_pose[0]
    last = run(
        "Hover", "docs/control/joints.md", events=[{"set": {"go_home": True}}], condition="ideal"
    )[-1]
    assert [last[f"q{j}"] for j in range(3)] == pytest.approx(stance, abs=0.03)  # friction


def test_the_unitree_joint():
    exec(block("docs/control/joints.md", "python", "MotorCmd("), names := {})
    assert names["torque"] == pytest.approx(7)


def test_the_policy_and_trajectory_files(tmp_path):
    (tmp_path / "policy.yaml").write_text(block("docs/control/policies.md", "yaml", "default_pose"))
    assert Policy(load_description(tmp_path / "policy.yaml"), None, load_robot("go1")).kp.all()
    for language, duration in (("csv", 1.2), ("yaml", 1.5)):
        (file := tmp_path / f"a.{language}").write_text(
            block("docs/control/trajectories.md", language, "")
        )
        assert load_trajectory(file, load_robot("m")).curve.duration == duration


def test_scenario():
    trace = simulate(yaml.safe_load(block("docs/simulate/scenarios.md", "yaml", "events:")))
    assert trace["t"][trace["estop"].argmax()] == pytest.approx(8, abs=0.02)
    assert not trace["trunk_contact"][:4000].any()
