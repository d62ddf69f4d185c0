"""Tuning, on a controller whose best values are known."""

import json
from pathlib import Path

import pytest

from cheetah.files.reader import read_yaml
from sim.experiments import tune
from sim.experiments.metrics import UNITS
from sim.experiments.objective import Score
from sim.experiments.runs import Outcome, Run

pytest.importorskip("cma")
TUNE = "tune project/hold.yaml --jobs 1"
UPRIGHT = dict.fromkeys(UNITS, 0.0) | {"fell_at": None, "estop_at": None}


def test_it_levels_a_robot_and_writes_a_file_that_gives_the_checked_score(command):
    Path("bad.yaml").write_text("pair: [1, 0.5]\nbend: 0.7")
    options = "--parameters bad.yaml --vary pair[1]=-0.5..0.6 --cost tilt --check-seeds 1"
    assert "is better" in command(f"{TUNE} {options} --generations 5 --population 4 --json a.json")
    before, after = json.loads(Path("a.json").read_text())["check_seeds"].values()
    assert after["cost"] < 0.5 * before["cost"]
    tuned = read_yaml(Path("tuned.yaml"))
    assert tuned["bend"] == 0.7 and tuned["pair"][0] == 1 and tuned["pair"][1] < 0.4

    files = "parameter_files=[pointer.yaml,tuned.yaml]"
    said = command(f"sweep project/hold.yaml --vary {files} --vary seed=1 --jobs 1 --json b.json")
    assert "Warning" not in said
    assert json.loads(Path("b.json").read_text())[0]["tilt"] == pytest.approx(after["cost"], 1e-5)


def test_it_finds_a_known_minimum_and_sees_through_a_lucky_seed(command, monkeypatch):
    def bowl(bundle, run):
        given = {"bend": 0.8, "count": 1, "pair": [0, 0]} | {str(k): v for k, v in run.settings}
        miss = abs(given["bend"] - 2) + abs(given["count"] - 7) + abs(given["pair"][0] + 0.3)
        return Outcome(UPRIGHT | {"tilt": miss if given["seed"] < 2 else -miss})

    monkeypatch.setattr(tune, "perform", bowl)
    line = f"{TUNE} --vary bend --vary count=1..20 --vary pair=-1..1 --seeds 2 --generations 60"
    assert "NO BETTER" in command(line)
    tuned = read_yaml(Path("tuned.yaml"))
    assert [tuned["bend"], tuned["count"], tuned["pair"][0]] == pytest.approx([2, 7, -0.3], 0.02)
    command(line)
    assert read_yaml(Path("tuned.yaml")) == tuned


def test_no_saving_pays_for_a_fall():
    def score(**figures):
        run = Run(Path(), {"duration": 4}, "")
        return Score.of([(run, Outcome(UPRIGHT | figures if figures else {}))], {"power": 1})

    assert score(power=1) < score(power=1e9) < score(fell_at=3) < score(estop_at=1) < score()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--vary word", "only numbers"),
        ("--vary seed", "not a setting of the controller"),
        ("--vary floor_kp", "not a setting of the controller"),
        ("--vary pair[0]", "give it a range"),
        ("--vary pair[2]=0..1", "no such entry"),
        ("--vary bend=2..1", "LOW below HIGH"),
        ("--vary sensor_timeout=0..1", "above 0"),
        ("--vary bend --vary Bend", "twice"),
        ("--vary bend --cost tilt=nan", "a number other than 0"),
        ("--vary bend --out project/dog.yaml", "overwrite an input"),
        ("--vary bend --cost estop_at --population 4", "it has no estop_at"),
    ],
)
def test_bad_input(command, options, said):
    assert said in command(f"{TUNE} {options}", status=2)
    assert not Path("tuned.yaml").exists()
