"""A robot's meshes as triangles: where they are, their colours, their number, and bad files."""

import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image

from cheetah import load_robot
from cheetah.model import meshes
from robot.panel.topics import describe_looks, describe_shape
from sim.gui.scene import looks
from sim.gui.scene.robot_mesh import Figure
from tests.cheetah.model import dogs

TRIANGLE = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\n"


@pytest.fixture
def dress(tmp_path, monkeypatch):
    monkeypatch.setattr(meshes, "cache_folder", lambda: tmp_path / "cache")
    (tmp_path / "cache").mkdir()

    def dress(file, scale="1 1 1", more=""):
        visual = f'<mesh filename="{file}" scale="{scale}"/>'
        robot = load_robot(dogs.urdf(tmp_path / "a.urdf", visual=visual, more=more))
        shape = json.loads(json.dumps(describe_shape(robot, robot.bodies) | describe_looks(robot)))
        figure, made = Figure(shape), looks.load_looks(shape["visuals"], robot.leg_length)
        figure.dress(made)
        return figure, made

    return dress


def volume(solid):
    return np.linalg.det(solid[:, :3].reshape(-1, 3, 3).astype(float)).sum() / 6


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae"])
def test_each_level_is_lighter_and_has_the_meshs_shape(suffix, dress, tmp_path, monkeypatch):
    monkeypatch.setattr(looks, "TRIANGLES", budgets := (2000, 1000, 600, 300))
    (ball := trimesh.creation.icosphere(4, 0.1)).export(tmp_path / f"a.{suffix}")
    figure, made = dress(f"a.{suffix}", "2 -1 1")
    for level, most in zip(figure.levels, budgets, strict=True):
        assert most / 2 < len(level[0]) / 3 <= most and not made.faults
        assert volume(level[0]) == pytest.approx(2 * ball.volume, rel=0.05)
    monkeypatch.setattr(looks, "read_mesh", pytest.fail)  # so it must come from the cache
    assert_allclose(dress(f"a.{suffix}", "2 -1 1")[1].levels[0][0], made.levels[0][0])


def test_materials_textures_and_units(dress, tmp_path):
    Image.new("RGB", (8, 8), (0, 0, 255)).save(tmp_path / "blue.png")
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl blue\nmap_Kd blue.png\n")
    faces = "vt 0.5 0.5\nusemtl red\nf 1/1 2/1 3/1\nusemtl blue\nf 3/1 2/1 1/1\n"
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{TRIANGLE}{faces}")
    assert {tuple(row) for row in dress("a.obj")[0].levels[0][0][:, 6:9]} == {(1, 0, 0), (0, 0, 1)}
    text = trimesh.creation.box((100, 200, 300)).export(file_type="dae").decode()
    (tmp_path / "a.dae").write_text(
        text.replace("<asset>", '<asset><unit meter="0.001" name="mm"/>')
    )
    assert_allclose(np.ptp(dress("a.dae")[0].levels[0][0][:, :3], axis=0), (0.1, 0.2, 0.3), 1e-5)


def test_a_locked_arm_is_drawn_with_the_trunk(dress, tmp_path):
    (tmp_path / "a.obj").write_text(f"{TRIANGLE}f 1 2 3")
    arm = dogs.link("arm", 1, visual='<box size="0.1 0.1 0.4"/>')
    figure, _ = dress("a.obj", more=arm + dogs.joint("trunk", "arm", "0 0 0.3", limits=(-1, 1)))
    assert figure.solid(np.zeros((4, 3)), looks.FINE)[:, 2].max() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", None, "is missing"),
        ("a.stl", "solid cut\nfacet normal", "is broken"),
        ("a.stl", 65 * 2**20, "limit of 64 MB"),
        ("a.dae", "<COLLADA><library_geo", "is broken"),
        ("a.obj", f"{TRIANGLE}f 1 2 9", "is broken"),
        ("a.obj", f"{TRIANGLE}v nan 0 0\nf 1 2 4", "is broken"),
        ("a.obj", f"{TRIANGLE}v 400 0 0\nf 1 3 4", "Give it a scale"),
        ("a.obj", TRIANGLE + "f 1 2 3\n" * 11, "the limit is 10"),
        ("a.fbx", "anything", "no STL, OBJ or DAE"),
    ],
)
def test_a_bad_mesh_is_named_and_left_out(name, content, cause, dress, tmp_path, monkeypatch):
    monkeypatch.setattr(meshes, "MAX_TRIANGLES", 10)
    if content:
        with (tmp_path / name).open("w") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    figure, made = dress(name)
    (fault,) = made.faults
    assert name in fault and cause in fault
    assert all(map(len, figure.levels[0])) and not figure.has_visuals
