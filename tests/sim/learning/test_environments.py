"""The heavy ones need the batch's loop, which is slow to compile."""

import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import StateEstimate
from cheetah.policy import Network, Policy, load_description
from cheetah.records import LegCommands
from sim import Simulator
from sim.physics.base import Truth
from sim.physics.native.engine import NativePhysics
from sim.physics.true_robot import TrueRobot
from sim.scenario.condition import Condition
from sim.scenario.format import Payload
from sim.start import Start
from sim.terrain import Terrain, generate_terrain
from sim.world.placement import place_robot
from tests.onnx_models import linear_model
from tests.reference import shared_file
from tests.test_docs import block

gymnasium = pytest.importorskip("gymnasium")
heavy = pytest.mark.heavy

ID = "sim.learning:Cheetah/Velocity-v0"
PAGE = "docs/simulate/learning.md"
CALM = {"terrain": "plane", "condition": "ideal", "payload": 0, "push": 0}


def test_a_simulation_imports_nothing_of_learning():
    code = "import sys, sim; sim.Simulator; print([m for m in sys.modules if 'learning' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@heavy
def test_gymnasiums_checker_has_no_complaint():
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ID, robot="go2").unwrapped)


@heavy
def test_each_robot_of_a_batch_moves_exactly_as_it_does_alone():
    from sim.learning.batch import PhysicsBatch

    robot, random = load_robot("go2"), np.random.default_rng(0)
    terrains = [Terrain(), generate_terrain("steps", size=6), generate_terrain("bumps", size=6)]
    gains = np.full((4, 3), 30.0), np.full((4, 3), 0.6)
    batch, alone = PhysicsBatch(robot, terrains, 6, gains, 0.02, 0.004, threads=2), []
    for i in range(6):
        true, pose = TrueRobot(robot, Condition(like="worn"), i, Payload(mass=i)), Truth()
        place_robot(robot, terrains[i % 3], Start(position=(1.2, 0.1 * i)), 0, pose)
        batch.place(i, true, pose, i % 3, delay=0.02 * (i > 2))
        alone.append(NativePhysics(true, terrains[i % 3]))
        alone[-1].truth.assign(pose)
    batch.advance(None)
    commands, before = LegCommands(), batch.truths["q"].copy()
    commands.kp, commands.kd, commands.enable = *gains, True
    for _ in range(30):
        targets = robot.stand_pose + random.uniform(-0.4, 0.4, (6, 4, 3))
        batch.advance(targets)
        for i, physics in enumerate(alone):
            commands.q_des = (before if i > 2 else targets)[i]
            physics.step(commands, 0.004, 5)
        before = targets
    np.testing.assert_allclose(batch.truths["q"], [each.truth.q for each in alone], atol=1e-7)
    feet = np.matvec(batch.slots["rotation"][:, None], robot.foot_positions(batch.truths["q"]))
    np.testing.assert_allclose(
        batch.slots["foot_position"] - batch.truths["position"][:, None], feet
    )


@heavy
def test_episodes_differ_end_and_begin_again_alike_on_any_number_of_threads():
    runs = []
    for threads in (1, 3):
        envs = gymnasium.make_vec(ID, 12, threads=threads, duration=1.5)
        envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
        first, _ = envs.reset(seed=4)
        envs.action_space.seed(0)
        runs.append([envs.step(envs.action_space.sample())[:4] for _ in range(100)])
        envs.close()
    seen, rewards, fell, timed_out = map(np.array, zip(*runs[0], strict=True))
    assert all((a[0] == b[0]).all() for a, b in zip(*runs, strict=True))
    assert fell.any() and timed_out[74].any() and not timed_out[:74].any()
    after = np.roll(fell | timed_out, 1, axis=0)[1:]
    assert not rewards[1:][after].any() and not seen[1:][after][:, 33:45].any()
    assert np.abs(seen[1:][after][:, 9:21]).max() < 4 * 0.03 and rewards[1:][~after].all()
    assert len(np.unique(first[:, 9])) == 12  # each has joint offsets of its own


@heavy
def test_the_go1_policy_follows_its_command_in_the_environment():
    pytest.importorskip("onnxruntime")
    (network := Network(shared_file("policy/go1_policy.onnx"))).check(48, 12)
    envs = gymnasium.make_vec(ID, 8, robot="go1", policy="go1", terrain="plane")
    seen, _ = envs.reset(seed=0, options={"command": (0.8, 0, 0.5)})
    twists, total = [], 0
    for _ in range(200):
        seen, rewards, fell, _, _ = envs.step([network(each) for each in seen])
        state, total = envs.unwrapped.state, total + envs.unwrapped.reward_parts["velocity"].mean()
        twists.append([state.v_body[:, 0].mean(), state.omega_body[:, 2].mean()])
        assert not fell.any() and rewards == pytest.approx(
            sum(envs.unwrapped.reward_parts.values())
        )
    assert np.mean(twists[100:], axis=0) == pytest.approx([0.8, 0.5], rel=0.15)
    assert 0.7 * 2 * 4 < total < 2 * 4


@heavy
def test_what_is_trained_is_what_is_deployed(tmp_path):
    pytest.importorskip("onnxruntime")
    env = gymnasium.make(ID, robot="go2", **CALM)
    env.unwrapped.description.save(file := tmp_path / "policy.yaml")
    weights = np.zeros((47, 12))
    weights[6, 2::3] = -0.3  # vx bends the knees
    weights[33:45] = 0.1 * np.eye(12)
    policy = Policy(load_description(file), lambda x: x @ weights, load_robot("go2"))
    estimate, legs, command = StateEstimate(), LegData(), np.array([1.0, 0, 0])
    seen, _ = env.reset(seed=0, options={"command": command.tolist()})
    for _ in range(75):
        state = env.unwrapped.state
        estimate.rotation, estimate.omega_body = state.rotation[0], state.omega_body[0]
        legs.q, legs.qd = state.q[0], state.qd[0]
        policy.step(estimate, legs, command)
        np.testing.assert_allclose(seen @ weights, policy.action, atol=1e-6)
        seen, *_ = env.step(seen @ weights)
    files = {"policy_file": file, "policy_model": linear_model(tmp_path / "a.onnx", weights)}
    with Simulator(robot="go2", controller="policy", condition="ideal", terrain=None) as sim:
        sim.set(**files)
        sim.drive(1)
        height = sim.wait(2).position[2]
    assert height == pytest.approx(state.position[0, 2], abs=0.01) and height < 0.25


@heavy
def test_pushes_payloads_and_a_height_scan():
    content = load_description("go1").model_dump()
    content["observation"] = [{"term": "height_scan", "x": [0, 2, 2], "y": [0, 0, 1]}]
    policy = type(load_description("go1")).model_validate(content | {"kp": 80, "kd": 2})
    ring = generate_terrain("stairs", 0.5)
    envs = gymnasium.make_vec(ID, 16, robot="go1", policy=policy, terrain=ring, payload=5, push=20)
    seen, _ = envs.reset(seed=0)
    assert (seen[:, 0] - seen[:, 1]).min() > 0.15
    forces = []
    for _ in range(100):
        envs.step(np.zeros((16, 12)))
        forces.append(envs.unwrapped.state.foot_force.sum(axis=1))
    forces = np.array(forces[50:])
    assert forces[..., 2].mean() == pytest.approx(load_robot("go1").weight + 5 * 9.81, rel=0.02)
    assert 2 < np.abs(forces[..., :2]).max() < 50


@heavy
def test_memory_is_linear_in_the_number_of_environments():
    sizes = []
    for count in (1, 1, 101, 201):
        tracemalloc.start()
        envs = gymnasium.make_vec(ID, count, threads=1, **CALM)
        envs.reset(seed=0)
        sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    first, second = np.diff(sizes[1:]) / 100
    assert second == pytest.approx(first, rel=0.05) and second < 100_000


@heavy
def test_the_examples(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    exec(block(PAGE, "python", "make_vec"), {})
    assert load_description("policy.yaml").size == 47
    exec(block(PAGE, "python", "def power"), names := {})
    parts = names["env"].unwrapped.reward_parts
    assert parts["power"] < 0 and "pose" not in parts


@heavy
def test_bad_input_is_named():
    for options, cause in (
        ({"terain": "plane"}, "Did you mean 'terrain'"),
        ({"rewards": {"velocty": 1}}, "Did you mean 'velocity'"),
        ({"reward_terms": {"mine": len}}, "mine has no weight"),
        ({"condition": {"latency": 0.2}}, "limit of 6 steps"),
        ({"policy": "go1"}, "joint of mini-cheetah"),
        ({"num_envs": 10**6}, "num_envs"),
    ):
        with pytest.raises(InputError, match=cause):
            gymnasium.make_vec(ID, **options)
    envs = gymnasium.make_vec(ID, 2, **CALM)
    envs.reset()
    with pytest.raises(InputError, match="finite"):
        envs.step(np.full((2, 12), np.nan))


@heavy
def test_the_bench_compares_with_mujoco():
    pytest.importorskip("mujoco")
    from sim.bench.learning import format_learning, measure_learning

    result = measure_learning(1, None)
    assert result["steps_per_core"] > 0 and "× MuJoCo" in format_learning(result)
