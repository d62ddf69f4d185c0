"""URDFs give Pinocchio's dynamics, however they are written, or are refused with the cause."""

import dataclasses
import itertools
import re

import numpy as np
import pytest
from click.testing import CliRunner

from cheetah import FloatingBaseModel, InputError, RobotState, load_robot
from robot.cli.main import main
from scripts.urdf_variants import REWORDED, VARIANTS, Variant
from tests.reference import shared_file

PUBLISHED = ["a1", "go1", "go2", "mini_cheetah"]


def urdf_of(name, folder):
    if name in VARIANTS:
        return VARIANTS[name].write(folder / "variant.urdf")
    return shared_file(f"urdf/{name}.urdf")


@pytest.mark.parametrize("name", [*PUBLISHED, *VARIANTS])
def test_dynamics_are_pinocchios_on_the_same_file(name, tmp_path):
    pin = pytest.importorskip("pinocchio")
    robot = load_robot(path := urdf_of(name, tmp_path))
    theirs = pin.buildModelFromUrdf(str(path), pin.JointModelFreeFlyer())
    joints = [theirs.joints[theirs.getJointId(name)] for name in robot.joint_names]
    # Our velocity gives theirs as S ν. Any further joint stays at zero.
    S = np.zeros((theirs.nv, 18))
    S[np.r_[3:6, :3, [joint.idx_v for joint in joints]], range(18)] = [*[1] * 6, *robot.joint_signs]
    model, data, random = FloatingBaseModel(robot), theirs.createData(), np.random.default_rng(0)
    for _ in range(3):
        place, nu, nu_dot = random.normal(size=(3, 18))
        q = pin.integrate(theirs, pin.neutral(theirs), S @ place)
        model.set_state(RobotState(q[:3], np.roll(q[3:7], 1), nu[:3], nu[3:6], place[6:], nu[6:]))
        for ours, expected in (
            (model.mass_matrix(), S.T @ pin.crba(theirs, data, q) @ S),
            (model.inverse_dynamics(nu_dot), S.T @ pin.rnea(theirs, data, q, S @ nu, S @ nu_dot)),
            (model.center_of_mass(), pin.centerOfMass(theirs, data, q)),
        ):
            assert np.abs(ours - expected).max() < 1e-9 * np.abs(expected).max()


@pytest.mark.parametrize("seed", range(4))
def test_other_words_give_the_same_robot(seed, tmp_path):
    plain = Variant(offset_knees=True, knees_forward=("HR", "HL"))
    reworded = dataclasses.replace(plain, **REWORDED, seed=seed)
    first, second = (load_robot(each.write(tmp_path / "a.urdf")) for each in (plain, reworded))
    assert set(first.joint_names).isdisjoint(second.joint_names)
    for name in ("stand_pose", "rest_pose", "stance_feet", "torque_limits", "mass"):
        np.testing.assert_allclose(getattr(second, name), getattr(first, name), atol=1e-6)


@pytest.mark.parametrize("name", PUBLISHED[:3])
def test_the_shipped_unitrees_are_their_urdfs(name):
    shipped, read = load_robot(name), load_robot(shared_file(f"urdf/{name}.urdf"))
    for ours, theirs in zip(shipped.legs, read.legs, strict=True):
        motors = {"joints": {"__all__": {"rotor", "actuator"}}}
        assert ours.model_dump(exclude=motors) == theirs.model_dump(exclude=motors)
    for name in ("torque_limit", "no_load_speed", "imu_position", "mass"):
        np.testing.assert_array_equal(getattr(shipped.bodies, name), getattr(read.bodies, name))
    assert shipped.description.trunk == read.description.trunk


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf\n\n" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("<axis xyz", "<Axis XYZ").replace("<limit", "<Limit").encode(),
        lambda text: text.replace("utf-8", "utf-16").encode("utf-16"),
        lambda text: text.replace(
            "</robot>", "<!-- 腿 --><gazebo><a:b/></gazebo></robot>"
        ).encode(),
    ],
)
def test_a_file_as_people_save_it(save, tmp_path):
    clean = load_robot(path := Variant().write(tmp_path / "a.URDF"))
    path.write_bytes(save(path.read_text()))
    assert load_robot(path).description == clean.description


@pytest.mark.parametrize(
    ("pattern", "replacement", "count", "cause"),
    [
        ("</robot>", "<xacro:leg/></robot>", 1, "ends in .xacro"),
        (r'mass value="[^"]*"', 'mass value="${m}"', 1, "xacro"),
        ('type="revolute"', 'type="fixed"', 6, "has 2 legs"),
        (r"(?s)<(inertial|collision)>.*?</\1>", "", 0, "no mass or inertia"),
        (r'effort="[^"]*"', 'effort="1"', 0, "too weak to stand"),
        (r'mass value="[^"]*"', 'mass value="1,5"', 1, "such as 0.25"),
        ("</robot>", "", 1, "broken XML"),
        ("</robot>", "<a>" * 5000, 1, "nested deeper"),
        ("<robot", '<!DOCTYPE r [<!ENTITY a "b">]><robot', 1, "DOCTYPE"),
    ],
)
def test_what_cannot_work_is_refused(pattern, replacement, count, cause, tmp_path):
    path = Variant().write(tmp_path / "bad.urdf")
    path.write_text(re.sub(pattern, replacement, path.read_text(), count=count))
    with pytest.raises(InputError, match=rf"bad\.urdf: .*{cause}"):
        load_robot(path)


def test_many_floating_links_on_the_trunk_are_locked(tmp_path):
    clean = load_robot(path := Variant().write(tmp_path / "a.urdf"))
    names = ["trunk", *(f"marker{i}" for i in range(1900))]
    links = "".join(
        f'<link name="{b}"/><joint name="{b}" type="floating">'
        f'<parent link="{a}"/><child link="{b}"/></joint>'
        for a, b in itertools.pairwise(names)
    )
    path.write_text(path.read_text().replace("</robot>", f"{links}</robot>"))
    assert load_robot(path).description == clean.description


def test_the_trunk_may_float_in_a_massless_world(tmp_path):
    clean = load_robot(path := Variant().write(tmp_path / "a.urdf"))
    world = (
        '<link name="world"/><joint name="free" type="floating"><origin xyz="0 0 0.05"/>'
        '<parent link="world"/><child link="trunk"/></joint></robot>'
    )
    path.write_text(path.read_text().replace("</robot>", world))
    assert load_robot(path).description == clean.description


def test_import_writes_the_same_robot_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = VARIANTS["55 kg, all at once"].write(tmp_path / "dog.urdf")
    said = CliRunner().invoke(main, ["import", "dog.urdf"]).output
    assert "FL: its knee points backward" in said and "HL: its knee points forward" in said
    assert "Locked at 0" in said and "Wrote dog.yaml" in said
    assert load_robot("dog.yaml").description == load_robot(path).description
    (tmp_path / "dog.yaml").write_text("edited")
    assert CliRunner().invoke(main, ["import", "dog.urdf"]).exit_code == 2
    assert (tmp_path / "dog.yaml").read_text() == "edited"
