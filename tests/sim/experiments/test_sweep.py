"""What a sweep varies, measures and refuses."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from sim.engine.run import simulate
from sim.experiments.grid import parse_values

SWEEP = "sweep project/hold.yaml --jobs 1"


def rows(name="results.csv"):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.26, 0.3,1e-1,", [0.26, 0.3, 0.1]),
        ("trot,null,true,1,1.0", ["trot", None, True, 1]),
        ("[1,0,0],[2,0,0]", [[1, 0, 0], [2, 0, 0]]),
        ("-1..1,7", [-1, 0, 1, 7]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("../a.py:A,'b,c'", ["../a.py:A", "b,c"]),
    ],
)
def test_values(text, values):
    assert parse_values(text) == values


def test_the_figures_are_those_of_the_trace_of_the_same_scenario(command):
    Path("walk.yaml").write_text(
        "duration: 1.2\nevents: [{set: {control_mode: 4, gait_period: 0.5}}, {velocity: [0, 0, 0]}]"
    )
    varied = "Gait-Period=0.3 events[1].velocity[0]=0.6 start.yaw=2 kp_body[2]=150 payload=1"
    command("sweep walk.yaml --json out.json", *(f"--vary={each}" for each in varied.split()))
    settings = {"control_mode": 4, "gait_period": 0.3, "kp_body": [100, 100, 150]}
    events = [{"set": settings, "velocity": [0.6, 0, 0]}]
    trace = simulate({"duration": 1.2, "start": {"yaw": 2}, "payload": 1, "events": events})

    c, s = np.cos(trace["yaw"]), np.sin(trace["yaw"])
    miss = np.hypot(c * trace["vx"] + s * trace["vy"] - 0.6, c * trace["vy"] - s * trace["vx"])
    power = sum((trace[f"tau{j}"] * trace[f"qd{j}"]).clip(0) for j in range(12)).mean()
    (row,) = json.loads(Path("out.json").read_text())
    assert row["gait_period"] == 0.3 and row["fell"] == 0 and row["fell_at"] is None
    assert row["velocity_error"] == pytest.approx(np.sqrt(np.mean(miss**2)), rel=1e-5)
    assert row["final_height"] == pytest.approx(trace["z"][-1], rel=1e-5)
    assert row["power"] == pytest.approx(power, rel=1e-5)
    tilt = np.sqrt(np.mean(trace["roll"] ** 2 + trace["pitch"] ** 2))
    assert row["tilt"] == pytest.approx(tilt, rel=0.01)
    assert row["estimate_error"] < 0.05  # though the estimator's frame is turned by 2 rad
    assert float(rows()[0]["power"]) == row["power"]


def test_a_failed_run_is_a_row_and_text_is_no_formula(command):
    said = command(SWEEP, "--vary", "word=fine,'=1+$\\x$'", "--vary=bend=-0.1", "--plot=a.png")
    good, bad = rows()
    assert good["bend"] == "-0.1" and not good["error"] and good["tilt"]
    assert bad["word"] == "'=1+$\\x$" and not bad["tilt"]
    assert "raised at 0.000 s: ValueError: =1+$\\x$ (hold.py, line " in bad["error"]
    assert "1 failed" in said and Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_a_combination_that_cannot_start_is_a_row(command):
    Path("stand.yaml").write_text("duration: 0.01")
    command("sweep stand.yaml --jobs 1 --vary robot=cheetah-3,m --vary body_height=0.15,0.3")
    assert [bool(row["error"]) for row in rows()] == [True, False, False, False]


def test_without_a_terminal_progress_is_not_a_line_for_each_run(command):
    said = command(f"{SWEEP} --vary seed=1..8")
    assert "0/8" in said and "8/8" in said and said.count("Sweeping") <= 3


def test_it_resumes_grows_and_refuses_to_mix(command, project):
    command(f"{SWEEP} --vary seed=2 --vary bend=0.7,0.8")
    assert "already has 2 of the 4" in command(f"{SWEEP} --vary bend=0.7,0.8 --vary seed=1,2")
    kept = Path("results.csv").read_bytes()
    assert "different sweep" in command(f"{SWEEP} --vary bend=0.7 --vary seed=1,2", status=2)
    project.rename("moved")
    project.mkdir()
    Path("moved/heights.txt").rename(project / "heights.txt")  # which is named by its whole path
    again = "sweep moved/hold.yaml --jobs 1 --vary bend=0.7,0.8 --vary seed=1,2"
    assert "already has 4 of the 4" in command(again)
    Path("moved/code/parts/gains.py").write_text("KP, uses = 31.5, 0\n")
    assert "different sweep" in command(again, status=2)
    assert Path("results.csv").read_bytes() == kept


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--vary sed=1", "Did you mean 'seed'?"),
        ("--vary bend", "expected NAME=VALUE"),
        ("--vary bend=[1,2", "brackets closed"),
        ("--vary bend=0.8,soft", "bend: got 'soft'; expected a finite number"),
        ("--vary seed=1,-1", "seed: got -1"),
        ("--vary bend=0.1..0.5", "expected a rising range"),
        ("--vary seed=1..1000 --vary count=1..1000", "limit of 100,000"),
        ("--vary seed=0..1e30", "limit of 100,000"),
        ("--vary bend=1 --vary BEND=2", "twice"),
        ("--vary pair[2]=1", "the list has 2"),
        ("--vary terrain.hill.mu=1", "Write it out in the scenario"),
        ("--vary terrain=nowhere.yaml", "no such terrain file"),
        ("--vary seed=1 --metric speed", "Did you mean 'top_speed'?"),
        ("--vary seed=1 --out project/heights.txt", "overwrite an input"),
        ("--vary seed=1 --json results.csv", "need a file each"),
        ("--vary seed=1 --plot a.gif", ".png"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(command, options, said):
    assert said in command(f"{SWEEP} {options}", status=2)
    assert not Path("results.csv").exists()
