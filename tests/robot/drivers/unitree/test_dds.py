"""Real processes on real DDS, inside a network namespace that reaches nothing else."""

import os
import signal
from pathlib import Path

import pytest
import yaml

from tests.network import emulate, ip

pytestmark = pytest.mark.heavy


def emulated_go2(start, cable, folder, *options):
    scenario = {
        "start": {"pose": "lying"},
        "duration": 600,
        "events": [{"set": {"control_mode": 1}}],
    }
    (folder / "stand.yaml").write_text(yaml.safe_dump(scenario))
    options = "--rig", "go2", "--scenario", "stand.yaml", *options
    return emulate(start, cable.robot, folder / "rig.yaml", *options)


def test_a_killed_watchdog_leaves_damping_and_the_robot_goes_back(start, cable, tmp_path):
    robot = emulated_go2(start, cable, tmp_path)
    arguments = "go2", "r", "--rig", "rig.yaml", "--lcm", "memq://"
    controller = start("mit-ctrl", *arguments, prefix=cable.robot)
    controller.expect("Releasing the built-in controller").expect("Motors on, with the radio")
    robot.expect("Motors: driven")
    refused = start("cheetah-robot", "hand-back", "--rig", "rig.yaml", prefix=cable.robot)
    assert refused.status() == 1 and "is writing motor commands" in refused.output
    pid = controller.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    commands = {int(each): Path(f"/proc/{each}/cmdline").read_text() for each in children}
    assert robot.output.rindex("Motors: driven") > robot.output.rindex("Motors: damping")
    dampings = robot.output.count("Motors: damping")
    os.kill(next(each for each in commands if "watchdog_process" in commands[each]), signal.SIGKILL)
    robot.expect("Motors: damping", dampings + 1)
    assert controller.status() == 1
    back = start("cheetah-robot", "hand-back", "--rig", "rig.yaml", prefix=cable.robot)
    assert back.status() == 0 and "'normal' has the motors" in back.output


def test_doctor_finds_the_adapter_by_its_address(start, cable):
    def doctor():
        program = start(
            "cheetah-robot", "doctor", "--rig", "go2", "--seconds", 0.1, prefix=cable.laptop
        )
        assert program.status() == 1
        return program.output

    assert "no adapter has an address in 192.168.123.0/24" in doctor()
    ip(cable.laptop, "address flush dev eth0")
    ip(cable.laptop, "address add 192.168.123.99/24 dev eth0")
    output = doctor()
    assert "ok    adapter: eth0" in output and "no states come" in output
