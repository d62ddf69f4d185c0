"""A bundle, sent to a folder, and run there with nothing of this checkout."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from robot.panel.lcm.keys import held_keys, read_key
from scripts.deploy.target import Target
from tests.network import emulate, ip
from tests.programs import until

ROOT = Path(__file__).parents[2]
ROUTE = ROOT / "scripts/config_network_lcm.sh"
BARE = ["env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/nonexistent"]


def send(*arguments, **options):
    command = [sys.executable, "-Pm", "scripts.deploy", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, **options)


def needed_glibc(folder):
    """Return the newest version that any binary asks for, and how many binaries there are."""
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    binaries = [path for path in files if path.suffix not in (".py", ".pyc") and is_elf(path)]
    versions = subprocess.check_output(["readelf", "--version-info", *binaries], text=True)
    return max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", versions))), len(binaries)


def is_elf(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


@pytest.mark.skipif(
    not all(map(shutil.which, ["micromamba", "readelf"])), reason="needs micromamba"
)
@pytest.mark.heavy
def test_a_bundle_stands_the_robot_up_though_the_next_copy_was_cut(start, cable, tmp_path):
    target = tmp_path / "the robot"
    sent = send(target)
    assert sent.returncode == 0, sent.stdout + sent.stderr
    release = (target / "current").resolve()
    newest, binaries = needed_glibc(release)
    assert binaries > 100 and newest <= {"x86_64": 23, "aarch64": 27}[platform.machine()]
    assert not list(release.glob("python/lib/*/site-packages/*[qQ]t5*"))
    assert str(target / "run_mc.sh") in (target / "cheetah.service").read_text()

    archive = subprocess.Popen(["tar", "-cC", release, "."], stdout=subprocess.PIPE)
    with archive:
        half = archive.stdout.read(30 * 2**20)
    assert receive(target, half).returncode
    assert list(target.glob("releases/2*")) == [release] == [(target / "current").resolve()]

    (tmp_path / "up.yaml").write_text(
        "{duration: 3, start: {pose: lying}, events: [{set: {control_mode: 6}}]}"
    )
    options = "--scenario", "up.yaml", "--trace", "trace.csv"
    emulator = emulate(start, cable.robot, tmp_path / "rig.yaml", *options)
    hiding = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    alone = [*cable.robot, "unshare", "--mount", "sh", "-c", hiding, "sh", sys.prefix, ROOT, *BARE]
    robot = start(target / "run_mc.sh", "--rig", "rig.yaml", prefix=alone).expect("Ready")
    assert emulator.status() == 0, emulator.output
    saving = start("cheetah-robot", "param", "save", "--lcm", prefix=cable.robot)
    assert saving.status() == 0 and str(target / "settings") in saving.output, saving.output
    robot.process.terminate()
    assert robot.status() == 0 and "Compiling" not in robot.output, robot.output
    assert "dev eth0" in ip(cable.robot, "route show 224.0.0.0/4")
    height = np.genfromtxt(tmp_path / "trace.csv", delimiter=",", names=True)["z"]
    assert height[0] < 0.1 and height[-1] == pytest.approx(0.29, abs=0.02)
    assert start(target / "cheetah-robot", "doctor", "--help", prefix=alone).status() == 0
    shutil.rmtree(target)


def receive(target, archive):
    command = ["sh", ROOT / "scripts/deploy/receive.sh", target]
    return subprocess.run(command, input=archive, capture_output=True)


def small_bundle(folder, name, install="true"):
    folder.mkdir(exist_ok=True)
    for file, line in (("install.sh", install), ("run_mc.sh", f"echo {name}")):
        (folder / file).write_text(f"#!/bin/sh\n{line}\n")
        (folder / file).chmod(0o755)
    script = (ROOT / "scripts/deploy/on_robot/install.sh").read_text()
    unit = script.partition("<<UNIT\n")[2].partition("UNIT\n")[0]
    (folder / "cheetah.service").write_text(unit.replace("${root//%/%%}", "/robot"))
    packing = "sha256sum *.s* > SHA256SUMS && tar -c *.s* SHA256SUMS"
    return subprocess.check_output(packing, shell=True, cwd=folder)


@pytest.mark.skipif(sys.platform != "linux", reason="a robot runs Linux")
def test_the_previous_release_and_the_settings_outlive_whatever_comes(tmp_path):
    target, bundle = tmp_path / "robot", tmp_path / "bundle"

    def running(path="run_mc.sh"):
        return subprocess.check_output([target / path], text=True).strip()

    assert receive(target, small_bundle(bundle, "first")).returncode == 0
    (target / "settings/rig.yaml").write_text("mine")
    Target(str(target)).pair()
    key = read_key(target / "settings/key")
    assert held_keys() == [key] and (target / "settings/key").stat().st_mode & 0o777 == 0o600
    second = small_bundle(bundle, "second")
    failing = small_bundle(bundle, "second", install="false")
    cut = [second[:size] for size in (0, 700, 1024, 2048, 2600)]
    for archive in [*cut, second.replace(b"echo second", b"echo sec0nd"), failing]:
        assert receive(target, archive).returncode and running() == "first"
        assert len(list(target.glob("releases/2*"))) == 1

    first = (target / "current").resolve()
    with subprocess.Popen(["flock", "--shared", first, "cat"], stdin=subprocess.PIPE):
        until(lambda: subprocess.call(["flock", "--nonblock", first, "true"]))
        for name in ("second", "third"):
            assert receive(target, small_bundle(bundle, name)).returncode == 0
        assert first.exists()
    assert receive(target, small_bundle(bundle, "fourth")).returncode == 0
    assert (running(), running("previous/run_mc.sh")) == ("fourth", "third")
    assert len(list(target.glob("releases/2*"))) == 2
    assert (target / "settings/rig.yaml").read_text() == "mine"
    assert read_key(target / "settings/key") == key


@pytest.mark.skipif(sys.platform != "linux", reason="a robot runs Linux")
def test_the_unit_that_systemd_enabled_outlives_its_release(tmp_path):
    target, unit = tmp_path / "robot", tmp_path / "robot/cheetah.service"
    assert receive(target, small_bundle(tmp_path / "bundle", "first")).returncode == 0
    enabled = unit.resolve()  # as `systemctl enable` does
    for name in ("second", "third"):
        assert receive(target, small_bundle(tmp_path / "bundle", name)).returncode == 0
    assert "\nKillMode=control-group\n" in enabled.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="a robot runs Linux")
def test_another_programs_folder_is_left_alone(tmp_path):
    (tmp_path / "run_mc.sh").write_text("theirs")
    assert b"not ours" in receive(tmp_path, b"").stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Missing argument 'TARGET'"),
        (["192.0.2.1"], "expected user@host"),
        (["there", "mit-crtl"], "unknown controller"),
        (["there", "policy-ctrl", "--arch", "x86_64"], "add --glibc 27"),
        (["there", "mine.py"], "no such controller file"),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(arguments, message, tmp_path):
    refused = send(*arguments, cwd=tmp_path)
    assert refused.returncode == 2 and message in refused.stderr and not any(tmp_path.iterdir())


def test_the_route_goes_through_the_robots_adapter(cable):
    def route(*arguments):
        done = subprocess.run([*cable.laptop, ROUTE, *arguments], capture_output=True, text=True)
        found = ip(cable.laptop, "route show 224.0.0.0/4").split()
        ip(cable.laptop, "route flush 224.0.0.0/4")
        return found[2] if found else done.stderr

    def plug(name, address):
        ip(cable.laptop, f"link add {name} up type veth peer name {name}-end")
        ip(cable.laptop, f"address add {address}/24 dev {name}")

    plug("wlan0", "198.51.100.7")
    assert route() == "eth0"
    plug("eth1", "203.0.113.7")
    assert "Name one of: lo eth0" in route() and route("-I", "eth1") == "eth1"
    plug("usb0", "10.0.0.2")
    assert route() == "usb0" and "there is no eth9" in route("eth9")
