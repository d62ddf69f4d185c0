from importlib.util import find_spec

import numpy as np
import pytest
import yaml

from cheetah import InputError
from cheetah.policy import load_description
from robot import RobotRunner
from tests.onnx_models import linear_model
from tests.reference import shared_file
from tests.user.driving import at, columns, drive
from user.policy_controller import PolicyController

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs ONNX Runtime")


def run(model, *events, file="go1", **keys):
    chosen = at(0, policy_file=file, policy_model=str(model))
    return drive(chosen, *events, controller="policy", robot="go1", **keys)


@pytest.mark.parametrize("physics", ["native", "mujoco"])
@pytest.mark.parametrize(("command", "pose"), [((1, 0, 0), "lying"), ((0, 0, 1), "standing")])
def test_the_go1_policy_tracks_its_command_on_our_estimator(physics, command, pose):
    if physics == "mujoco":
        pytest.importorskip("mujoco")
    model = shared_file("policy/go1_policy.onnx")
    keys = {"physics": physics, "start": {"pose": pose}, "duration": 6}
    t = run(model, {"velocity": command}, **keys).trace[-1500:]
    forward = t["vx"] * np.cos(t["yaw"]) + t["vy"] * np.sin(t["yaw"])
    assert (forward.mean(), t["wz"].mean()) == pytest.approx(command[::2], abs=0.15)
    assert not t["estop"].any() and not t["trunk_contact"].any()


@pytest.mark.parametrize(("interpolate", "changes"), [(False, 10), (True, 100)])
def test_it_rises_gently_and_then_acts_at_its_rate(tmp_path, interpolate, changes):
    weights, targets = np.zeros((48, 12)), []
    weights[45, 2] = 0.1  # vx straightens FR's knee
    file = tmp_path / "policy.yaml"
    content = load_description("go1").model_dump(mode="json")
    file.write_text(yaml.safe_dump(content | {"interpolate": interpolate}))
    trace = run(
        linear_model(tmp_path / "a.onnx", weights, batch="n"),
        {"at": 2.5, "velocity": [1, 0, 0], "ramp": 0.5},
        file=str(file),
        start={"pose": "lying"},
        duration=3.1,
        watch=lambda simulation: targets.append(simulation.link.commands.q_des[0, 2]),
    ).trace
    assert np.abs(columns(trace[50:], "qd")).max() < 4 and trace["z"][-1] > 0.22
    assert np.count_nonzero(np.diff(targets[1300:1401])) == changes
    assert targets[-1] == pytest.approx(1.8 - 0.5 * 0.1)


def test_an_action_that_is_not_finite_and_a_fall_both_end_in_damping(tmp_path):
    broken = run(linear_model(tmp_path / "a.onnx", np.full((48, 12), np.nan)), duration=0.5)
    assert broken.trace["estop"][-1] and "not finite" in broken.said[0]
    still = linear_model(tmp_path / "b.onnx", np.zeros((48, 12)))
    fallen = run(still, start={"pose": "back"}, duration=0.1)
    assert fallen.trace["estop"].all() and "fell" in fallen.said[0]


def test_without_a_policy_it_says_so_and_damps():
    result = drive(controller="policy", duration=0.01)
    assert result.said == ["The legs are damping. Set policy_file and policy_model."]


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((45, 12), r"\[1, 45\].*\[1, 48\]"),
        ((48, 8), r"\[1, 8\].*\[1, 12\]"),
        (None, "no ONNX model"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_with_both_shapes(tmp_path, shape, cause):
    path = tmp_path / "a.onnx"
    linear_model(path, np.zeros(shape)) if shape else path.write_text("weights")
    with pytest.raises(InputError, match=cause):
        RobotRunner(PolicyController, "go1").set_parameters(
            {"policy_file": "go1", "policy_model": path}
        )
