"""Somebody else's MJCF file as the true robot, beside MuJoCo alone on the same file."""

import re
from xml.etree.ElementTree import tostring

import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.model.mjcf import add, robot_mjcf
from sim.engine.run import simulate
from sim.engine.simulation import Simulation
from sim.scenario.condition import Condition
from sim.scenario.format import Payload, make_scenario
from tests.reference import shared_file
from tests.sim.physics.rig import DT, Rig

mujoco = pytest.importorskip("mujoco")
FLOOR = '<worldbody><geom name="floor" type="plane" size="0 0 1" friction="0.5"/></worldbody>'


def go2(**true):
    return Rig("mujoco", "go2", true={"mjcf": shared_file("mjcf/go2.xml"), **true})


def written(folder, edit=lambda root: None):
    """Write a Mini Cheetah as another author might: other names, order and signs, and an arm."""
    root = robot_mjcf(load_robot("m").bodies)
    root.remove(root.find("actuator"))
    trunk, motors = root.find("worldbody/body"), add(root, "actuator")
    trunk[:] = trunk[::-1]
    for i, joint in enumerate(root.iter("joint")):
        joint.set("name", f"j{i}")
        joint.set("axis", joint.get("axis").replace("-1", "1"))
        add(motors, "motor", joint=f"j{i}", gear=2, ctrlrange=(-7, 7))
    arm = add(trunk, "body", pos=(0, 0, 0.1))
    add(arm, "inertial", mass=0.5, pos=(0, 0, 0), diaginertia=(1e-3,) * 3)
    add(arm, "joint", name="elbow")
    add(trunk, "site", name="IMU", pos=(0.1, 0, 0))
    edit(root)
    (folder / "dog.xml").write_bytes(tostring(root))
    return folder / "dog.xml"


def built(path, **keys):
    notices = []
    scenario = make_scenario({"true_robot": str(path), "physics": "mujoco"} | keys)
    return Simulation(scenario, lambda events, _: notices.extend(events)), str(notices)


def test_unitrees_go2_moves_exactly_as_in_mujoco_alone():
    rig, text = go2(), shared_file("mjcf/go2.xml").read_text()
    text = re.sub(r"<(geom [^>]*mesh=|mesh )[^>]*>", "", text).replace(
        "</mujoco>", f"{FLOOR}</mujoco>"
    )
    model = mujoco.MjModel.from_xml_string(text)
    model.opt.timestep, data, signs = DT, mujoco.MjData(model), rig.robot.joint_signs
    places = [model.joint(name).qposadr[0] for name in rig.robot.joint_names]
    data.qpos[:7], data.qpos[places] = (
        (*rig.truth.position, *rig.truth.quat),
        signs * rig.truth.q.ravel(),
    )
    rig.commands.enable = True
    for k in range(500):  # it sways, collapses and lands on its belly
        tau = 3 * np.sin(0.03 * k + np.arange(12))
        rig.commands.tau_ff, data.ctrl = tau.reshape(4, 3), signs * tau
        mujoco.mj_step(model, data)
        rig.run(DT)
    assert rig.truth.position == pytest.approx(data.qpos[:3], abs=1e-6)
    assert rig.truth.q.ravel() == pytest.approx(signs * data.qpos[places], abs=1e-5)
    assert rig.truth.trunk_touched and rig.truth.foot_touched.all()
    assert rig.physics.bodies.imu_position == pytest.approx([-0.02557, 0, 0.04232])


def test_the_condition_and_the_payload_act_on_top():
    rig = go2(
        condition=Condition(like="worn", rotor_inertia=2), payload=Payload(mass=2), mass_scale=1.1
    )
    model, plain = rig.physics.model, go2().physics.model
    assert model.dof_armature[6:] == pytest.approx(0.02) and (model.dof_damping[6:] == 0.1).all()
    assert np.abs(model.body_ipos[1] - plain.body_ipos[1]) == pytest.approx([0.02, 0.01, 0])
    rig.hold().commands.kp, rig.commands.kd = 80, 2
    force = np.mean([rig.run(0.01).truth.foot_force[:, 2].sum() for _ in range(150)][100:])
    assert force == pytest.approx(9.81 * (1.1 * plain.body_mass.sum() + 2), rel=0.01)
    assert (model.dof_frictionloss[6:] > 0.5).all()
    assert not rig.truth.self_touched and not rig.truth.trunk_touched
    rig.truth.position[2], rig.commands.q_des[:2, 0] = 10, (0.9, -0.9)
    assert rig.run(0.3).truth.self_touched


def test_its_feet_grip_no_better_than_the_terrain():
    ice = {"floor": {"type": "infinite-plane", "mu": 0.05}}
    rig = Rig("mujoco", "go2", ice, true={"mjcf": shared_file("mjcf/go2.xml")}).hold().run(0.3)
    rig.truth.v_world[0] = 1
    first, second = (rig.run(0.4).truth.v_world[0].copy() for _ in range(2))
    assert (first - second) / 0.4 == pytest.approx(0.05 * 9.81, rel=0.2)


def test_a_scene_with_other_names_signs_and_an_arm_stands(tmp_path):
    written(tmp_path, lambda root: root.find("default/geom").set("contype", "1"))
    things = '<worldbody><geom size="1"/><body pos="3 0 1"><freejoint/><inertial mass="1" '
    things += 'pos="0 0 0" diaginertia="1 1 1"/><geom size=".1"/></body></worldbody>'
    sky = '<asset><texture name="t" type="2d" file="lost.png"/>'
    sky += '<material name="m" texture="t"/></asset>'
    (scene := tmp_path / "scene.xml").write_text(
        f'<!-- <robot> --><mujoco><include file="dog.xml"/>{sky}{FLOOR}{things}</mujoco>'
    )
    simulation, notices = built(scene)
    assert "2 shapes besides its floor" in notices and "locked: elbow" in notices
    assert (simulation.physics.bodies.torque_limit == 14).all()
    assert simulation.physics.bodies.imu_position == pytest.approx([0.1, 0, 0])
    trace = simulate({"true_robot": str(scene), "physics": "mujoco", "duration": 1})
    assert trace["z"][-1] == pytest.approx(0.29, abs=0.02) and trace["contact0"][-1]


def test_feet_that_meet_the_floor_only_in_pairs_meet_our_terrain(tmp_path):
    def pairs_only(root):
        add(root.find("worldbody"), "geom", name="floor", type="plane", size=(0, 0, 1))
        for geom in root.find("worldbody/body").iter("geom"):
            geom.set("contype", "0")
            add(add(root, "contact"), "pair", geom1="floor", geom2=geom.get("name"))

    rig = Rig("mujoco", true={"mjcf": written(tmp_path, pairs_only)}).hold().run(0.3)
    assert rig.truth.position[2] == pytest.approx(0.29, abs=0.01)


def test_a_shape_on_a_body_fixed_to_the_trunk_counts_as_the_trunk(tmp_path):
    def mast(root):
        add(add(root.find("worldbody/body"), "body", pos=(0, 0, 0.2)), "geom", size=0.02)

    rig = Rig("mujoco", true={"mjcf": written(tmp_path, mast)}).hold().run(0.05)
    assert rig.truth.foot_touched.all() and not rig.truth.trunk_touched
    rig.truth.position[2], rig.truth.quat = 0.219, (0, 1, 0, 0)
    assert rig.run(DT).truth.trunk_touched


def lose_a_mesh(root):
    add(add(root, "asset"), "mesh", file="shell.stl")
    add(root.find("worldbody/body"), "geom", type="mesh", mesh="shell")


@pytest.mark.parametrize(
    ("edit", "keys", "cause"),
    [
        (lambda root: None, {"robot": "cheetah-3"}, "description of the same robot"),
        (lambda root: add(root, "nonsense"), {}, "MuJoCo cannot use it.*nonsense"),
        (lambda root: root.find(".//joint").set("axis", "0 0 1"), {}, "turns about another axis"),
        (lambda root: root.find(".//body").remove(root.find(".//freejoint")), {}, "free joint"),
        (lose_a_mesh, {}, "collides with the mesh .*shell.stl"),
    ],
)
def test_what_cannot_be_run_is_refused(edit, keys, cause, tmp_path):
    with pytest.raises(InputError, match=f"true_robot: .*dog.xml.*{cause}"):
        built(written(tmp_path, edit), **keys)
