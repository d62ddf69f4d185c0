"""cheetah-robot plan."""

import sys

import pytest
from click.testing import CliRunner

from robot.cli.main import main
from sim.engine.run import simulate


def plan(*arguments):
    return CliRunner().invoke(main, ["plan", *map(str, arguments)])


def test_a_jump_goes_as_far_as_it_was_planned_to(tmp_path):
    pytest.importorskip("casadi")
    assert plan("jump", "--distance", 0.7, "--out", tmp_path / "hop.yaml").exit_code == 0
    changes = {"jump_plan": str(tmp_path / "hop.yaml"), "control_mode": 11}
    trace = simulate({"duration": 3, "events": [{"set": changes}]})
    assert trace["x"][-1] == pytest.approx(0.7, abs=0.07)
    assert not trace["trunk_contact"].any()


@pytest.mark.heavy
def test_a_failed_solve_says_so_and_keeps_the_old_file(tmp_path, monkeypatch):
    pytest.importorskip("casadi")
    monkeypatch.setattr("cheetah.plans.optimizer.MAX_ITERATIONS", 1)
    (out := tmp_path / "old.yaml").write_text(old := "motion: jump\nrows: []")
    result = plan("backflip", "--out", out)
    assert (result.exit_code, out.read_text()) == (1, old)
    assert "no motion was found within the limits of mini-cheetah" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("jump --distance nan --out a.yaml", "distance: got nan"),
        ("jump --distance 50 --out a.yaml", "expected 0 to 4"),
        ("backflip --distance 1 --out a.yaml", "a distance is for a jump"),
        ("jump --out a.dat", "written as YAML"),
        ("jump --out nowhere/a.yaml", "no folder"),
        ("jump --robot mini-cheeta --out a.yaml", "Did you mean 'mini-cheetah'"),
    ],
)
def test_bad_input_is_answered_before_any_solving(tmp_path, monkeypatch, arguments, cause):
    pytest.importorskip("casadi")
    monkeypatch.chdir(tmp_path)
    result = plan(*arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr


def test_without_casadi_the_answer_is_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "casadi", None)
    result = plan("jump", "--out", tmp_path / "a.yaml")
    assert result.exit_code == 2
    assert "pip install 'cheetah-control[plan]'" in result.stderr
