"""An exported robot reads back as itself, here and in the formats' own libraries."""

import numpy as np
import pytest
import trimesh
from click.testing import CliRunner
from numpy.testing import assert_allclose

from cheetah import FloatingBaseModel, RobotState, load_robot
from cheetah.files.shipped import shipped_names
from cheetah.model.multibody import LINK, ROTOR
from robot.cli.main import main
from tests.cheetah.model import dogs

mujoco = pytest.importorskip("mujoco")
KEPT = """foot_offset foot_radius q_min q_max damping friction imu_position trunk_corners
thigh_radius shin_radius"""


def exported(robot, path):
    said = CliRunner().invoke(main, ["export", str(robot), "-o", str(path)])
    assert "cannot hold" in said.output
    return load_robot(path)


def mass_matrix(robot):
    model = FloatingBaseModel(robot)
    model.set_state(RobotState(q=np.random.default_rng(0).normal(size=12)))
    return model.mass_matrix()


def spins(bodies):
    axis = bodies.axis[:, :, ROTOR]
    own = np.vecdot(axis, np.matvec(bodies.inertia[:, :, ROTOR], axis))
    return bodies.ratio[:, :, ROTOR] ** 2 * own


@pytest.mark.parametrize("suffix", [".urdf", ".xml"])
@pytest.mark.parametrize("name", shipped_names("robot"))
def test_a_shipped_robot_keeps_what_the_format_holds(name, suffix, tmp_path):
    robot = load_robot(name)
    again = exported(name, path := tmp_path / f"a{suffix}")
    ours, theirs = robot.bodies, again.bodies
    assert (again.name, again.joint_names) == (robot.name, robot.joint_names)
    assert_allclose(again.joint_signs, robot.joint_signs)
    for field in KEPT.split():
        assert_allclose(getattr(theirs, field), getattr(ours, field), atol=1e-11, err_msg=field)
    for field in ("offset", "axis"):
        assert_allclose(*(getattr(b, field)[:, :, LINK] for b in (ours, theirs)), atol=1e-11)
    assert_allclose(theirs.torque_limit, np.minimum(ours.torque_limit, ours.peak_torque))
    assert again.mass == pytest.approx(robot.mass, abs=1e-11)
    ours.ratio[:, :, ROTOR], spin = 0.0, spins(ours)  # neither format has a rotor that turns
    if suffix == ".urdf":
        assert_allclose(theirs.no_load_speed, ours.no_load_speed)
        assert_allclose(mass_matrix(again), mass_matrix(robot), atol=1e-10)
        assert pytest.importorskip("pinocchio").buildModelFromUrdf(str(path)).nv == 12
    else:
        # MuJoCo takes only inertias that a real body can have, which some of Cheetah's are not.
        rounding = 1e-3 if "cheetah" in name else 1e-10
        armature = np.diag(np.r_[np.zeros(6), spin.ravel()])
        assert_allclose(mass_matrix(again), mass_matrix(robot) + armature, atol=rounding)
        assert again.stand_height == robot.stand_height
        assert_allclose(again.stand_pose, robot.stand_pose, atol=1e-3)
        assert_allclose(again.rest_pose, robot.rest_pose, atol=1e-4)
        assert dogs.mujoco_error(again, mujoco.MjModel.from_xml_path(str(path))) < 1e-9


@pytest.mark.parametrize("suffix", [".urdf", ".xml"])
def test_meshes_are_kept_and_no_other_file_is_overwritten(suffix, tmp_path):
    trimesh.creation.box().export(tmp_path / "a.stl")
    source = dogs.urdf(tmp_path / "a.urdf", visual='<mesh filename="a.stl" scale="0.1 0.2 0.3"/>')
    (tmp_path / "out").mkdir()
    (visual,) = exported(source, tmp_path / f"out/b{suffix}").description.visuals["trunk"]
    assert (visual.file, visual.size) == (str(tmp_path / "a.stl"), (0.1, 0.2, 0.3))
    before = source.read_text()
    assert CliRunner().invoke(main, ["export", "m", "-o", str(source)]).exit_code == 2
    assert source.read_text() == before
