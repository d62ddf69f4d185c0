"""An MJCF file gives MuJoCo's dynamics, and what else it says of its robot."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from cheetah import InputError, load_robot
from cheetah.model.meshes import read_mesh
from cheetah.model.transforms import transform, transform_points
from robot.bringup.identify.actuators import Actuators
from sim.physics.true_robot import load_true_robot
from sim.scenario.format import make_scenario
from tests.cheetah.model import dogs
from tests.reference import shared_file

mujoco = pytest.importorskip("mujoco")


def test_dynamics_are_mujocos_with_the_arm_where_it_is_locked(tmp_path):
    path = dogs.mjcf(tmp_path / "dog.xml")
    model = mujoco.MjModel.from_xml_path(str(path))
    assert dogs.mujoco_error(load_robot(path), model) < 1e-9
    (tmp_path / "mine.yaml").write_text("from: dog.xml\nlock: {lift: -0.3}")
    mine = load_robot(tmp_path / "mine.yaml")
    assert dogs.mujoco_error(mine, model, {"lift": -0.3}) < 1e-9 < dogs.mujoco_error(mine, model)
    assert "pan at 0.5 rad, lift at -0.3 rad" in mine.notes[0]


def test_unitrees_go2_has_mujocos_dynamics_without_its_meshes():
    spec = mujoco.MjSpec.from_file(str(path := shared_file("mjcf/go2.xml")))
    for element in [*(geom for geom in spec.geoms if geom.meshname), *spec.meshes]:
        spec.delete(element)
    robot = load_robot(path)
    assert dogs.mujoco_error(robot, spec.compile()) < 1e-9
    assert "missing" in robot.notes[-1]


def test_a_scene_gives_its_robot_with_limits_friction_imu_and_keyframe(tmp_path):
    dogs.mjcf(tmp_path / "dog.xml")
    (tmp_path / "scene.mjcf").write_text(
        '<mujoco><include file="dog.xml"/><asset><texture name="sky" type="2d" file="gone.png"/>'
        '</asset><worldbody><geom type="plane" size="1 1 1"/>'
        '<body><freejoint/><geom size="0.1"/></body></worldbody></mujoco>'
    )
    robot = load_robot(tmp_path / "scene.mjcf")
    bodies = robot.bodies
    assert robot.mass == pytest.approx(12.2)
    assert (bodies.torque_limit == 22).all() and (bodies.friction == 0.1).all()
    assert (bodies.damping == 0.05).all() and (bodies.foot_radius == 0.02).all()
    assert_allclose(bodies.q_max[:, 0], np.pi / 4)
    assert_allclose(bodies.imu_position, (0.03, 0, 0.02))
    stand = robot.joint_signs * robot.stand_pose.ravel()
    assert_allclose(stand, [0, -0.6, 1.55] * 4, atol=0.005)  # knees forward, unlike our default
    assert robot.description.visuals["trunk"][0].color == (1, 0, 0)


@pytest.mark.parametrize("mass", [0, 1])
def test_a_mesh_is_drawn_where_mujoco_has_it(mass, tmp_path):
    trimesh.creation.cone(0.02, 0.1).apply_translation((0.05, 0.01, 0)).export(tmp_path / "a.stl")
    asset = '<mesh file="a.stl" scale="2 -2 2" refpos="0.01 0 0.02" refquat="3 1 0 1"/>'
    geom = f'<geom name="a" type="mesh" mesh="a" pos="0 0.1 0" euler="20 0 50" mass="{mass}"/>'
    path = dogs.mjcf(tmp_path / "dog.xml", asset, geom)
    model = mujoco.MjModel.from_xml_path(str(path))
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    theirs = model.mesh_vert @ data.geom("a").xmat.reshape(3, 3).T + data.geom("a").xpos
    theirs[:, 2] -= 0.4
    robot = load_robot(path)
    (visual,) = (each for each in robot.description.visuals["trunk"] if each.file)
    points = read_mesh(tmp_path / "a.stl")[0].vertices * visual.size
    ours = transform_points(transform(visual.position, visual.rpy), points)
    assert dogs.mujoco_error(robot, model) < 1e-9
    assert_allclose([ours.min(0), ours.max(0)], [theirs.min(0), theirs.max(0)], atol=1e-5)


@pytest.mark.parametrize("content", [None, b"no mesh"])
def test_a_mesh_that_is_missing_or_broken_is_reported(content, tmp_path):
    if content:
        (tmp_path / "a.stl").write_bytes(content)
    path = dogs.mjcf(tmp_path / "dog.xml", '<mesh file="a.stl"/>', '<geom type="mesh" mesh="a"/>')
    notes = " ".join(load_robot(path).notes)
    assert "mass" in notes and "left out of the collision shapes" in notes and "a.stl" in notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<mujoco/>", "0 joints"), ("<mujoco><wheel/></mujoco>", "MuJoCo cannot use it")],
)
def test_what_is_no_robot_is_refused(text, cause, tmp_path):
    (tmp_path / "a.xml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_robot(tmp_path / "a.xml")


def test_it_may_be_the_true_robot_of_our_own_physics(tmp_path):
    scenario = make_scenario({"true_robot": str(dogs.mjcf(tmp_path / "dog.xml"))})
    assert load_true_robot(scenario, load_robot("m")).robot.mass == pytest.approx(12.2)


def test_an_identified_rotor_replaces_the_armature(tmp_path):
    robot = load_robot(dogs.mjcf(tmp_path / "dog.xml"))
    fitted = Actuators.of(robot)._replace(inertia=np.full(12, 0.02)).put_into(robot, 6.0)
    assert_allclose(Actuators.of(fitted).inertia, 0.02)
