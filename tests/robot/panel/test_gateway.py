"""A script on the robot's own computer, over the local socket."""

import os
import threading
import time
import typing

import pytest

from cheetah.files.errors import InputError
from cheetah.waypoints.message import unpacked
from robot.panel.connections import Connections
from robot.panel.gateway import LOCAL_URL, SocketGateway
from robot.panel.lcm.keys import own_key
from robot.panel.protocol import Op
from robot.panel.server import PanelServer
from robot.process.local_socket import SocketServer, simulator_name
from sim import Client
from sim.server.requests import _OPS
from tests.programs import until
from tests.robot.panel.world import Robot


@pytest.fixture
def robot(request):
    robot = Robot(time.monotonic)
    gateway = SocketGateway(Connections(simulator_name()), robot)
    key = getattr(request, "param", None) or own_key()
    server = PanelServer(robot, LOCAL_URL, key, False, gateway.open_transport)
    done = threading.Event()

    def serve():
        while not done.wait(0.005):
            robot.report.time += 0.005
            gateway.poll()
            server.poll()

    thread = threading.Thread(target=serve)
    thread.start()
    yield robot
    done.set()
    thread.join()
    gateway.close()


def test_only_a_client_that_drives_switches_the_motors_on(robot):
    with Client(timeout=5) as client:
        assert client.set(depth=0.3) == {"depth": 0.3} and client.get("depth") == 0.3
        with pytest.raises(InputError, match="only while a panel"):
            client.set(control_mode=1)
        with pytest.raises(InputError, match="no request 'kick'"):
            client.kick([1, 0, 0])
        assert not robot.beats
        client.drive(0.4)
        client.set(control_mode=1)
        client.wait(0.1)
        assert robot.status["motors"] == "on" and robot.operator.velocity[0] == 0.4
        time.sleep(0.2)
        beats = len(robot.beats)
        time.sleep(0.2)
        assert len(robot.beats) == beats > 2  # a script that hangs sends no heartbeat
        client.estop()
        assert robot.status["motors"] == "damping"


def test_only_the_operator_sends_a_trajectory(robot):
    message = {"joint_names": ["FR_knee"], "times": [1], "positions": [[2]]}
    with Client() as operator, Client() as other:
        with pytest.raises(InputError, match="motors are off"):
            operator.request("trajectory", **message)
        operator.drive()
        operator.set(control_mode=1)
        until(lambda: operator.state() and operator.topics["status"]["driving"])
        with pytest.raises(InputError, match="takes no trajectories"):
            operator.request("trajectory", **message)
        robot.channels = ["joint_trajectory"]
        with pytest.raises(InputError, match="another operator"):
            other.request("trajectory", **message)
        operator.request("trajectory", **message)
    ((_, data),) = robot.delivered
    assert unpacked(data).positions.tolist() == [[2]]


@pytest.mark.parametrize("robot", [bytes(32)], indirect=True)
def test_a_user_without_the_key_can_only_watch_and_stop(robot):
    with Client(timeout=5) as client:
        assert client.get("depth") == 0.2
        for action in (
            lambda: client.set(depth=0.1),
            lambda: client.drive(1.0),
            lambda: client.request("trajectory"),
        ):
            with pytest.raises(InputError, match="not paired"):
                action()
        assert not (robot.edits or robot.beats)
        client.estop()
        assert robot.operator.estop


def test_a_socket_can_be_given_to_the_user_who_ran_sudo(monkeypatch, tmp_path):
    given = []
    monkeypatch.setattr("robot.process.local_socket.private_folder", lambda _: tmp_path / "root")
    monkeypatch.setattr(os, "chown", lambda path, *owner, **_: given.append((path, owner)))
    monkeypatch.setattr("socket.socket.bind", lambda *_: None)  # the path may be too long
    monkeypatch.setattr("socket.socket.listen", lambda *_: None)
    owner = os.getuid(), 77
    SocketServer("name", "panel", owner).close()
    (folder, _), (socket, _), _ = given
    assert folder == socket.parent == tmp_path / f"cheetah-{owner[0]}"
    assert {each for _, each in given} == {owner}
    folder.chmod(0o755)
    with pytest.raises(PermissionError):
        SocketServer("name", "panel", owner)


def test_the_protocol_names_every_request():
    assert set(typing.get_args(Op)) == {*_OPS, "save"}
