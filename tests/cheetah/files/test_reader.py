"""Reading YAML as people save and type it."""

import pytest

from cheetah.files.errors import InputError
from cheetah.files.reader import MAX_BYTES, read_yaml
from sim.scenario.format import load_scenario

CLEAN = "# 5° a second\nduration: 2\nlink: shared-memory\nstart:\n  pose: lying\n"
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.yaml"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "  \n\n").encode(),
        CLEAN.upper().replace("-", "_").encode(),
        f"---\n{CLEAN}events:\n...\n".encode(),
        f"{CLEAN}---\n".encode("utf-16"),
        f"{CLEAN}--- # end\n".encode(),
        f"format: '1'\n{CLEAN}".encode(),
        CLEAN.replace("2", "'2.0'").encode(),
    ],
)
def test_the_way_that_a_file_was_saved_does_not_matter(path, content):
    path.write_bytes(content)
    scenario = load_scenario(path)
    assert (scenario.duration, scenario.link, scenario.start.pose) == (2, "shared-memory", "lying")


def test_numbers_are_read_as_people_mean_them(path):
    path.write_text("a: [1e-07, 1E3, 010, .5, -.5, +2, 1:30, 2024-01-02]")
    assert read_yaml(path) == {"a": [1e-7, 1000, 10, 0.5, -0.5, 2, "1:30", "2024-01-02"]}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        pytest.param(b"#" * (MAX_BYTES + 1), "larger than", id="size"),
        pytest.param(b"a: " + b"[" * 40 + b"]" * 40, "nested deeper", id="depth"),
        pytest.param(b"a: " + b"[" * 100_000, "nest", id="great depth"),
        pytest.param(BOMB.encode(), "more than the limit", id="aliases"),
        (b"a: &a [*a]", "more than the limit"),
        (b"a: !!python/object/apply:os.getcwd []", "broken YAML"),
        ("a:\xa01\nb: 2".encode(), "no-break space"),
        (b"```yaml\na: 1\n```", "Remove the ```"),
        (b"a: !!int many", "broken YAML"),
        (b"a: 1\n---\nb: 2", "line 3: broken YAML: another document"),
        ("# 5° more\na: 1".encode("latin-1"), "UTF-8"),
    ],
)
def test_refusals_name_the_file_and_the_cause(path, content, said):
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"file.yaml: .*{said}"):
        read_yaml(path)
