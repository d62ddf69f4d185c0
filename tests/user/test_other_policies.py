"""Policies of other makers: their networks, their terms and their files."""

import zipfile

import numpy as np
import pytest
import yaml

from cheetah import InputError, load_robot
from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import StateEstimate
from cheetah.policy import Network, Policy, load_description
from sim import Simulator
from tests.onnx_models import linear_model, recurrent_model
from tests.reference import shared_file
from tests.test_docs import block
from user.policy_controller import PolicyController

pytest.importorskip("onnxruntime")

PAGE = "docs/control/policies.md"
STILL = np.zeros(3)
BY_KIND = [3, 0, 9, 6, 4, 1, 10, 7, 5, 2, 11, 8]  # the motors of Isaac Lab's joints


@pytest.fixture
def file(tmp_path):
    def file(**changes):
        content = load_description("go1").model_dump(mode="json", exclude_defaults=True) | changes
        (path := tmp_path / "policy.yaml").write_text(yaml.safe_dump(content))
        return path

    return file


def running(path, model, controller="policy", terrain=None, **values):
    values |= {"policy_file": path, "policy_model": model}
    return Simulator(robot="go1", controller=controller, terrain=terrain, events=[{"set": values}])


def actions(sim, seconds=1.0):
    """Return each new output of the network."""
    every = sim.record(["signal.action"], seconds)["signal.action"]
    return every[~np.isnan(every[:, 0])][::10]


@pytest.mark.parametrize("names", [("h_in", "h_out"), ("state", "next")])
def test_a_recurrent_networks_memory_is_fed_back_from_zero(file, tmp_path, names):
    model = recurrent_model(tmp_path / "a.onnx", np.full((1, 12), 0.002), *names)
    path = file(observation=[{"term": "constant", "value": 1}])
    with running(path, model) as sim, running(path, model) as other:
        counted = actions(sim)
        np.testing.assert_allclose(counted[:, 0], 0.002 * np.arange(len(counted)), atol=1e-6)
        assert len(counted) > 10 and (actions(other) == counted).all()
        sim.estop()
        sim.step()
        sim.set(control_mode=0)
        assert 0 in actions(sim)[:, 0]


def test_an_encoders_output_joins_the_observation(file, tmp_path):
    oldest = np.zeros((4, 1))
    oldest[0] = 1
    encoder = linear_model(tmp_path / "encoder.onnx", oldest)
    actor = linear_model(tmp_path / "actor.onnx", 0.1 * np.eye(2, 12))
    clock = {"observation": [{"term": "clock", "waves": "sin"}], "clock_period": 1}
    path = file(**clock, encoder={"history": 4})
    with running(path, actor, policy_encoder=encoder) as sim:
        now, earlier = actions(sim)[:, :2].T
        assert now.max() > 0.09 and earlier[3:].tolist() == now[:-3].tolist()
        with pytest.raises(InputError, match="no key `encoder`"):
            sim.set(policy_file="go1")
    with running(path, actor) as sim:
        assert not sim.step(10).report.signals


def test_leg_phases_and_the_action_filter(file):
    clock = {"term": "clock", "phases": [0, 0.5, 0.25, 0], "waves": ["cos", "sin"]}
    path = file(observation=[clock, "last_action"], clock_period=0.08, action_filter=0.75)
    seen = []
    policy = Policy(
        load_description(path), lambda x: seen.append(x) or np.ones(12), load_robot("go1")
    )
    targets = [policy.step(StateEstimate(), LegData(), STILL)[0, 2] for _ in range(3)]
    assert targets == pytest.approx([1.8 - 0.5 * (1 - 0.75**n) for n in (1, 2, 3)])
    assert seen[0][:9] == pytest.approx([1, -1, 0, 1, 0, 0, 1, 0, 0])
    assert seen[1][:9] == pytest.approx([0, 0, -1, 0, 1, -1, 0, 1, 1])


@pytest.mark.parametrize("fastest", ["x", "y"])
def test_a_height_scan_sees_a_box_beside_a_turned_robot(file, tmp_path, capsys, fastest):
    scan = {"term": "height_scan", "x": [0, 0.6, 3], "y": [-0.5, 0.5, 2], "fastest": fastest}
    path = file(observation=[scan | {"offset": 0.1}], action_scale=0)
    box = {
        "type": "box",
        "depth": 0.3,
        "width": 0.3,
        "height": 0.15,
        "position": [-0.5, 0.6, 0.075],
    }
    terrain = {"floor": {"type": "infinite-plane"}, "box": box}
    with running(path, linear_model(tmp_path / "a.onnx", np.eye(6, 12)), terrain=terrain) as sim:
        sim.reset(start={"yaw": np.pi / 2})  # so the box is ahead, and to the left
        seen = actions(sim, 1.5)[-1, :6]
        level = sim.state().position[2] - 0.1
        assert seen == pytest.approx([level] * 5 + [level - 0.15], abs=0.025)
        sim.set(map_rate=0)
        assert actions(sim)[-1, :6] == pytest.approx([level] * 6, abs=0.025)
    assert "no fresh map" in capsys.readouterr().err


def test_the_order_of_a_scan(file):
    for fastest, expected in (("x", [0, 1, 10, 11]), ("y", [0, 10, 1, 11])):
        scan = {"term": "height_scan", "x": [0, 1, 2], "y": [0, 10, 2], "fastest": fastest}
        policy = Policy(load_description(file(observation=[scan])), None, load_robot("go1"))
        policy.ground = lambda x, y: -x - y
        assert policy.observe(StateEstimate(), LegData(), STILL).tolist() == expected


def test_a_term_in_python(file, tmp_path, capsys):
    exec(block(PAGE, "python", "class WithTilt"), names := {})
    path = file(observation=[{"term": "python", "name": "tilt", "length": 2}, "gravity"])
    model = linear_model(tmp_path / "a.onnx", 0.1 * np.eye(5, 12))
    with running(path, model, names["WithTilt"]) as sim:
        last = actions(sim)[-1]
        assert last[0] and last[:2].tolist() == (-last[2:4]).tolist()
        sim.reset(controller=PolicyController)
        assert sim.step(5).estop and "unknown Python term 'tilt'" in capsys.readouterr().err


def deploy_file(path, observations, **action):
    ranges = {
        "lin_vel_x": [-0.5, 1],
        "lin_vel_y": [-0.4, 0.4],
        "ang_vel_z": [-1, 1],
        "heading": None,
    }
    pose = [0.1, -0.1, 0.1, -0.1] + [0.9] * 4 + [-1.8] * 4
    action = {"clip": None, "joint_names": [".*"], "joint_ids": None, "offset": pose} | action
    content = {
        "joint_ids_map": BY_KIND,
        "step_dt": 0.02,
        "stiffness": [*range(30, 42)],
        "damping": [0.5] * 12,
        "default_joint_pos": pose,
        "commands": {"base_velocity": {"ranges": ranges}},
        "actions": {"JointPositionAction": {"scale": [0.25] * 12} | action},
        "observations": observations,
    }
    path.write_text(yaml.safe_dump(content, sort_keys=False))
    return path


def test_a_deploy_file_of_unitree_rl_lab(tmp_path):
    usual = {"params": {}, "clip": None, "history_length": 1}
    observations = {
        "base_ang_vel": usual | {"clip": [-10, 10], "scale": [0.2] * 3, "history_length": 2},
        "velocity_commands": usual | {"params": {"command_name": "base_velocity"}},
        "joint_vel_rel": usual | {"scale": [0.5] * 12},
        "gait_phase": usual | {"params": {"period": 0.08}, "scale": [1, 1]},
    }
    path = deploy_file(tmp_path / "deploy.yaml", observations, clip=[[-2, 1]] * 12)
    seen, robot = [], load_robot("go2")
    policy = Policy(load_description(path), lambda x: seen.append(x) or 8 * np.eye(12)[6], robot)
    estimate, legs = StateEstimate(), LegData()
    legs.qd[1, 0] = 4  # FL's ab/ad, which is Isaac Lab's first joint
    for rate in (1, 50):
        estimate.omega_body = rate
        targets = policy.step(estimate, legs, np.array([-2.0, 0.1, 3]))
    assert seen[1] == pytest.approx([0.2] * 3 + [2] * 3 + [-0.5, 0.1, 1, 2] + [0] * 11 + [1, 0])
    assert policy.kp.ravel().tolist() == [*range(30, 42)]
    assert targets[:, 1] == pytest.approx([-0.9, -0.9, -0.9, -1])  # RL's thigh, at its limit
    assert targets[:, 0] == pytest.approx([-0.1, 0.1, -0.1, 0.1])
    with pytest.raises(InputError, match=r"observations\.motion: unknown observation"):
        load_description(deploy_file(path, {"motion": usual}))


def test_the_go1_policy_walks_from_a_deploy_file(tmp_path):
    terms = "base_lin_vel base_ang_vel projected_gravity joint_pos_rel joint_vel_rel last_action"
    path = deploy_file(
        tmp_path / "deploy.yaml", dict.fromkeys([*terms.split(), "velocity_commands"])
    )
    pose = [0.1, 0.9, -1.8, -0.1, 0.9, -1.8] * 2
    content = yaml.safe_load(path.read_text())
    content |= {"joint_ids_map": [*range(12)], "default_joint_pos": pose, "stiffness": [35] * 12}
    content["actions"]["JointPositionAction"] |= {"offset": pose, "scale": [0.5] * 12}
    path.write_text(yaml.safe_dump(content, sort_keys=False))
    with running(path, shared_file("policy/go1_policy.onnx")) as sim:
        sim.drive(3)  # beyond the file's range
        sim.wait(2)
        assert sim.record(["true.v_world.x"], 1)["true.v_world.x"].mean() == pytest.approx(1, 0.15)


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (
            ["data.pkl", "constants.pkl", "code/__torch__.py"],
            r"python -c .*zeros\(1, 48\).*a\.onnx",
        ),
        (["data.pkl", "data/0"], "PyTorch checkpoint"),
    ],
)
def test_a_pytorch_file_is_answered_with_what_to_do(tmp_path, names, said):
    with zipfile.ZipFile(tmp_path / "a.pt", "w") as archive:
        for name in names:
            archive.writestr(f"a/{name}", "")
    with pytest.raises(InputError, match=said):
        running("go1", tmp_path / "a.pt")


def test_an_input_that_is_no_memory_is_refused(tmp_path):
    recurrent_model(tmp_path / "a.onnx", np.ones((3, 12)), "h_in", "h_out", memory=(12,))
    with pytest.raises(InputError, match="is no memory"):
        Network(tmp_path / "a.onnx").check(3)


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ({"term": "gravity", "phases": [0]}, "belongs to the term clock"),
        ({"term": "height_scan", "x": [0, 1, 2]}, "y: is missing"),
        ({"term": "gravity", "limit": [1, -1]}, "the lower limit first"),
        ({"term": "python", "name": "a", "length": 10_000, "history": 200}, "limit of 200,000"),
    ],
)
def test_a_bad_term_is_refused(file, term, cause):
    with pytest.raises(InputError, match=cause):
        load_description(file(observation=[term]))


def test_a_saved_description_loads_the_same(file, tmp_path):
    scan = yaml.safe_load(block(PAGE, "yaml", "height_scan"))
    description = load_description(file(observation=[scan], kp=[1, 2, 3], encoder={"history": 2}))
    description.save(tmp_path / "saved.yaml")
    assert load_description(tmp_path / "saved.yaml") == description and description.size == 187
