"""cheetah-robot param, on a running simulator. tests/sim/gui/test_robot_mode.py has a robot."""

import pytest
import yaml
from click.testing import CliRunner

from robot.cli.main import main
from robot.parameter_files import saved_files
from sim import Client


def param(line, status=0):
    result = CliRunner().invoke(main, ["param", *line.split()])
    assert result.exit_code == status and "Traceback" not in result.output, result.output
    return result.output


def test_on_a_simulator(start, tmp_path):
    start("cheetah-sim", "--headless")
    with Client() as sim:
        assert "no controller is attached" in param("save", 2)
        sim.start_controller()
        sim.pause()
        assert param("set Body-Height=0.22 gait = walk").startswith("body_height = 0.22\ngait = w")
        for spelling in ("home_pos=0,-1,0.5", "home_pos 0 -1 0.5", "home_pos=[0, -1, 0.5]"):
            assert param(f"set {spelling}") == "home_pos = 0, -1, 0.5\n"
        assert sim.get("body_height") == 0.22 and param("get body_height gait") == "0.22\nwalk\n"
        assert "* body_height" in param("list") and "gait" not in param("list floor")
        assert "expected a finite number" in param("set gait=trot body_height=tall", 2)
        assert "Did you mean 'gait'" in param("get gate", 2)
        assert "twice" in param("set gait=trot GAIT=walk", 2)
        param("save")
        user = saved_files("mini-cheetah", "MITController")[1]
        assert yaml.safe_load(user.read_text())["gait"] == "walk"
        param(f"save {tmp_path}/mine.yaml")
        param("set body_height=0.25")
        param(f"load {tmp_path}/mine.yaml")
        assert sim.get("body_height") == 0.22


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("list", 1, "For a robot, add --lcm"),
        ("set", 2, "NAME=VALUE"),
        ("set gait", 2, "has no value"),
        ("list --lmc", 2, "no option '--lmc'"),
        ("get kp --original jpos --lcm memq://", 2, "would end it"),
        ("set kp=1 --original mit --lcm memq://", 2, "unknown parameter 'kp'"),
        ("set kp=1 --original spot --lcm memq://", 2, "Accepted: mit, jpos"),
        ("list --lcm nothing://", 2, "cannot open LCM"),
    ],
)
def test_mistakes_are_named(line, status, said):
    assert said in param(line, status)
