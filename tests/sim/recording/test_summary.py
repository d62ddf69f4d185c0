"""What the summary says of a run."""

import numpy as np
import pytest

from cheetah import load_robot
from robot.log.analysis.energy import cost_of_transport
from robot.log.analysis.plots import Series
from robot.log.read.reader import Log
from sim import ControllerError, simulate
from sim.engine.run import run_scenario
from sim.experiments.runs import Run, perform
from sim.recording.summary import Summary
from sim.recording.trace import ROW
from sim.scenario.file_bundle import FileBundle
from sim.scenario.format import load_scenario, make_scenario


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


@pytest.mark.parametrize("robot", ["mini-cheetah", "go2"])
def test_touching_a_wall_is_no_fall_but_lying_down_is(compiled, robot):
    wall = {"type": "box", "depth": 0.2, "width": 8, "height": 1, "position": [0.55, 0, 0.5]}
    terrain = {"floor": {"type": "infinite-plane", "mu": 0.7}, "wall": wall | {"mu": 0.7}}
    walk = {"set": {"control_mode": 4}, "velocity": [0.25, 0, 0]}
    content = {"robot": robot, "duration": 3, "terrain": terrain, "events": [walk]}
    said = str(run_scenario(make_scenario(content), None).summary)
    assert "stayed up" in said and "touched something" in said
    limp = {"robot": robot, "duration": 2, "events": [{"at": 0.1, "set": {"control_mode": 0}}]}
    assert 0.1 < run_scenario(make_scenario(limp), None).summary.fell_at < 1


def summary_of(t, velocity, yaw, block=500):
    """Of a level trunk, and one joint that does 98.1 W of work."""
    rows, summary = np.zeros(len(t), ROW), Summary(load_robot("go1"))
    rows["t"], rows["vx"], rows["vy"] = t, velocity.real, velocity.imag
    rows["yaw"], rows["tau0"], rows["qd0"] = np.angle(np.exp(1j * yaw)), 1e-3, 98.1e3
    for start in range(0, len(t), block):
        summary(rows[start : start + block])
    return summary


@pytest.mark.parametrize("block", [7, 500])
@pytest.mark.parametrize(("turn", "spin"), [(0, 0), (3, 3), (0, 3)], ids=["line", "circle", "spin"])
def test_speed_distance_and_cost_of_a_known_path(block, turn, spin):
    t = np.arange(0, 2.6, 0.002)
    speed = 2.0 * ((t > 0.7) & (t < 2.2))
    summary = summary_of(t, speed * np.exp(1j * turn * t), spin * t, block)
    assert (summary.top_speed, summary.distance) == pytest.approx((2, 3), rel=0.01)
    assert 0.5 <= summary.cost_of_transport(10) < 0.5 * 1.25  # the time at rest is left out


def test_a_short_burst_counts_and_swaying_on_the_spot_does_not():
    t = np.arange(0, 3, 0.002)
    assert summary_of(t, 2.0 * (abs(t - 1) < 0.3) + 0j, 0 * t).top_speed == pytest.approx(2)
    swaying = summary_of(t, 0.2j * np.sin(2 * np.pi * t / 0.27), 0 * t)
    assert swaying.distance < 0.05 and swaying.cost_of_transport(10) is None


def test_a_sweep_and_a_log_give_one_cost_of_transport(compiled, tmp_path):
    walk = {"set": {"control_mode": 4}, "velocity": [0.8, 0, 0.5]}
    scenario, bundle = make_scenario({"duration": 2, "payload": 2, "events": [walk]}), FileBundle()
    swept = perform(bundle, Run.of(scenario, bundle)).figures["cost_of_transport"]
    simulate(scenario, tmp_path / "log")
    run = Series.of(Log(tmp_path / "log").recording(), "", "", None, None)
    _, logged = cost_of_transport(run.t, run.motion, run.robot, run.mass)
    assert logged == pytest.approx(swept, rel=0.03)


@pytest.mark.parametrize(
    "link", ["direct", "spine", pytest.param("shared-memory", marks=pytest.mark.heavy)]
)
def test_simulate_raises_when_the_controller_does(compiled, tmp_path, link):
    (tmp_path / "c.py").write_text(
        "from robot import RobotController\n"
        "class Mine(RobotController):\n"
        "    def run(self):\n"
        "        assert self.time < 0.1, 'my slip'\n"
    )
    with pytest.raises(ControllerError, match=r"(?s)raised at 0\.1.*my slip") as raised:
        simulate({"controller": f"{tmp_path}/c.py:Mine", "link": link, "duration": 1})
    assert raised.value.trace["estop"][-1] == 1
