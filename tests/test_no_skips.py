"""With --no-skips, as in .ci/run, only the lack of an outside file excuses a test."""

import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest
from tests.reference import shared_file

def test_lacks_a_file(): shared_file("not there")
def test_lacks_a_program(): pytest.skip("needs a program")
"""


def test_a_skip_fails(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_module.py").write_text("import pytest; pytest.importorskip('not_there')")
    options = ["-p", "tests.conftest", "--no-skips", "--continue-on-collection-errors"]
    command = [sys.executable, "-m", "pytest", *options, tmp_path]
    result = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert "1 failed, 1 skipped, 1 error" in result.stdout, result.stdout + result.stderr
