"""The real window, on a real controller, on emulated hardware, across a cable."""

import json
import shutil
import signal

import numpy as np
import pytest
import yaml

from robot.panel.lcm.transport import NETWORK_URL
from robot.parameter_files import saved_files
from tests.network import emulate
from tests.programs import until, xdotool

# Beside the robot, and so out of reach of the cut.
WITNESS = """
import json
from robot import RobotClient

with RobotClient(timeout=90) as robot:
    while state := robot.wait(0.05):
        seen = {name: state[name] for name in ("command", "estop")} | robot.topics["status"]
        seen |= {"z": state["position"][2], "body_height": robot.get("body_height")}
        print(json.dumps(seen), flush=True)
"""


def test_the_window_drives_and_tunes_a_robot_which_damps_when_the_cable_is_cut(
    screen, cable, start, tmp_path
):
    if not shutil.which("xdotool"):
        pytest.skip("needs a virtual keyboard: apt install xdotool")
    screen()
    cable.route_multicast()
    window = start("cheetah-sim", "attach", "--size", "1024x576", prefix=cable.laptop)
    emulator = emulate(start, cable.robot, tmp_path / "rig.yaml", "--trace", "trace.csv")
    options = "--rig", "rig.yaml", "--lcm", NETWORK_URL
    controller = start("mit-ctrl", "m", "r", *options, prefix=cable.robot).expect("Ready")
    witness = start("python", "-c", WITNESS, prefix=cable.robot).expect("\n", 2)
    found = xdotool("search", "--sync", "--onlyvisible", "--name", "Cheetah robot")
    xdotool("windowfocus", "--sync", found)

    def seen(name):
        return json.loads(witness.output.splitlines()[-2])[name]

    def press(key, motors):
        until(lambda: xdotool("key", key, "sleep", "0.3") or seen("motors") == motors)

    def stand_up():
        press("1", "on")
        until(lambda: seen("z") > 0.2)

    stand_up()
    assert seen("in_charge") == "panel"
    xdotool("keydown", "w")
    until(lambda: seen("command") == [0.3, 0, 0])
    xdotool("keyup", "w")
    until(lambda: seen("command") == [0, 0, 0])

    xdotool("key", "ctrl+f")
    xdotool("type", "body_height\r0.24\r")
    until(lambda: seen("body_height") == 0.24)
    saving = start("cheetah-robot", "param", "save", "--lcm", prefix=cable.laptop)
    assert saving.status() == 0, saving.output
    saved = saved_files("mini-cheetah", "MITController")[1]
    assert yaml.safe_load(saved.read_text())["body_height"] == 0.24

    assert "E-stop" not in controller.output
    cable.cut()
    controller.expect("E-stop: the operator's panel was lost. The legs are damping.")
    until(lambda: seen("z") < 0.15)
    assert emulator.output.splitlines()[-1].endswith("Motors: damping.")

    cable.mend()  # the window is alive, and the stop is latched until it asks for Passive
    press("0", "off")
    stand_up()
    xdotool("key", "ctrl+f", "space")  # in a text box
    until(lambda: "e-stop" in seen("estop") and seen("motors") == "damping")

    xdotool("key", "ctrl+q")
    assert window.status() == 0 and "Traceback" not in window.output
    for program in (controller, emulator):
        program.process.send_signal(signal.SIGINT if program is controller else signal.SIGTERM)
        assert program.status() == 0, program.output
    assert np.genfromtxt(tmp_path / "trace.csv", delimiter=",", names=True)["z"].max() > 0.2
