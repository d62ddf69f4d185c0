"""A script against a real, headless simulator."""

import json
import os
import signal

import numpy as np
import pytest

from cheetah.files.errors import InputError
from robot.panel.protocol import MAX_REQUEST_BYTES, ROLE, request
from robot.process.local_socket import connect, simulator_name
from robot.process.messages import LinkError
from sim import Client

ARTIST = """
from robot import RobotController

class Artist(RobotController):
    def run(self):
        self.draw.sphere((self.time, 0, 1))
        self.record("twice", 2 * self.time)
        self.record("stick", self.operator.left_stick)
"""


@pytest.fixture
def sim(start):
    start("cheetah-sim", "--headless").expect("Waiting for a controller")
    with Client() as client:
        yield client


def test_a_script_tunes_drives_kicks_stops_and_resets(sim):
    with pytest.raises(InputError, match="no controller is attached"):
        sim.set(body_height=0.25)
    with pytest.raises(InputError, match="until a controller attaches"):
        sim.kick((0, 1, 0))
    sim.pause()
    sim.start_controller()
    assert sim.set(control_mode=4, Body_Height="0.25") == {"control_mode": 4, "body_height": 0.25}
    with pytest.raises(InputError, match="body_height: got 5"):
        sim.set(simulation_speed=2, body_height=5)
    assert (sim.get("simulation_speed"), sim.get("body_height")) == (1, 0.25)

    sim.drive(0.5)
    state = sim.step(1000)
    assert state.time == pytest.approx(2.0)
    assert state.position[2] == pytest.approx(0.25, abs=0.015)
    assert 0.6 < state.position[0] < 1.1 and state.report.control_mode == 4
    sim.kick((0, 0.4, 0))
    assert sim.state().v_world[1] - state.v_world[1] == pytest.approx(0.4, abs=0.01)

    sim.estop()
    assert sim.step(500).position[2] < 0.2 and "operator" in sim.state().estop
    sim.set(control_mode=0)
    assert not sim.step().estop
    sim.request("go_home")
    assert sim.state().position[:2] == pytest.approx([0, 0])

    with pytest.raises(InputError, match="Did you mean 'stairs'"):
        sim.reset(terrain="stars")
    assert sim.state().time > 3
    sim.reset(terrain="stairs")
    assert sim.state().time == 0 and sim.get("body_height") == 0.25
    assert sim.topics["world"]["terrain"]["boxes"] and sim.step(200).position[2] > 0.2

    sim.reset(robot="cheetah-3", terrain="plane")  # its own controller is started again
    sim.wait_for_controller()
    assert sim.step(200).position[2] == pytest.approx(0.45, abs=0.03)


def test_signals_drawings_and_an_operator_who_leaves(sim, tmp_path):
    (tmp_path / "artist.py").write_text(ARTIST)
    sim.start_controller(str(tmp_path / "artist.py"))
    with Client() as operator:
        operator.request("drive", velocity=[1, 0, 0], left_stick=[0.5, -1])
        assert sim.wait(0.05).report.signals["stick[1]"] == -1
        Client().close()
        assert sim.wait(0.05).command[0] == 1
    while sim.state().command.any():
        pass
    assert sim.wait(0.05).report.signals["stick[1]"] == 0

    taken = sim.record(["signal.twice", "true.position.z"], 0.3)
    assert len(taken["t"]) >= 150 and np.diff(taken["t"]) == pytest.approx(0.002)
    assert taken["signal.twice"] == pytest.approx(2 * taken["t"])

    assert sim.topics["drawing"] == {}
    began = sim.state().time
    sim.request("watch", drawings=True)
    while not sim.topics["drawing"]:
        sim.state()
    assert began <= sim.topics["drawing"]["sphere"][0]["center"][0] <= sim.state().time


def test_bad_requests_are_refused_with_the_reason(sim):
    for op, arguments, words in [
        ("fly", {}, "unknown request 'fly'"),
        ("handle", {}, "unknown request"),
        ("drive", {"velocity": [1, 2]}, "a list of 3 entries"),
        ("drive", {"velocity": [float("nan"), 0, 0]}, "a finite number"),
        ("drive", {"buttons": ["estop"]}, "unknown button"),
        ("step", {"tick": 1}, "Did you mean 'ticks'"),
        ("watch", {"rate": 1e9}, "at most 100"),
        ("reset", {"robot": "no-such.yaml"}, "no such robot file"),
    ]:
        with pytest.raises(InputError, match=words):
            sim.request(op, **arguments)
    with connect(simulator_name(), ROLE) as raw, raw.makefile("rb") as lines:
        raw.sendall(b"hello\n[]\n" + b"[" * 100_000 + b"\n" + b" " * (MAX_REQUEST_BYTES + 1))
        reasons = [each["refused"] for each in map(json.loads, lines) if "refused" in each]
    assert len(reasons) == 4 and "at most" in reasons[-1]
    assert sim.state().time == 0


@pytest.mark.heavy
def test_a_watcher_that_never_reads_does_not_change_the_trace(start, tmp_path):
    (tmp_path / "walk.yaml").write_text(
        "duration: 2\nevents: [{set: {control_mode: 4}, velocity: [0.5, 0, 0.5]}]"
    )
    simulator = start("cheetah-sim", "--headless", "--scenario", "walk.yaml", "--trace", "a.csv")
    simulator.expect("Waiting for a controller")
    with connect(simulator_name(), ROLE) as deaf, Client() as sim:
        sim.state()
        greedy = {"rate": 100, "signals": sim.topics["signals"][:64], "drawings": True}
        deaf.sendall(request(1, "watch", greedy))
        start("mit-ctrl", "m", "s")
        assert simulator.status() == 0
        with pytest.raises(LinkError, match="gone"):
            sim.state()
    assert start("cheetah-sim", "run", "walk.yaml", "--trace", "b.csv").status() == 0
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


def test_a_death_is_noticed_while_paused_and_a_stopped_controller_is_named(sim, start):
    controller = start("mcspi-ctrl", "m", "s")
    sim.wait_for_controller()
    sim.pause()
    os.kill(controller.process.pid, signal.SIGSTOP)
    with Client(timeout=0.3) as hasty, pytest.raises(LinkError, match="debugger"):
        hasty.step()
    controller.process.kill()
    while sim.state().report:
        pass
    assert sim.topics["status"]["phase"] == "waiting"
