"""Where compiled kernels are kept."""

import os

from cheetah.files.folders import cache_folder, private_folder


def test_the_cache_is_the_users_or_else_a_private_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder() == tmp_path / "cheetah"

    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    status = cache_folder().stat()
    assert (status.st_uid, status.st_mode & 0o777) == (os.getuid(), 0o700)


def test_a_user_namespace_has_the_same_folders(cable, start):
    code = "from cheetah.files.folders import *; print(cache_folder(), private_folder('cheetah'))"
    program = start("python", "-c", code, prefix=cable.laptop)
    assert program.status() == 0
    assert program.output.split() == [str(cache_folder()), str(private_folder("cheetah"))]
