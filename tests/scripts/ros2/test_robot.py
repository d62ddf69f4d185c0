"""The node and an emulated robot. It hangs in the test stand, so a busy machine cannot fell it."""

import contextlib
import signal
import subprocess

import pytest

from cheetah.records import StopCause
from sim import Client
from tests.network import emulate
from tests.programs import until
from tests.scripts.ros2.ros import PROGRAMS

pytestmark = pytest.mark.heavy
JOINTS = "joint_states", "sensor_msgs/JointState"
LOST = StopCause.PANEL_LOST.text


@pytest.fixture
def switch_on(cable, start, tmp_path):
    """Start an emulated robot and a controller, and see all of their processes end."""
    with contextlib.ExitStack() as stack:

        def end(program):
            program.process.terminate()
            program.status()

        def switch_on(command):
            emulator = emulate(start, cable.robot, tmp_path / "rig.yaml", "--stand")
            stack.callback(end, emulator)
            options = "--rig", "rig.yaml", "--lcm", "memq://"
            controller = start(command, "m", "r", *options, prefix=cable.robot)
            stack.callback(end, controller)
            return emulator, controller.expect("Ready")

        yield switch_on


def test_the_robot_damps_when_its_node_dies_or_hangs(ros, cable, switch_on):
    node = ros.node().expect("Waiting for a simulator or a robot")
    emulator, controller = switch_on("mit-ctrl")
    node.expect("Listening only to this computer").expect("Connected to a real mini-cheetah")
    sockets = subprocess.check_output([*cable.robot, "ss", "-Hlntu"], text=True).splitlines()
    assert sockets and all(each.split()[4].startswith("127.0.0.1:") for each in sockets)

    laptop = ros.probe(cable.laptop, "ROS_STATIC_PEERS=192.0.2.2")
    assert laptop.do("count_publishers", "/odom") == 0
    square = ros.program(PROGRAMS / "square.py").expect("Called walk")
    with Client() as watcher:
        until(lambda: watcher.state().command[0] > 0.3)
        assert watcher.get("body_height") == 0.27 and watcher.get("control_mode") == 4
    assert laptop.do("count_publishers", "/odom") == 0 and LOST not in controller.output
    dampings = emulator.output.count("Motors: damping")
    node.process.kill()
    controller.expect(LOST)
    emulator.expect("Motors: damping", dampings + 1)
    square.process.kill()

    node = ros.node("--allow-network").expect("Connected")
    until(lambda: LOST in laptop.status().message)
    assert laptop.do("count_publishers", "/clock") == 0
    assert not laptop.trigger("stand").success
    assert laptop.trigger("release").success
    until(lambda: laptop.told("motors") == "off")
    assert laptop.trigger("stand").success
    until(lambda: laptop.told("motors") == "on")
    offs = controller.output.count("Motors off.")
    assert laptop.trigger("lie_down").success
    controller.expect("Motors off.", offs + 1)
    assert laptop.trigger("stand").success and controller.output.count(LOST) == 1
    controller.expect("Motors on", 3)
    node.process.send_signal(signal.SIGSTOP)
    controller.expect(LOST, 2)
    node.process.send_signal(signal.SIGCONT)
    until(lambda: laptop.told("motors") == "damping")


def test_a_trajectory_reaches_a_robot_whose_motors_are_on(ros, switch_on):
    _, controller = switch_on("trajectory-ctrl")
    ros.node().expect("Listening only to this computer")
    probe = ros.probe()
    points = [{"positions": [q], "time_from_start": {"sec": t}} for t, q in ((1, 1.2), (2, 2.0))]

    def send():
        kind = "trajectory_msgs/JointTrajectory"
        probe.publish("joint_trajectory", kind, joint_names=["FR_knee"], points=points)

    until(lambda: send() or "motors are off" in probe.told("warning"))
    assert probe.trigger("stand").success
    controller.expect("The joints hold still")
    until(lambda: probe.told("motors") == "on")
    send()
    controller.expect("The trajectory has ended")
    until(lambda: abs(probe.take(*JOINTS).position[2] - 2.0) < 0.1)
    assert probe.trigger("lie_down").success
    controller.expect("Motors off.")
    assert "E-stop" not in controller.output
