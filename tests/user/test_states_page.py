"""docs/control/states.md is true, and so are the scenarios that it names."""

import re
import runpy

import pytest

from sim.engine.run import simulate
from sim.scenario.format import load_scenario
from tests.test_docs import ROOT, block
from tests.user.driving import ask, drive, modes
from user.mit_controller import MITController

PAGE = (ROOT / "docs/control/states.md").read_text("utf-8")
SCENARIOS = {"stand-up": 1, "balance": 3, "recovery": 6, "joint-pd": 51, "impedance": 52}


def test_the_diagram_is_current():
    drawn = runpy.run_path(str(ROOT / "scripts/state_diagram.py"))["diagram"]()
    assert block("docs/control/states.md", "mermaid", "") == drawn, (
        "run python scripts/state_diagram.py"
    )


def test_the_table_has_every_state():
    listed = {int(mode): name for mode, name in re.findall(r"^\| (\d+) \| \[?(\w+)", PAGE, re.M)}
    assert listed == MITController().modes


@pytest.mark.parametrize(("name", "mode"), SCENARIOS.items())
def test_a_shipped_scenario_shows_its_state_and_ends_standing(name, mode):
    trace = simulate(load_scenario(name))
    assert f"`{name}`" in PAGE and mode in modes(trace) and not trace["estop"].any()
    assert trace["z"][-1] > 0.26


def test_a_users_state_runs_once_for_each_request(tmp_path):
    (tmp_path / "bow.py").write_text(block("docs/control/states.md", "python", "class Bow"))
    events = ask(0.1, 20), ask(2.5, 1), ask(2.6, 20)
    trace = drive(*events, controller=f"{tmp_path}/bow.py:Polite", duration=2.7).trace
    assert modes(trace) == [1, 20, 1, 20] and trace["pitch"].max() > 0.15
