"""A bundle: a Python from conda-forge, the wheels that a robot needs, and the project."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cheetah.files.folders import cache_folder

ROOT = Path(__file__).resolve().parents[2]
OLDEST_GLIBC = {"x86_64": 23, "aarch64": 27}  # after "2.": Ubuntu 16.04, and 18.04
_PYTHON = "3.11"
_SITE = Path(f"lib/python{_PYTHON}/site-packages")
_CONSTRAINTS = Path(__file__).with_name("constraints.txt")
_FOR_THE_WINDOW = re.compile(r"fast-simplification|pyopengl|pyqt|pysdl2")
_SPI = "python-periphery>=2.4"  # spidev has no wheels
_DDS = "cyclonedds==11.0.1"  # for a Go2
_UNNEEDED = ("include", "share", "compiler_compat", "*-conda-linux-gnu", "lib/tcl*", "lib/tk*")
_NO_MICROMAMBA = (
    "the bundle's Python comes from conda-forge, for which this computer needs micromamba on its "
    "PATH. It is one file: see https://mamba.readthedocs.io"
)


@dataclass(frozen=True)
class Computer:
    """What a bundle must run on."""

    machine: str  # as `uname -m` says
    glibc: int  # after "2."


def build_bundle(folder: Path, computer: Computer, packages: Sequence[str]) -> None:
    """Make `folder`/python, with the project and `packages` besides its own."""
    dds = [_DDS] if computer.machine == "x86_64" else []  # Arm has no wheel of it
    runtime = _runtime(computer, [*_requirements(), _SPI, *dds, *packages])
    shutil.copytree(runtime, folder / "python", symlinks=True)
    print("Building the project's wheel.", flush=True)
    _pip("--no-deps", "--target", folder / "python" / _SITE, ROOT)


def _requirements() -> list[str]:
    """Leave out the markers, which pip would judge by this computer and not by the robot's."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    names = (each.partition(";")[0] for each in project["dependencies"])
    return [name for name in names if not _FOR_THE_WINDOW.match(name)]


def _runtime(computer: Computer, requirements: Sequence[str]) -> Path:
    """Return a Python that has the requirements. It is kept for later bundles."""
    recipe = repr((computer, requirements, _CONSTRAINTS.read_bytes(), Path(__file__).read_bytes()))
    runtime = cache_folder() / "bundles" / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    if not runtime.exists():
        runtime.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=runtime.parent) as draft:
            _fetch_python(prefix := Path(draft, "python"), computer)
            _fetch_wheels(prefix / _SITE, computer, requirements)
            prefix.rename(runtime)
    return runtime


def _fetch_python(prefix: Path, computer: Computer) -> None:
    if not shutil.which("micromamba"):
        raise OSError(_NO_MICROMAMBA)
    print(f"Fetching Python {_PYTHON} for {computer.machine}.", flush=True)
    platform = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[computer.machine]
    options = "--yes --quiet --no-pyc --always-copy --override-channels --channel conda-forge"
    command = ["micromamba", "create", *options.split(), "--platform", platform]
    run(
        [*command, "--prefix", prefix, f"python={_PYTHON}"],
        CONDA_OVERRIDE_GLIBC=f"2.{computer.glibc}",
    )
    for unneeded in [path for pattern in _UNNEEDED for path in prefix.glob(pattern)]:
        if unneeded.is_dir() and not unneeded.is_symlink():
            shutil.rmtree(unneeded)


def _fetch_wheels(site: Path, computer: Computer, requirements: Sequence[str]) -> None:
    print(f"Fetching wheels for glibc 2.{computer.glibc}. This takes a minute.", flush=True)
    tags = [*(f"_2_{minor}" for minor in range(computer.glibc, 4, -1)), "2014", "2010", "1"]
    platforms = [f"--platform=manylinux{tag}_{computer.machine}" for tag in tags]
    wheels = "--only-binary=:all:", f"--python-version={_PYTHON}", *platforms
    _pip(*wheels, "--constraint", _CONSTRAINTS, "--upgrade", "--target", site, "--", *requirements)
    for tests in [*site.glob("scipy/**/tests"), *site.glob("numba/**/tests")]:
        shutil.rmtree(tests, ignore_errors=True)


def _pip(*arguments: str | Path) -> None:
    options = "--quiet", "--no-compile", "--no-warn-conflicts", "--disable-pip-version-check"
    run([sys.executable, "-m", "pip", "install", *options, *arguments])


def run(command: Sequence[str | Path], **variables: str) -> str:
    """Return what a program prints. If it fails, raise OSError with what it said."""
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise OSError(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout
