"""cheetah-sim train, for a few updates. What a whole training gives is in test_shipped_policy."""

import csv
import signal
from importlib.util import find_spec

import numpy as np
import pytest
from click.testing import CliRunner

from cheetah import InputError, load_robot
from cheetah.policy import Network, load_description
from sim.cli.main import main

pytestmark = [  # importing PyTorch here would slow every run of the tests
    pytest.mark.heavy,
    pytest.mark.skipif(not find_spec("stable_baselines3"), reason="needs the extra `train`"),
]

UPDATE = 384 * 24  # steps


def train(folder, *options, robot="go2"):
    given = "--robot", robot, "--out", folder, "--terrain", "plane", "--jobs", 1, *options
    return CliRunner().invoke(main, ["train", *map(str, given)])


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def test_it_learns_goes_on_after_ctrl_c_and_writes_what_policy_ctrl_runs(tmp_path, monkeypatch):
    from sim.training.vec_env import TrainingEnv

    take_means = TrainingEnv.take_means
    with monkeypatch.context() as patch:
        patch.setattr(
            TrainingEnv, "take_means", lambda e: signal.raise_signal(signal.SIGINT) or take_means(e)
        )
        result = train(tmp_path, "--steps", 12 * UPDATE)
    assert result.exit_code == 1 and "The same command goes on" in result.output
    (first,) = curve(tmp_path)

    result = train(tmp_path)
    assert result.exit_code == 0, result.output
    assert "Forward, m/s" in result.output and "falls" not in result.output
    rows = curve(tmp_path)
    assert rows[0] == first and [row["steps"] / UPDATE for row in rows] == list(range(1, 13))
    assert rows[-1]["reward.action_rate"] > rows[2]["reward.action_rate"]
    with np.load(tmp_path / "checkpoint.npz") as arrays:
        assert arrays["log_std.step"] > 4 * 6  # more than one update's
    names = {"policy.yaml", "policy.onnx", "checkpoint.npz", "curve.csv", "curve.png"}
    assert {path.name for path in tmp_path.iterdir()} == names

    model = (tmp_path / "policy.onnx").read_bytes()
    assert "another robot" in train(tmp_path, robot="go1").output
    (tmp_path / "checkpoint.npz").write_bytes((tmp_path / "checkpoint.npz").read_bytes()[:9000])
    assert "is damaged" in train(tmp_path).output
    (tmp_path / "checkpoint.npz").unlink()
    assert "has a policy, but no checkpoint" in train(tmp_path).output
    assert (tmp_path / "policy.onnx").read_bytes() == model


def test_the_onnx_model_is_the_actor(tmp_path):
    import torch
    from gymnasium.spaces import Box

    from sim.learning.default_policy import default_policy
    from sim.training.mirror import mirrors
    from sim.training.networks import Networks

    torch.manual_seed(0)
    both = mirrors(default_policy(robot := load_robot("go2")), robot)
    networks = Networks(Box(-9, 9, (60,)), Box(-9, 9, (12,)), lambda _: 0, mirrors=both)
    (path := tmp_path / "actor.onnx").write_bytes(networks.actor_onnx())
    (network := Network(path)).check(47, 12)
    seen = np.random.default_rng(0).normal(size=60)
    action, _ = networks.predict(seen, deterministic=True)
    assert network(seen[:47]) == pytest.approx(action, abs=1e-7) and np.abs(action).max() > 1e-3


@pytest.mark.parametrize("name", ["mini-cheetah", "go2"])
@pytest.mark.parametrize("layout", ["by_instant", "by_term"])
def test_mirrored_actions_give_mirrored_observations(name, layout):
    from sim.learning import VelocityVectorEnv
    from sim.learning.default_policy import default_policy
    from sim.training.mirror import mirrors

    d = default_policy(robot := load_robot(name))
    without_clock = {"observation": d.observation[:-1], "history": 2, "history_layout": layout}
    d = d.model_copy(update=without_clock)
    seeing, acting = mirrors(d, robot)
    calm = {"terrain": "plane", "condition": "ideal", "payload": 0, "push": 0}
    envs = VelocityVectorEnv(2, robot=robot, policy=d, **calm)
    envs.reset(seed=0, options={"command": (0.5, 0, 0)})
    action = np.random.default_rng(0).uniform(-0.5, 0.5, 12)
    for _ in range(3):
        (own, other), *_ = envs.step([action, acting.signs * action[acting.order]])
    assert seeing.signs * own[seeing.order] == pytest.approx(other, abs=0.1)
    assert np.abs(own - other).max() > 1


def test_an_ending_is_reported_until_the_next_episode_begins():
    from sim.learning import VelocityVectorEnv
    from sim.training.vec_env import TrainingEnv

    env = TrainingEnv(VelocityVectorEnv(1, terrain="plane", duration=0.04))
    env.reset()
    steps = [env.step(np.zeros((1, 12))) for _ in range(4)]
    assert [step[2][0] for step in steps] == [False, True, True, False]
    assert ["terminal_observation" in step[3][0] for step in steps] == [False, True, True, False]


def test_other_files_in_the_folder_are_kept(tmp_path):
    (tmp_path / "policy.onnx").write_bytes(b"somebody's network")
    assert "not a model of `train`" in train(tmp_path).output
    assert [path.name for path in tmp_path.iterdir()] == ["policy.onnx"]


def test_the_line_that_exports_torchscript_works(tmp_path):
    import shlex
    import warnings

    import torch

    size = load_description("go1").size
    actor = torch.nn.Sequential(torch.nn.Linear(size, 8), torch.nn.ELU(), torch.nn.Linear(8, 12))
    with warnings.catch_warnings(action="ignore"):  # PyTorch calls both of these old
        torch.jit.script(actor).save(tmp_path / "policy.pt")
        with pytest.raises(InputError) as error:
            Network(tmp_path / "policy.pt", size)
        exec(shlex.split(str(error.value).partition("with: ")[2])[2], {})
    (network := Network(tmp_path / "policy.onnx")).check(size, 12)
    assert network(np.ones(size)) == pytest.approx(actor(torch.ones(size)).tolist(), abs=1e-6)
