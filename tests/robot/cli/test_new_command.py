import runpy

import pytest
from click.testing import CliRunner

from robot.cli.main import main


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["new", *arguments])


@pytest.mark.parametrize(("kind", "robot"), [("gait", "m"), ("gait", "3"), ("joints", "go1")])
def test_what_it_writes_passes_its_own_test(new, tmp_path, kind, robot):
    folder, module = f"ideas/MyHop{robot}", f"my_hop{robot}"  # a loaded module's name is taken
    result = new(folder, "--kind", kind, "--robot", robot)
    assert result.exit_code == 0 and f"cheetah-sim run {folder}/{module}.yaml" in result.output
    names = runpy.run_path(str(tmp_path / folder / f"test_{module}.py"))
    (test,) = [value for name, value in names.items() if name.startswith("test_")]
    test()


@pytest.mark.parametrize("name", ["robot", "math", "class", "2fast", "a$b", ".", ""])
def test_a_name_that_cannot_work_is_refused(new, tmp_path, name):
    result = new(name)
    assert result.exit_code == 2 and "NAME" in result.output and not any(tmp_path.iterdir())


def test_nothing_is_overwritten(new, tmp_path):
    (tmp_path / "hop").mkdir()
    (mine := tmp_path / "hop/hop.yaml").write_text("mine")
    assert new("hop").exit_code == 2
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"
