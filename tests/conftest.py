"""Keeps tests apart from each other, and from the user's own simulator and saved parameters."""

import importlib
import secrets

import pytest

from tests.network import Cable
from tests.programs import Program
from tests.reference import LACKS_OUTSIDE_FILE


def pytest_addoption(parser):
    text = "fail a test that skips, unless it lacks a file that may not be committed"
    parser.addoption("--no-skips", action="store_true", help=text)


def _refuse_skip(report, config):
    if config.getoption("no_skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if LACKS_OUTSIDE_FILE not in reason:
            report.outcome = "failed"
            report.longrepr = f"--no-skips: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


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
