"""The one rule for outputs, on a kind made for the purpose."""

import os
import subprocess
import sys

import pytest

from cheetah import InputError
from cheetah.files.kinds import marked
from cheetah.files.outputs import Kind, check_output, check_outputs, open_output, write_text

OURS = Kind("ours", marked(b"ours"))
KEPT = Kind("kept", marked(b"ours"), kept=True)


def grow(path, kind, text):
    with open_output(path, kind) as file:
        file.write(text.encode())


writers = pytest.mark.parametrize("write", [write_text, grow])


@writers
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_another_kind_is_never_replaced(tmp_path, write, link):
    (mine := tmp_path / "mine").write_text("a thesis")
    if link:
        link(mine, tmp_path / "link")
    with pytest.raises(InputError, match="not ours"):
        write(tmp_path / "link" if link else mine, OURS, "ours 1")
    assert {path.read_text() for path in tmp_path.iterdir()} == {"a thesis"}


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("content", ["ours 1", ""])
def test_an_input_of_the_same_kind_is_never_replaced(tmp_path, link, content):
    (read := tmp_path / "read").write_text(content)
    link(read, tmp_path / "link")
    with pytest.raises(InputError, match="an input"):
        check_output(tmp_path / "link", OURS, [tmp_path / "gone", read])


@writers
def test_its_own_kind_is_replaced_through_a_symbolic_link_but_not_a_hard_one(tmp_path, write):
    (path := tmp_path / "a").touch(0o640)
    write(path, OURS, "ours, the first and longest")
    os.link(path, tmp_path / "backup")
    (tmp_path / "latest").symlink_to(path)
    write(tmp_path / "latest", OURS, "ours 2")
    assert (tmp_path / "latest").is_symlink() and path.read_text() == "ours 2"
    assert (tmp_path / "backup").read_text() == "ours, the first and longest"


@writers
def test_earlier_ones_of_a_kept_kind_stay(tmp_path, write, capsys):
    for number in "123":
        write(tmp_path / "a.log", KEPT, f"ours {number}")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"a.1.log": "ours 1", "a.2.log": "ours 2", "a.log": "ours 3"}
    assert "kept as a.2.log" in capsys.readouterr().err


@writers
@pytest.mark.parametrize("kind", [OURS, KEPT])
def test_a_file_that_is_being_written_is_left_alone_even_while_empty(tmp_path, write, kind):
    with open_output(tmp_path / "a", kind) as first:
        with pytest.raises(InputError, match="another program is writing"):
            write(tmp_path / "a", kind, "ours 2")
        first.write(b"ours 1")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["ours 1"]


def test_two_outputs_need_a_file_each_but_may_share_a_device(tmp_path):
    (tmp_path / "link").symlink_to("new")
    with pytest.raises(InputError, match="a file each"):
        check_outputs([(tmp_path / "new", OURS), (tmp_path / "link", KEPT)])
    check_outputs([(tmp_path / os.devnull, OURS), (tmp_path / os.devnull, KEPT)])


@writers
def test_a_pipe_is_written_and_never_read(tmp_path, write):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(pipe, KEPT, "ours 1")
        assert reader.read() == "ours 1" and list(tmp_path.iterdir()) == [pipe]


def test_standard_output_is_added_to_where_the_shell_put_it(tmp_path):
    code = """
from pathlib import Path
from cheetah.files.outputs import Kind, open_output, write_text
write_text(Path("/dev/stdout"), Kind("", bool), "b")
open_output(Path("/dev/fd/1"), Kind("", bool)).write(b"c")
"""
    (path := tmp_path / "all.txt").write_text("a")
    with path.open("a") as file:
        subprocess.run([sys.executable, "-c", code], stdout=file, check=True)
    assert path.read_text() == "abc"


def test_a_full_disk_names_the_file(tmp_path):
    (path := tmp_path / "plan.yaml").symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"plan\.yaml: cannot be written: No space"):
        write_text(path, OURS, "ours")
