"""A computer with other settings, across a cable from the real processes on emulated devices."""

import json

import pytest

from robot.panel.lcm.keys import key_file
from robot.panel.lcm.transport import NETWORK_URL
from tests.network import emulate

CONTROLLER = """
import robot
from user.mit_controller import MITController

class Listening(MITController):
    def initialize(self):
        super().initialize()
        self.subscribe("nudge", lambda data: self.notify("Nudged."))

robot.main(Listening)
"""
OWNER = """
from robot import RobotClient

with RobotClient(drives=True, timeout=90) as robot:
    robot.wait(0.2)
    robot.set(control_mode=1)
    while True:
        robot.wait(1)
"""
STRANGER = """
import json, sys, time
import lcm
from cheetah.files.errors import InputError
from robot import RobotClient

def refusal(action, **arguments):
    try:
        action(**arguments)
    except InputError as error:
        return str(error)

with RobotClient(drives=True, timeout=90) as robot:
    height = robot.get("body_height")
    said = [refusal(robot.set, control_mode=1), refusal(robot.set, body_height=0.2)]
    assert robot.wait(0.3) and robot.topics["status"]["motors"] == "off"
    print("Waiting for the owner.", file=sys.stderr)
    while robot.wait(0.05) and robot.topics["status"]["motors"] != "on":
        pass
    said += [refusal(robot.drive, vx=1), refusal(robot.set, control_mode=4)]
    for _ in range(10):
        lcm.LCM(sys.argv[1]).publish("nudge", b"")
        assert robot.wait(0.05)["command"] == [0, 0, 0]
    robot.estop()
    said += [refusal(robot.set, control_mode=0), refusal(lambda: robot.request("release"))]
    while robot.wait(0.3) and robot.topics["status"]["motors"] == "on":
        pass
    assert robot.topics["status"]["motors"] == "damping" and robot.get("body_height") == height
    print(json.dumps(said))
"""


@pytest.mark.parametrize(
    "flag", [[], pytest.param(["--allow-unsigned"], marks=pytest.mark.heavy)], ids=str
)
def test_it_cannot_enable_drive_or_tune_but_can_stop(cable, start, tmp_path, flag):
    cable.route_multicast()
    (tmp_path / "mine.py").write_text(CONTROLLER)
    emulator = emulate(start, cable.robot, tmp_path / "rig.yaml")
    options = "m", "r", "--rig", "rig.yaml", "--lcm", NETWORK_URL, *flag
    controller = start("python", "mine.py", *options, prefix=cable.robot).expect("Ready")
    elsewhere = [*cable.laptop, "env", f"XDG_CONFIG_HOME={tmp_path / 'other'}"]
    stranger = start("python", "-c", STRANGER, NETWORK_URL, prefix=elsewhere).expect("Waiting")
    assert "Motors on" not in controller.output
    start("python", "-c", OWNER, prefix=cable.robot)
    assert stranger.status() == 0, stranger.output + controller.output
    said = json.loads(stranger.output.splitlines()[-1])
    assert len(said) == 6 and all("cheetah-robot pair" in each for each in said)
    controller.expect("E-stop: the operator pressed the e-stop")
    emulator.expect("Motors: damping.")
    assert ("Nudged." in controller.output) == bool(flag)
    assert ("--allow-unsigned channels" in controller.output) != bool(flag)

    release = "cheetah-robot", "param", "set", "control_mode=0", "--lcm"
    refused = start(*release, prefix=elsewhere)
    assert refused.status() == 2 and "cheetah-robot pair" in refused.output
    assert start("cheetah-robot", "pair", key_file(), prefix=elsewhere).status() == 0
    assert start(*release, prefix=elsewhere).status() == 0
    controller.expect("Motors off.")
    for program in (controller, emulator):
        program.process.terminate()
        assert program.status() == 0, program.output
