"""A xacro file runs with no ROS, and gives the robot of its URDF."""

import pytest
from click.testing import CliRunner

from cheetah import InputError, load_robot
from cheetah.model.importing import xacro
from robot.cli.main import main
from tests.cheetah.model import dogs

ROOT = '<robot name="dog" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'


@pytest.fixture
def file(tmp_path):
    """Its package's folder has been renamed, and its legs are in a package beside that."""
    for folder in ("dog-main/urdf", "dog-main/meshes", "others/legs"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "dog-main/package.xml").write_text("<package><name>dog</name></package>")
    (tmp_path / "dog-main/meshes/trunk.stl").touch()
    macro = dogs.leg("${n}", "${0.19 * x}", "${0.065 * y}")
    (tmp_path / "others/legs/leg.xacro").write_text(
        ROOT.format(f'<xacro:macro name="leg" params="n x y">{macro}</xacro:macro>')
    )
    mesh = '<mesh filename="package://dog/meshes/trunk.stl"/>'
    parts = [
        '<xacro:arg name="mass" default="6"/><xacro:include filename="$(find legs)/leg.xacro"/>',
        '<xacro:if value="$(arg DEBUG)"><link name="world"/></xacro:if>',
        "<gazebo>$(find absent)/plugin.yaml</gazebo>",
        dogs.link("trunk", "$(arg mass)", 0, 0.05, dogs.TRUNK, mesh),
        *(f'<xacro:leg n="{n}" x="{x}" y="{y}"/>' for n, x, y in dogs.CORNERS),
    ]
    (path := tmp_path / "dog-main/urdf/dog.urdf.xacro").write_text(ROOT.format("".join(parts)))
    return path


def test_includes_packages_and_arguments(file, tmp_path):
    robot = load_robot(file)
    assert robot.bodies.raw == load_robot(dogs.urdf(tmp_path / "plain.urdf")).bodies.raw
    assert robot.description.visuals["trunk"][0].file == str(tmp_path / "dog-main/meshes/trunk.stl")
    assert "DEBUG" in robot.notes[0]
    out = tmp_path / "heavy.yaml"
    said = (
        CliRunner().invoke(main, ["import", str(file), "--arg", "mass:=8", "-o", str(out)]).output
    )
    assert "Ignored: <gazebo>" in said and "file: dog-main/meshes/trunk.stl" in out.read_text()
    assert load_robot(out).mass == pytest.approx(robot.mass + 2)


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        (("find legs", "find paws"), "{}", "needs leg.xacro of the package paws"),
        (("$(arg mass)", "${1 / 0}"), "{}", "division by zero"),
        (("", ""), "{mas: 3}", "Did you mean 'mass'"),
    ],
)
def test_a_fault_is_named(file, change, arguments, cause):
    file.write_text(file.read_text().replace(*change))
    (mine := file.with_name("mine.yaml")).write_text(f"from: {file.name}\narguments: {arguments}")
    with pytest.raises(InputError, match=cause):
        load_robot(mine)


def test_one_that_does_not_end_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(xacro, "MAX_SECONDS", 1)
    (path := tmp_path / "a.xacro").write_text(ROOT.format("${python.sum(python.range(10**12))}"))
    with pytest.raises(InputError, match="limit of 1 s"):
        load_robot(path)
