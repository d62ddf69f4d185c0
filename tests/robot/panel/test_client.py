"""RobotClient, across a cable from the real processes on emulated devices."""

import json

import numpy as np
import pytest

from cheetah.records import StopCause
from robot.log.read.reader import Log
from robot.panel.lcm.transport import NETWORK_URL
from tests.network import emulate
from tests.test_docs import block


@pytest.mark.heavy
def test_the_script_of_the_docs_commands_the_robot(cable, start, tmp_path):
    cable.route_multicast()
    (tmp_path / "walk.py").write_text(
        block("docs/hardware/robot-mode.md", "python", "RobotClient(")
    )
    emulator = emulate(start, cable.robot, tmp_path / "rig.yaml")
    options = "--rig", "rig.yaml", "--lcm", NETWORK_URL, "--log", "run.lcmlog"
    controller = start("mit-ctrl", "m", "r", *options, prefix=cable.robot).expect("Ready")
    script = start("python", "walk.py", prefix=cable.laptop)
    assert script.status() == 0, script.output + controller.output
    controller.expect("Motors off.")
    for program in (controller, emulator):
        program.process.terminate()
        assert program.status() == 0, program.output
    assert len(json.loads(script.output)) == 3
    assert "with the panel in charge" in controller.output
    assert StopCause.PANEL_LOST.text not in controller.output

    # A namespace has no real-time priority, so how well it walks is not judged here.
    run = Log(tmp_path / "run.lcmlog").recording()
    edits = [note.content.set for note in run.notes if note.content.set]
    assert edits == [{"control_mode": 4}, {"control_mode": 0}]
    assert np.unique(run.read()["operator.velocity"], axis=0).tolist() == [[0, 0, 0], [0.3, 0, 0]]


@pytest.mark.heavy
def test_the_simulators_client_commands_a_robot_on_its_own_computer(cable, start, tmp_path):
    (tmp_path / "stand.py").write_text(block("docs/hardware/robot-mode.md", "python", "from sim"))
    emulate(start, cable.robot, tmp_path / "rig.yaml")
    controller = start("mit-ctrl", "m", "r", "--rig", "rig.yaml", prefix=cable.robot)
    controller.expect("Ready")
    script = start("python", "stand.py", prefix=cable.robot)
    assert script.status() == 0, script.output + controller.output
    controller.expect("Motors off.")
    assert "with the panel in charge" in controller.output
    assert StopCause.PANEL_LOST.text not in controller.output
