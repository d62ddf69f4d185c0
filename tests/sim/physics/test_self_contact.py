"""The robot against itself: distances beside MuJoCo's, and what both engines make of them."""

import numpy as np
import pytest

from cheetah import load_robot
from scripts.urdf_variants import VARIANTS
from sim.engine.run import simulate
from sim.physics.self_collision import (
    find_self_contacts,
    overlap_notices,
    solid_pairs,
    touches_itself,
)
from tests.cheetah.robots import skewed
from tests.sim.physics.rig import DT, Rig

BOTH = ["impulse", "mujoco"]
# Angles of FR and FL that are only reached through the other leg, and through the trunk.
CROSSED, INTO_THE_TRUNK = [[0.9, -0.8, 1.6], [-0.9, -0.5, 1.0]], [[1.0, -1.3, 2.6], [0, -0.8, 1.6]]


def gaps(robot, q, margin):
    self_contacts = solid_pairs(robot)
    self_contacts.margin[:] = margin
    find_self_contacts(robot.bodies, robot.frames(q), self_contacts)
    return dict(
        zip(
            map(tuple, self_contacts.pair[: self_contacts.count].tolist()),
            self_contacts.gap,
            strict=False,
        )
    )


@pytest.mark.parametrize("robot", ["mini-cheetah", "go2", skewed(0, rotors=True)])
def test_gaps_are_mujocos_and_the_broad_phase_misses_none(robot):
    rig, random, compared = Rig("mujoco", robot), np.random.default_rng(0), 0
    import mujoco

    model, data, near = rig.physics.model, rig.physics.data, 0.01
    number = {model.geom(f"own shape {i}").id: i for i in range(12 + rig.robot.bodies.trunk_boxes)}
    for _ in range(150):
        q = rig.robot.stand_pose + random.uniform(-1.2, 1.2, (4, 3))
        data.qpos[7:], ours = q.ravel(), gaps(rig.robot, q, near)
        mujoco.mj_kinematics(model, data)
        for first, second in zip(model.pair_geom1, model.pair_geom2, strict=True):
            theirs = mujoco.mj_geomDistance(model, data, first, second, 1.0, None)
            pair = tuple(sorted([number[first], number[second]]))
            if theirs < -0.004:  # past a shin's radius, depth has several meanings
                assert ours[pair] < -0.003
            elif theirs < 0.99 * near or pair in ours:
                assert ours[pair] == pytest.approx(theirs, abs=1e-5)
                compared += 1
    assert compared > 20


@pytest.mark.parametrize("name", ["mini-cheetah", "cheetah-3", "a1", "go1", "go2"])
def test_every_pair_of_a_shipped_robot_is_solid_and_clear_from_lying_to_standing(name):
    robot = load_robot(name)
    pairs = solid_pairs(robot)
    assert pairs.solid.sum() == 54 + 12 * robot.bodies.trunk_boxes
    for q in np.linspace(robot.rest_pose * (1.25, 1, 1), robot.stand_pose, 20):
        assert not touches_itself(robot, q, pairs)


def test_shapes_that_overlap_at_rest_are_left_out_with_a_warning(tmp_path):
    robot = load_robot(VARIANTS["Hind knees forward"].write(tmp_path / "x.urdf"))
    (notice,) = overlap_notices(robot, solid_pairs(robot))
    assert notice.endswith("leg FR and leg HR, leg FL and leg HL.")


def pressed(engine, robot, target):
    rig = Rig(engine, robot).hold()
    rig.truth.position[2], start = 100, rig.truth.q[:2].copy()
    limits, deepest = rig.robot.torque_limits, 0.0
    rig.commands.kp, rig.commands.kd = 0.5 * limits, 0.03 * limits
    for share in np.linspace(0, 1.5, 150):
        rig.commands.q_des[:2] = start + min(share, 1) * (target - start)
        deepest = min([deepest, *gaps(rig.robot, rig.run(4 * DT).truth.q, 0).values()])
    return rig, deepest


@pytest.mark.parametrize(("robot", "target"), [("m", CROSSED), ("3", INTO_THE_TRUNK)])
def test_a_leg_is_stopped_alike_in_both_engines(robot, target):
    (ours, our_depth), (theirs, their_depth) = (
        pressed(each, robot, np.array(target)) for each in BOTH
    )
    assert ours.truth.self_touched and theirs.truth.self_touched
    assert not ours.truth.trunk_touched and not theirs.truth.trunk_touched
    assert our_depth > -3e-4 and their_depth > -2e-3
    assert np.abs(ours.truth.q[:2] - target).max() > 0.15
    assert ours.truth.q == pytest.approx(theirs.truth.q, abs=0.03)


def test_a_blow_between_legs_keeps_the_momentum_and_makes_no_energy():
    rig = Rig()
    rig.physics.bodies.friction = rig.physics.bodies.damping = 0
    rig.truth.position[2], rig.truth.qd[:2, 0] = 100, (25, -20)
    (linear, angular), energy = rig.momentum(), rig.energy()
    rig.run(0.05)
    assert rig.truth.self_touched
    assert rig.momentum()[0] == pytest.approx(linear - (0, 0, 0.05 * rig.robot.weight), abs=2e-3)
    assert rig.momentum()[1] == pytest.approx(angular, abs=1e-3)
    assert rig.energy() < energy - 0.5


def test_a_drop_starts_clear_of_itself():
    for seed in range(20):
        rig = Rig(seed=seed, pose="drop")
        assert not gaps(rig.robot, rig.truth.q, 0)


@pytest.mark.parametrize("physics", ["native", "mujoco"])
def test_the_trace_has_the_ticks_of_a_touch(physics, tmp_path):
    pytest.importorskip("mujoco")
    (tmp_path / "clap.py").write_text(
        "from robot import RobotController\n"
        "class Clap(RobotController):\n"
        "    def run(self):\n"
        "        c = self.legs.command\n"
        "        c.q_des, c.kp_joint, c.kd_joint = self.robot.stand_pose, 10, 0.5\n"
        "        c.q_des[:2, 0] = (0.7, -0.7) if self.time < 0.6 else 0\n"
    )
    held = {"set": {"go_home": True}}
    keys = {"controller": f"{tmp_path}/clap.py:Clap", "physics": physics, "duration": 1.2}
    trace = simulate(keys | {"events": [held]})
    touching = trace["t"][trace["self_contact"] == 1]
    assert 0.03 < touching[0] < 0.4 and 0.6 <= touching[-1] < 1
