import csv
import math
from pathlib import Path

import pytest

CONTROLLERS = """
from robot import RobotController


class Ramp(RobotController):
    class Parameters(RobotController.Parameters):
        slope: float = 1.0

    def run(self):
        self.record("ramp", self.parameters.slope * self.time)
        self.record("pair", [3, -4])


class Level(RobotController):
    class Parameters(RobotController.Parameters):
        level: float = 0.0

    def run(self):
        self.record("ramp", self.parameters.level)
"""
SWEEP = "sweep two.yaml --jobs 1 --vary controller=two.py:Ramp,two.py:Level"


@pytest.fixture(autouse=True)
def _files(project):
    Path("two.py").write_text(CONTROLLERS)
    Path("two.yaml").write_text(
        "duration: 1.2\nevents: [{set: {slope: 2}}, {at: 1, set: {LEVEL: 7}}]"
    )


def column(name):
    return [row[name] for row in csv.DictReader(Path("results.csv").read_text().splitlines())]


def test_controllers_with_other_parameters_are_compared_by_their_signals(command):
    metrics = "--metric signal.ramp:0.9..1.1 --metric signal.pair:RMS --metric signal.ramp:last"
    command(f"{SWEEP} {metrics} --metric signal.ramp:max:..0.5 --plot a.png")
    assert column("error") == ["", ""]
    assert [*map(float, column("signal.ramp:mean:0.9..1.1"))] == pytest.approx(
        [2, 7 * 51 / 101], 1e-5
    )
    assert column("signal.ramp:last") == ["2.4", "7"]
    assert column("signal.ramp:max:0..0.5") == ["1", "0"]
    assert column("signal.pair:rms") == [f"{math.sqrt(12.5):.6g}", "none"]
    assert "already has 2" in command(f"{SWEEP} {metrics}")
    said = command(f"{SWEEP} --metric signal.rmap --metric signal.pair[1]:min")
    assert "already" not in said and "no run has a value of signal.rmap:mean" in said
    assert column("signal.pair[1]:min")[0] == "-4" and column("signal.ramp:last") == ["2.4", "7"]


def test_a_parameter_of_one_controller_is_varied(command):
    command(f"{SWEEP} --vary level=1,2 --metric signal.ramp:max:..0.5")
    assert column("signal.ramp:max:0..0.5") == ["1", "1", "1", "2"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--vary slop=1", "unknown parameter 'slop'"),
        ("--metric true.positon.z", "Did you mean 'true.position.z'"),
        ("--metric signal.ramp:median", "unknown statistic"),
        ("--metric signal.ramp:5..2", "expected SIGNAL:STATISTIC:FROM..TO"),
    ],
)
def test_bad_input_is_refused(command, options, said):
    assert said in command(f"{SWEEP} {options}", status=2)
    assert not Path("results.csv").exists()
