import os
import subprocess
import sys

import numpy as np

CALLEE = """
from cheetah.jit import kernel

@kernel
def scaled(x):
    return {factor} * x
"""
CALLER = """
from cheetah.jit import compile_kernels, stage
from mine.callee import scaled

@stage
def answer(x: float) -> float:
    return scaled(x)

compile_kernels()
print(answer(1.5))
"""
TROT = """
from sim.engine.run import simulate
events = [{"set": {"control_mode": 4}, "velocity": [0.5, 0, 0]}]
print(*simulate({"duration": 0.06, "events": events})[["x", "z", "q1", "tau2", "estop"]][-1])
"""


def python(*arguments, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-B", *arguments]
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def test_the_cache_is_used_until_a_callees_file_changes(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/caller.py").write_text(CALLER)

    def run(factor):
        (tmp_path / "mine/callee.py").write_text(CALLEE.format(factor=factor))
        result = python("-c", "import mine.caller", cwd=tmp_path, XDG_CACHE_HOME=tmp_path / "cache")
        return float(result.stdout), "Compiling" in result.stderr

    assert [run(2), run(2), run(4)] == [(3.0, True), (3.0, False), (6.0, True)]


def test_programs_that_share_a_terminal_announce_compiling_once(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE.format(factor=2))
    for name in ("parent", "child"):
        (tmp_path / f"{name}.py").write_text(CALLER.replace("mine.", ""))
    both = "import parent, subprocess, sys; subprocess.run([sys.executable, '-c', 'import child'])"
    result = python("-c", both, cwd=tmp_path, XDG_CACHE_HOME=tmp_path / "cache")
    assert result.stdout.split() == ["3.0", "3.0"]
    assert result.stderr.count("Compiling kernels") == 1


def test_the_closed_loop_runs_the_same_without_the_compiler():
    plain, compiled = (python("-c", TROT, NUMBA_DISABLE_JIT=off).stdout.split() for off in (1, 0))
    np.testing.assert_allclose(np.float64(plain), np.float64(compiled), atol=1e-7)
    assert float(plain[-1]) == 0


def test_a_second_process_fills_the_cache_while_its_parent_lives(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE.format(factor=2))
    without_call = CALLER.replace("mine.", "").partition("compile_kernels()")[0]
    (tmp_path / "caller.py").write_text(without_call)
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-Bm", "cheetah.jit", "caller"]
    options = {"cwd": tmp_path, "env": os.environ | cache}
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, **options)
    assert not list(tmp_path.rglob("*.nbi"))
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as process:
        assert process.wait() == 0
    result = python("-c", "import caller; print(caller.answer(1.5))", cwd=tmp_path, **cache)
    assert float(result.stdout) == 3.0 and "Compiling" not in result.stderr
