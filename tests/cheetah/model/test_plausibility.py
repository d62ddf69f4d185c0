"""A slip of a unit, or motors that cannot be, are named for a URDF and for a robot file alike."""

import pytest
from click.testing import CliRunner

from cheetah import InputError, load_robot
from cheetah.files.shipped import shipped_names
from cheetah.model.plausibility import warnings_about
from cheetah.model.writer import description_text
from robot import RobotRunner
from robot.cli.main import main
from sim import simulate
from tests.reference import shared_file
from user.jpos_controller import JPosController


def urdf(folder, length=1, mass=1, inertia=1, effort=3, foot=0.015, trunk_inertia=1):
    """Write a robot of 2.5 kg. All but `effort` and `foot` are factors."""

    def link(name, kg, moment, z=0.0, shape=""):
        moments = " ".join(f'i{axis * 2}="{moment * inertia}"' for axis in "xyz")
        return (
            f'<link name="{name}"><inertial><origin xyz="0 0 {z * length}"/>'
            f'<mass value="{kg * mass}"/>'
            f'<inertia {moments} ixy="0" ixz="0" iyz="0"/></inertial>{shape}</link>'
        )

    def joint(child, parent, place, axis, ends):
        xyz = " ".join(str(length * each) for each in place)
        return (
            f'<joint name="{child}_joint" type="revolute"><parent link="{parent}"/>'
            f'<child link="{child}"/><origin xyz="{xyz}"/><axis xyz="{axis}"/>'
            f'<limit lower="{ends[0]}" upper="{ends[1]}" effort="{effort}" velocity="20"/></joint>'
        )

    sphere = f'<origin xyz="0 0 {-0.16 * length}"/><geometry><sphere radius="{foot}"/></geometry>'
    parts = [link("body", 1.3, 0.01 * trunk_inertia)]
    for leg, x, y in (("FL", 1, 1), ("FR", 1, -1), ("HL", -1, 1), ("HR", -1, -1)):
        parts += [
            link(f"{leg}_hip", 0.13, 5e-5),
            link(f"{leg}_thigh", 0.13, 4e-4, -0.08),
            link(f"{leg}_shin", 0.04, 1e-4, -0.08, f"<collision>{sphere}</collision>"),
            joint(f"{leg}_hip", "body", (0.19 * x, 0.08 * y, 0), "1 0 0", (-1, 1)),
            joint(f"{leg}_thigh", f"{leg}_hip", (0, 0.04 * y, 0), "0 1 0", (-1.5, 3)),
            joint(f"{leg}_shin", f"{leg}_thigh", (0, 0, -0.16), "0 1 0", (-2.7, -0.3)),
        ]
    (path := folder / "dog.urdf").write_text(f'<robot name="dog">{"".join(parts)}</robot>')
    return path


def imported(path, status=0):
    result = CliRunner().invoke(main, ["import", str(path), "-o", str(path.with_suffix(".yaml"))])
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize("name", [*shipped_names("robot"), "a1.urdf", "mini_cheetah.urdf"])
def test_real_robots_get_no_warning(name):
    assert not warnings_about(load_robot(shared_file(f"urdf/{name}") if "." in name else name))


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ({"inertia": 1000}, "inertia is too large to be real: the trunk, the link of FR_hip_joint"),
        ({"trunk_inertia": 1000}, "inertia is too large to be real: the trunk."),
        ({"inertia": 0.001}, "inertia, 1e-05 kg·m², is too small"),
        ({"effort": 1000}, "(effort) of 1000 N·m is far too large for 2.5 kg"),
        ({"mass": 1000, "inertia": 1000, "effort": 3000}, "Masses must be in kg"),
    ],
)
def test_a_slip_is_named_on_import_and_in_every_run(tmp_path, slip, said):
    assert not warnings_about(load_robot(urdf(tmp_path)))
    path = urdf(tmp_path, **slip)
    assert said in imported(path)
    for each in (path, path.with_suffix(".yaml")):
        (event,) = RobotRunner(JPosController, each).outbox.take()
        assert said in event["notice"]


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ({"length": 1000, "foot": 15}, "_hip_joint': its <origin> is 206.2 m from its parent"),
        ({"length": 100, "foot": 1.5}, "<origin> is 20.62 m"),
        ({"foot": 15}, "its <collision> is metres long"),
        ({"foot": 1.5}, "_shin': the size of its <collision>: got 1.5"),
        ({"mass": 1e4}, "link 'body': <mass>: got 13000"),
    ],
)
def test_an_impossible_urdf_is_refused_in_its_own_words(tmp_path, slip, said):
    message = imported(urdf(tmp_path, **slip), status=2)
    assert said in message and "millimetres" in message and "legs." not in message


def test_a_weak_robot_file_is_told_so_as_a_urdf_is_and_runs_on_the_stand(tmp_path, capsys):
    words = r"its motors are too weak to stand: \w+_shin_joint gives 0.3 N·m, and needs"
    with pytest.raises(InputError, match=words):
        load_robot(urdf(tmp_path, effort=0.3))
    text = description_text(load_robot(urdf(tmp_path)).description, [], tmp_path)
    (path := tmp_path / "weak.yaml").write_text(text.replace("limit: 3.0", "limit: 0.3"))
    scenario = {"robot": str(path), "duration": 0.01, "start": {"pose": "lying"}}
    with pytest.raises(InputError, match=words):
        simulate(scenario | {"events": [{"set": {"control_mode": 4}}]})
    simulate(scenario | {"controller": "jpos", "events": [{"set": {"go_home": True}}]})
    assert "too weak to stand" in capsys.readouterr().err


def test_importing_again_works_but_leaves_an_edited_file_alone(tmp_path):
    out = tmp_path / "dog.yaml"
    for effort in (3, 3, 4):
        imported(urdf(tmp_path, effort=effort))
    assert sorted(path.name for path in tmp_path.glob("*.yaml")) == ["dog.1.yaml", "dog.yaml"]
    out.write_text(edited := out.read_text().replace("limit: 4.0", "limit: 5.0"))
    assert "not an unedited import" in imported(urdf(tmp_path), status=2)
    assert out.read_text() == edited
