"""The Go2's policy that `cheetah-sim train` made, as policy-ctrl runs it."""

import shutil

import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.files.shipped import config_folder
from cheetah.policy import load_description
from sim import simulate
from sim.training.trial import follow
from tests.marks import heavy
from tests.reference import shared_file

pytest.importorskip("onnxruntime")

each_command = pytest.mark.parametrize(
    "command", [(1, 0, 0), heavy((0, 0.5, 0)), heavy((0, 0, 1))], ids=["ahead", "left", "turning"]
)


def assert_follows(command, **keys):
    result = follow("go2", command, robot="go2", **keys)
    assert result == pytest.approx(command, abs=0.15 * max(command))


@each_command
def test_it_follows_on_a_worn_robot(command):
    assert_follows(command, condition="worn")


@each_command
def test_it_follows_on_unitrees_model(command):
    pytest.importorskip("mujoco")
    assert_follows(command, physics="mujoco", true_robot=str(shared_file("mjcf/go2.xml")))


def test_it_trots_with_clear_steps_and_then_stands_still():
    events = [
        {"set": {"policy_file": "go2"}, "velocity": [1, 0, 0]},
        {"at": 4, "velocity": [0] * 3},
    ]
    rows = simulate(robot="go2", controller="policy", events=events, duration=6)
    walking = rows[(rows["t"] > 4 - 4 * load_description("go2").clock_period) & (rows["t"] < 4)]
    down = np.column_stack([walking[f"contact{leg}"] for leg in range(4)]) > 0
    assert down.mean(axis=0) == pytest.approx(0.52, abs=0.1)
    assert (down[:, :2] == down[:, :1:-1]).mean() > 0.85 and down.any(axis=1).mean() > 0.95
    assert np.ptp(walking["z"]) < 0.03
    q = np.column_stack([walking[f"q{joint}"] for joint in range(12)]).reshape(-1, 4, 3)
    assert np.ptp(load_robot("go2").foot_positions(q)[..., 2], axis=0).min() > 0.05
    assert all(rows[f"contact{leg}"][-250:].all() for leg in range(4))


def test_a_policy_file_names_its_model_from_its_own_folder(tmp_path):
    file = shutil.copy(config_folder() / "policies" / "go2.yaml", tmp_path)
    with pytest.raises(InputError, match=r"model: .*go2\.onnx: no such model file"):
        simulate(robot="go2", controller="policy", events=[{"set": {"policy_file": file}}])
