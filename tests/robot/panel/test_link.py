"""Our panel and our robot, on a network that loses, repeats, delays and reorders."""

import time
import zlib

import numpy as np
import pytest
import yaml

from robot.panel.lcm import transport
from robot.panel.lcm.authority import ABSENCE
from robot.parameter_files import saved_files


@pytest.fixture
def panel(world):
    world.start_robot()
    return world.panel()


def test_edits_apply_once_and_in_order_on_a_bad_network(world):
    world.loss, world.jitter, world.copies = 0.5, 0.05, 2
    world.start_robot()
    panel, depths = world.panel(), [0.1, 0.3, 0.15, 0.4]
    numbers = [panel.send("set", values={"Depth": str(depth)}) for depth in depths]
    world.run(3)
    assert [panel.answers[n]["result"] for n in numbers] == [{"depth": d} for d in depths]
    assert [float(edit["Depth"]) for edit in world.robot.edits] == depths
    assert panel.topics["values"]["depth"] == 0.4


def test_a_refusal_has_its_reason_and_changes_nothing(world, panel):
    assert "at most 0.5" in panel.set(use_wbc=0, depth=3)["refused"]
    assert "Did you mean 'depth'" in panel.set(dept=0.1)["refused"]
    assert "takes no request 'kick'" in panel.ask("kick")["refused"]
    assert "at most 65536 bytes" in panel.set(depth="9" * 70_000)["refused"]
    assert not world.robot.edits


def test_health_is_measured(world, panel):
    panel.bus.delay, world.loss = 0.04, 0.3
    world.run(6)
    assert panel.topics["status"]["loss"] == pytest.approx(0.3, abs=0.1)
    assert panel.topics["status"]["round_trip"] == pytest.approx(0.045, abs=0.011)


def test_samples_are_every_tick_and_notices_come_once(world, panel):
    world.copies, world.robot.signal_names = 2, ["error"]
    world.robot.report.signals[0] = 7
    panel.ask("watch", signals=["signal.error", "report.time"])
    for text in ("one", "two"):
        world.server.notify(text)
        world.run(0.5)
    batches = [data for topic, data in panel.heard if topic == "samples"]
    np.testing.assert_allclose(np.diff(np.concatenate([b["t"] for b in batches])), 0.005, atol=1e-4)
    assert set(batches[-1]["signal.error"]) == {7} and "signal.error" in panel.topics["signals"]
    assert [data for topic, data in panel.heard if topic == "notice"] == ["one", "two"]


@pytest.mark.parametrize("fault", ["deaf", "mute"])
def test_the_heartbeat_stops_when_either_direction_is_cut(world, panel, fault):
    assert panel.set(control_mode=1)["result"] == {"control_mode": 1}
    setattr(panel.bus, fault, True)
    cut = world.now
    world.run(2)
    assert world.robot.beats[-1] <= cut + ABSENCE


def test_a_silent_robot_is_reported_and_gets_the_estop_when_it_is_back(world, panel):
    panel.set(control_mode=1)
    panel.bus.deaf = panel.bus.mute = True
    assert "did not answer" in panel.set(depth=0.1)["refused"]
    assert "silent" in panel.set(depth=0.1)["refused"]
    stop = panel.send("estop")
    world.run(5)
    assert panel.topics["status"]["phase"] == "silent" and panel.topics["status"]["stopping"]
    panel.bus.deaf = panel.bus.mute = False
    world.until(lambda: stop in panel.answers)
    assert world.robot.status["motors"] == "damping" and len(world.robot.edits) == 1


def test_what_was_held_up_is_not_acted_on(world, panel):
    panel.bus.delay, beats = 3.0, len(world.robot.beats)
    panel.send("drive", velocity=[1, 0, 0])
    panel.send("set", values={"depth": 0.1})
    world.run(6)
    assert not world.robot.edits and not world.robot.operator.velocity.any()
    assert len(world.robot.beats) <= beats + 1


def test_a_release_that_was_overtaken_by_an_estop_is_refused(world, panel):
    other = world.panel(drives=False)
    panel.set(control_mode=1)
    panel.bus.delay = 0.2
    late = panel.send("release")
    world.run(0.05)
    other.ask("estop")
    world.run(0.5)
    assert "Ask again" in panel.answers[late]["refused"] and world.robot.operator.estop
    assert "e-stop is down" in panel.set(control_mode=1)["refused"]
    assert "result" in panel.ask("release") and "result" in panel.set(control_mode=1)


def test_the_motors_need_a_panel_that_drives(world):
    world.start_robot()
    terminal = world.panel(drives=False)
    assert "cheetah-sim attach" in terminal.set(control_mode=1)["refused"]
    world.panel()
    assert "result" in terminal.set(control_mode=1)


def test_a_second_panel_can_tune_and_stop_but_not_drive(world, panel):
    second = world.panel()
    panel.set(control_mode=1)
    second.ask("drive", velocity=[1, 0, 0])
    assert "another panel" in second.set(control_mode=1)["refused"]
    assert "result" in second.set(depth=0.3) and not world.robot.operator.velocity.any()
    panel.bus.mute, cut = True, world.now
    world.run(2)
    assert world.robot.beats[-1] <= cut + 0.01
    second.ask("estop")
    assert world.robot.status["motors"] == "damping"


def test_a_robot_that_starts_later_or_again_is_found(world):
    panel = world.panel()
    world.run(1)
    assert panel.topics["status"]["phase"] == "searching"
    for _ in range(2):
        world.start_robot()
        world.run(1.5)
        assert panel.topics["values"]["depth"] == 0.2 and "result" in panel.set(depth=0.3)
        world.polled.remove(world.server)


def test_with_two_robots_nothing_is_edited(world, panel):
    first = world.robot
    world.start_robot()
    world.run(1)
    assert "Two robots" in panel.set(control_mode=1)["refused"]
    assert not (first.edits or world.robot.edits or world.robot.beats)


def test_save_writes_on_the_robot_but_never_the_mode(world, panel):
    panel.set(control_mode=1, depth=0.3)
    number = panel.send("save")
    world.until(lambda: time.sleep(0.02) or number in panel.answers)
    paths = saved_files("mini-cheetah", "Mine")
    assert panel.answers[number]["result"] == list(map(str, paths))
    robot, user = (yaml.safe_load(path.read_text()) for path in paths)
    assert user["depth"] == 0.3 and "control_mode" not in robot


def test_damaged_and_foreign_messages_are_ignored(world, panel):
    good = [data for _, data in world.sent[-6:]]
    odd = [transport.pack(each) for each in ({}, [], {"op": "estop"}, None)]
    bad = [b"", *odd, *(data[:-3] for data in good), good[0][:8] + zlib.compress(b"[" * 3_000_000)]
    for channel in (transport.TO_ROBOT, transport.TO_PANELS, "interface", "interface_request"):
        for data in bad:
            panel.bus.send(channel, data)
    assert "result" in panel.set(depth=0.3) and not world.robot.operator.estop
