"""The examples in the docs of robots and of kernels."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from sim.engine.run import simulate

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize(
    ("page", "check"),
    [
        ("simulate/robots.md", "assert abs(forces[2::3].sum() - robot.weight) < 1e-9"),
        ("reference/performance.md", "assert not spring.tau.any()"),
    ],
)
def test_the_python_examples_run(tmp_path, page, check):
    script = tmp_path / "example.py"
    script.write_text("\n".join([*blocks(page, "python"), check]), encoding="utf-8")
    result = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_example_robot_trots(tmp_path):
    file = tmp_path / "my-dog.yaml"
    file.write_text(blocks("simulate/robots.md", "yaml")[0], encoding="utf-8")
    events = [{"set": {"control_mode": 4}, "velocity": [0.5, 0, 0]}]
    trace = simulate({"robot": str(file), "duration": 4, "events": events})
    assert trace["vx"][trace["t"] > 2].mean() == pytest.approx(0.5, abs=0.05)
    assert not trace["trunk_contact"].any()
