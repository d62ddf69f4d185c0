"""Keeps tests apart from each other, and from the user's own simulator and saved parameters."""

import importlib
import secrets

import pytest

from tests.network import Cable
from tests.programs import Program


def _compile_kernels():
    for module in (
        "robot.log.write.tick_writer",
        "sim.engine.run",
        "sim.physics.native.engine",
        "user.mit_controller",
    ):
        importlib.import_module(module)
    importlib.import_module("cheetah.jit").compile_kernels()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Fill the kernel cache before parallel workers start, so that none of them has to."""
    if session.config.getoption("numprocesses", None):
        _compile_kernels()


@pytest.fixture(scope="session")
def compiled():
    """For tests that start programs, which should not spend their time limit on compiling."""
    _compile_kernels()


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path_factory):
    name = f"test-{secrets.token_hex(8)}"
    monkeypatch.setenv("CHEETAH_SIM_NAME", name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / name))
    monkeypatch.delenv("CHEETAH_KEY_FILE", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / name))


@pytest.fixture
def start(compiled, tmp_path):
    """Start a command in `tmp_path`. Whatever still runs at the test's end is killed."""
    programs = []

    def start(*command, prefix=()):
        programs.append(Program(tmp_path / f"output-{len(programs)}.txt", *command, prefix=prefix))
        return programs[-1]

    yield start
    for program in programs:
        program.process.kill()
        program.process.wait()


@pytest.fixture
def cable(monkeypatch):
    """Two network namespaces that reach each other and nothing else."""
    monkeypatch.delenv("LCM_DEFAULT_URL", raising=False)
    with Cable() as cable:
        yield cable
