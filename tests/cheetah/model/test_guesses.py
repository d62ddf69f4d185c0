"""Wheels, locked joints, and what is taken from a file's shapes and meshes."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from cheetah import InputError, load_robot
from cheetah.model.transforms import transform
from cheetah.model.visuals import link_frames
from cheetah.recovery import recovery_outlook
from scripts.robot_trials import speed_held, time_to_stand
from tests.cheetah.model import dogs

WHEELS = {"foot": '<cylinder radius="0.06" length="0.03"/>', "tip": "continuous"}
ARM = dogs.link("arm", 1, 0.3) + dogs.joint("trunk", "arm", "0 0 0.06", limits=(-2, 2))


def mesh(path, solid, scale=1):
    solid.export(path)
    return f'<mesh filename="{path.name}" scale="{scale} {scale} {scale}"/>'


def test_a_wheel_is_locked_and_is_the_foot(tmp_path):
    robot = load_robot(dogs.urdf(tmp_path / "a.urdf", **WHEELS))
    assert_allclose(robot.bodies.foot_radius, 0.06)
    assert_allclose(robot.bodies.foot_shape_radius, 0.015)
    assert "Locked at 0" in robot.notes[0] and "to_a4" in robot.notes[0]


def test_a_joint_is_locked_where_the_user_says(tmp_path):
    dogs.urdf(tmp_path / "a.urdf", more=ARM)

    def locked(lock):
        (tmp_path / "a.yaml").write_text(f"from: a.urdf\nlock: {lock}")
        return load_robot(tmp_path / "a.yaml").description.trunk

    assert_allclose(
        locked({"to_arm": 1}).com, np.array([0.3 * np.sin(1), 0, 0.06 + 0.3 * np.cos(1)]) / 7
    )
    for lock, cause in (({"to_arm": 90}, "-2 to 2 rad"), ({"to_a3": -1}, "Accepted: to_arm")):
        with pytest.raises(InputError, match=cause):
            locked(lock)


def test_inertias_of_zero_come_from_the_shapes(tmp_path):
    robot = load_robot(dogs.urdf(tmp_path / "a.urdf", moment=0))
    solid = trimesh.creation.box((0.4, 0.18, 0.12))
    assert_allclose(robot.bodies.trunk_inertia, 6 / solid.volume * solid.moment_inertia, atol=1e-12)
    assert "No inertia, so it is a guess from the shapes: trunk, " in robot.notes[0]


def test_collision_meshes_become_primitives(tmp_path):
    trunk = mesh(tmp_path / "trunk.stl", trimesh.creation.box((400, 180, 120)), 0.001)
    ball = mesh(tmp_path / "ball.dae", trimesh.creation.icosphere(2, 0.025))
    robot = load_robot(dogs.urdf(tmp_path / "a.urdf", trunk, foot=ball))
    assert_allclose(robot.description.trunk.size, (0.4, 0.18, 0.12))
    assert_allclose(robot.bodies.foot_radius, 0.025, rtol=0.01)

    rod = trimesh.creation.capsule(0.2, 0.015, (12, 12)).apply_translation((0, 0, -0.1))
    robot = load_robot(dogs.urdf(tmp_path / "b.urdf", foot="", shank=mesh(tmp_path / "a.obj", rod)))
    assert_allclose(robot.bodies.foot_offset, [(0, 0, -0.2)] * 4, atol=0.002)
    assert_allclose([robot.bodies.foot_radius, robot.bodies.shin_radius], 0.015, atol=0.001)

    (tmp_path / "trunk.stl").unlink()
    assert "trunk.stl is missing" in load_robot(tmp_path / "a.urdf").notes[0]


def test_a_robot_takes_the_visuals_of_a_file_with_other_zeros(tmp_path):
    text = dogs.urdf(tmp_path / "a.urdf").read_text()
    paw = '<visual><origin xyz="0 0 -0.2"/><geometry><mesh filename="paw.stl"/></geometry></visual>'
    text = text.replace('<link name="b3">', f'<link name="b3">{paw}')
    bent = text.replace(
        '<origin xyz="0 0 -0.2"/><axis', '<origin xyz="0 0 -0.2" rpy="0 -0.2 0"/><axis'
    )
    (tmp_path / "bent.urdf").write_text(bent)
    (tmp_path / "mine.yaml").write_text("from: a.urdf\nmeshes: bent.urdf")
    robot = load_robot(tmp_path / "mine.yaml")
    (visual,) = robot.description.visuals["FR_knee"]
    place = link_frames(robot.description)[3] @ transform(visual.position)
    assert_allclose(place[:3, 3], robot.foot_positions(np.zeros(12))[0], atol=1e-6)
    (tmp_path / "mine.yaml").write_text("from: cheetah-3\nmeshes: bent.urdf")
    with pytest.raises(InputError, match="Give the same robot"):
        load_robot(tmp_path / "mine.yaml")


@pytest.mark.heavy
@pytest.mark.parametrize("kind", ["wheels", "no inertia", "mjcf"])
def test_it_trots_with_no_settings(kind, compiled, tmp_path):
    choices = WHEELS if kind == "wheels" else {"moment": 0}
    path = (
        dogs.mjcf(tmp_path / "a.xml")
        if kind == "mjcf"
        else dogs.urdf(tmp_path / "a.urdf", **choices)
    )
    assert speed_held({"robot": str(path)}, "trot", 0.5)


@pytest.mark.heavy
@pytest.mark.parametrize(("hips", "gets_up"), [((0.8, 3.0), True), ((0.5, 1.5), False)])
def test_the_outlook_of_recovery_is_what_happens(hips, gets_up, compiled, tmp_path):
    path = dogs.urdf(tmp_path / "a.urdf", hips=hips)
    assert ("not from its back" not in recovery_outlook(load_robot(path))) == gets_up
    assert bool(time_to_stand({"robot": str(path)}, "back")) == gets_up
