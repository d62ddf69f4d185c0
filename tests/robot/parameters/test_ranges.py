"""Ranges that follow the robot: an edit beyond one is refused, and a file is brought into it."""

import pytest

from cheetah import InputError, Robot, load_robot, parameter
from cheetah.parameters import Gains
from robot import RobotController, RobotRunner
from robot.log.analysis.rerun import rerun_log
from robot.log.read.reader import Log
from robot.parameter_files import read_parameter_file
from sim.engine.run import simulate
from sim.experiments.grid import Grid
from sim.scenario.format import make_scenario

HERE = f"{__file__}:Ranged"


class Ranged(RobotController):
    class Parameters(RobotController.Parameters):
        lift: float = parameter(
            0.05, "Lift", "m", gt=0, le=2, within=lambda robot: (0.01, robot.stand_height / 2)
        )
        gains: Gains = parameter((10, 20, 40), "Gains", times=(0, 2))
        period: float | None = parameter(None, "Period", "s", within=(0.2, 0.6))
        count: int = parameter(3, "Count", times=(0.5, 1.5))
        reach: float = parameter(0.1, "Reach", "m", ge=0, le=lambda robot: robot.stand_height)

    def run(self):
        self.legs.command.kd_joint = self.parameters.lift


class Wide(Ranged):
    modes = {1: "Sit", 7: "Beg"}  # noqa: RUF012

    class Parameters(RobotController.Parameters):
        lift: float = 0.05


def test_the_range_follows_the_robot():
    small, large = RobotRunner(Ranged, "m"), RobotRunner(Ranged, "3")
    large.set_parameters({"lift": 0.2})
    for runner in small, large:
        most = runner.parameters.schemas()["lift"]["maximum"]
        assert most == pytest.approx(runner.robot.stand_height / 2)
        runner.set_parameters({"lift": most})
        for beyond in 1.01 * most, 50:
            with pytest.raises(InputError, match=f"at least 0.01 and at most {most} "):
                runner.set_parameters({"lift": beyond})


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"gains": [20, 41, 0]}, r"gains\[1\]: got 41.0; expected .* at most 40"),
        ({"period": "0.1"}, "period: got 0.1; expected a finite number, at least 0.2"),
        ({"count": 5}, "count: got 5; expected a whole number, at least 2 and at most 4"),
        ({"reach": 0.4}, "reach: got 0.4; expected"),
    ],
)
def test_an_edit_beyond_the_range_is_refused(edit, said):
    with pytest.raises(InputError, match=said):
        RobotRunner(Ranged, "m").set_parameters(edit)


def test_a_parameter_file_is_brought_in_with_one_warning(tmp_path):
    runner = RobotRunner(Ranged, "3")
    (path := tmp_path / "a.yaml").write_text("Lift: 1\ngains: [1e6, '50', 7]\nperiod: 0\ncount: 9")
    values, warning = read_parameter_file(path, runner.parameters.schemas())
    assert values == {"lift": 0.225, "gains": [20, 40, 7], "period": 0.2, "count": 4}
    assert "lift from 1 to 0.225, gains[0] from 1e+06 to 20" in warning and "\n" not in warning
    runner.set_parameters(values)


@pytest.mark.parametrize("text", ["lift: 3", "lift: 0", "lift: .nan", "lift: yes", "reach: 1"])
def test_what_no_file_may_hold_is_still_refused(tmp_path, text):
    runner = RobotRunner(Ranged, "m")
    (path := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match="expected"):
        runner.set_parameters(read_parameter_file(path, runner.parameters.schemas())[0])


def test_a_robots_own_values_are_brought_in():
    given = {"parameters": {"LIFT": 1, "gains": [99, 99, 99]}}
    runner = RobotRunner(Ranged, Robot(load_robot("3").description.model_copy(update=given)))
    assert runner.parameters.user.current.gains == (20, 40, 80)
    (event,) = runner.outbox.take()
    assert "lift from 1 to 0.225" in event["notice"]


def test_a_scenario_is_brought_in_with_one_warning(tmp_path, capsys):
    events = [{"at": 0, "set": {"lift": 1}}, {"at": 0.01, "set": {"lift": 0.001}}]
    scenario = {"robot": "3", "controller": HERE, "duration": 0.02, "events": events}
    simulate(scenario, tmp_path / "a.lcm")
    (warning,) = [line for line in capsys.readouterr().err.splitlines() if "Warning" in line]
    assert "lift from 1 to 0.225, lift from 0.001 to 0.01" in warning
    assert Log(tmp_path / "a.lcm").runs[0].header.parameters["lift"] == 0.225


def test_a_log_from_a_wider_range_is_rerun_with_one_warning(tmp_path, capsys):
    events = [{"at": 0, "set": {"lift": 1}}, {"at": 0.01, "set": {"lift": 1.5}}]
    scenario = {"controller": f"{__file__}:Wide", "duration": 0.02, "events": events}
    simulate(scenario, tmp_path / "a.lcm")
    result = rerun_log(Log(tmp_path / "a.lcm"), controller=HERE)
    assert result["logged"] == 1 and "beyond their ranges" in result["doubt"]
    assert capsys.readouterr().err.count("Warning") == 1


@pytest.mark.parametrize("vary", ["lift=0.1,1", "events[0].set.Lift=0.1,1", "gains[0]=1,99"])
def test_a_sweep_refuses_what_it_would_have_to_change(vary):
    scenario = make_scenario({"controller": HERE, "events": [{"at": 1, "set": {"lift": 0.1}}]})
    with pytest.raises(InputError, match="at most"):
        Grid(scenario, [vary])


@pytest.mark.parametrize("mode", ["5", "51", "-1", "2000", "WALK", "[1]"])
def test_a_forks_own_mode_is_ignored(tmp_path, mode):
    schemas = RobotRunner(Wide, "m").parameters.schemas()
    (path := tmp_path / "a.yaml").write_text(f"control_mode: {mode}\nlift: 0.1")
    values, warning = read_parameter_file(path, schemas)
    assert values == {"lift": 0.1} and "ignored: control_mode" in warning
    path.write_text("control_mode: 7.0")
    assert read_parameter_file(path, schemas) == ({"control_mode": 7}, "")
