"""Robots that are known only from a URDF, with no settings."""

import pytest

from scripts.robot_trials import PHYSICS, TRIALS
from tests.cheetah.model.test_urdf import PUBLISHED, urdf_of
from tests.marks import heavy

UNSEEN = ["2.5 kg", "55 kg, all at once", "Knees forward"]
CASES = [(name, physics) for name in PUBLISHED + UNSEEN for physics in PHYSICS]
QUICK = [("go2", "mujoco"), ("2.5 kg", "native")]


@pytest.mark.parametrize(
    ("name", "physics"), [case if case in QUICK else heavy(*case) for case in CASES]
)
def test_it_stands_trots_paces_takes_kicks_and_gets_up(name, physics, tmp_path):
    if physics == "mujoco":
        pytest.importorskip("mujoco")
    shared = {"robot": str(urdf_of(name, tmp_path)), "physics": physics}
    assert [kind for kind in TRIALS if kind != "back" and TRIALS[kind](shared) is None] == []
