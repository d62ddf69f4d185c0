"""Keeps tests apart from each other, and from the user's own simulator and saved parameters."""

import importlib
import secrets

import pytest


def _compile_kernels():
    for module in ("sim.run", "user.mit_controller"):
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
