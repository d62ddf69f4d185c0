"""The driver and the watchdog, in lock step with an emulated Go2."""

import numpy as np
import pytest

from cheetah.records import StopCause
from robot.bringup.doctor.run import check_rig
from robot.bringup.hand_back import hand_back
from robot.drivers.base import DeviceError
from robot.drivers.registry import build_drivers
from robot.drivers.unitree.codec import Codec
from robot.rig.format import load_rig, make_rig
from sim.emulators.go2 import messages
from sim.emulators.go2.board import COMMANDS, RESPONSES, STATES
from tests.reference import vectors
from tests.robot.bringup.worlds import OnStand
from tests.robot.drivers.ports import content
from tests.sim.engine.test_emulated_link import CAUSES, TROT, damping_from, over
from tests.user.driving import ask, is_standing

LYING = {"pose": "lying"}
heavy = pytest.mark.heavy


def go2(*events, at_start=lambda board: None, each=lambda board, simulation: None, **keys):
    """Return a run, with the emulated `board`."""
    seen = []

    def watch(simulation):
        board = simulation.link.hardware.go2
        if not seen:
            seen.append(board)
            at_start(board)
        return each(board, simulation)

    run = over("unitree", *events, watch=watch, **keys)
    run.board, run.text = seen[0], "\n".join(run.said)
    return run


def only_damps(board):
    return all(
        m.enabled and m.law()[2::2] == (0, 0) and m.law()[3] > 0 for m in board.motors.values()
    )


@pytest.mark.parametrize(
    ("condition", "speed"), [("healthy", 2), pytest.param("worn", 1, marks=heavy)]
)
def test_it_stands_from_lying_and_trots_and_knows_how_far(condition, speed):
    events = ask(0.1, 4), {"at": 3, "velocity": [speed, 0, 0], "ramp": 1.5}
    run = go2(*events, start=LYING, condition=condition, duration=6.5)
    trace = run.trace
    assert not trace["estop"].any() and not trace["trunk_contact"][1500:].any()
    assert trace["vx"][-500:].mean() == pytest.approx(speed, rel=0.06)
    true, told = (np.hypot(np.ptp(trace[p + "x"]), np.ptp(trace[p + "y"])) for p in ("", "est_"))
    assert told == pytest.approx(true, rel=0.05)
    assert run.board.clashes == 0 and "Releasing" in run.text


@heavy
def test_it_gets_up_from_its_side():
    run = go2(ask(0, 6), start={"pose": "side"}, duration=5.2)
    assert is_standing(run.trace[-1], run.robot)


@pytest.mark.parametrize("fault", CAUSES)
def test_every_fault_ends_in_damping(fault):
    grace = load_rig("go2").safety.panel_timeout * (fault == "panel_lost")
    assert 0 < damping_from("unitree", fault) - grace <= 0.03


@heavy
def test_a_standing_robot_is_laid_down_before_its_release():
    heights = []

    def each(board, simulation):
        if board.built_in.name:
            heights.append(simulation.truth.position[2])
        return board.commands > 50

    run = go2(ask(2, 1), start=LYING, at_start=lambda b: b.built_in.stand(), each=each, duration=8)
    assert max(heights) > 0.28 and heights[-1] < 0.13
    assert run.board.commands > 50 and run.board.clashes == 0


@pytest.mark.parametrize(
    ("manner", "reason"),
    [
        ("refuses", "7008"),
        pytest.param("never_answers", "not answer", marks=heavy),
        pytest.param("keeps_writing", "is writing", marks=heavy),
    ],
)
def test_a_built_in_controller_that_stays_gets_no_rival(manner, reason):
    def each(board, simulation):
        return bool(simulation.link.watchdog.fault)

    run = go2(
        ask(0.1, 1),
        start=LYING,
        at_start=lambda board: setattr(board.built_in, "manner", manner),
        each=each,
        duration=7,
    )
    assert run.board.commands == 0 and reason in run.text and "Motors on" not in run.text


@pytest.mark.parametrize("data", ["", "{}", "[]", '{"name": null}', '{"name": 0}', "[" * 9999])
def test_only_an_empty_name_is_a_release(data):
    def at_start(board):
        board.built_in.is_writing = False
        board.built_in.serve = lambda *_: (0, data)

    run = go2(ask(0.02, 1), start=LYING, at_start=at_start, duration=0.1)
    assert run.board.commands == 0 and "does not tell" in run.text


@pytest.mark.parametrize("is_writing", [True, False])
def test_it_yields_to_a_controller_that_starts_later(is_writing):
    counts = []

    def each(board, simulation):
        if simulation.ticks == 50:
            board.built_in.start()
            board.built_in.is_writing = is_writing
        counts.append(board.commands)

    run = go2(TROT, each=each, duration=1.2)
    assert StopCause.MOTORS_HELD.text in run.text and only_damps(run.board)
    assert counts[-1] == counts[70 if is_writing else -50]


@heavy
def test_passive_leaves_damping_and_silence():
    counts = []
    run = go2(ask(0.1, 0), each=lambda board, _: counts.append(board.commands), duration=3.3)
    assert "Motors off" in run.text and only_damps(run.board) and counts[-1] == counts[-25]


@heavy
def test_the_remote_enables_drives_and_stops():
    def each(board, simulation):
        if simulation.ticks == 10:
            board.remote.request(4, (0.6, 0, 0), 0)
        if simulation.ticks == 2300:
            board.remote.request(0)

    run = go2(start=LYING, each=each, duration=4.7)
    assert "the radio in charge" in run.text and only_damps(run.board)
    assert run.trace["vx"][2000:2300].mean() == pytest.approx(0.6, abs=0.1)


def test_the_remote_stops_a_robot_that_the_panel_drives():
    def at_start(board):
        board.remote.held = 1 << 9

    assert only_damps(go2(TROT, at_start=at_start, duration=0.03).board)


@heavy
def test_on_a_low_battery_it_halts_and_lies_down():
    events = TROT, {"velocity": [1, 0, 0], "ramp": 0.5}, {"at": 0.7, "fault": "battery_low"}
    run = go2(*events, ask(6.5, 0), ask(6.6, 1), duration=6.7)
    trace = run.trace
    assert "The battery is at 5 %" in run.text and "refused: the battery" in run.text
    assert abs(trace["vx"][1700:1830].mean()) < 0.1
    assert trace["z"][-1] < 0.15 and trace["vz"].min() > -0.6 and only_damps(run.board)


def test_the_torque_limit_holds():
    trace = go2(TROT, {"at": 0.1, "kick": [0, 1.5, 0]}, torque_limit=8, duration=0.6).trace
    assert 6 < max(np.abs(trace[f"tau{j}"]).max() for j in range(12)) <= 12


@pytest.mark.filterwarnings("error")
def test_random_and_cut_payloads_never_raise():
    random, world = np.random.default_rng(0), OnStand(load_rig("go2"))
    board, v = world.hardware.go2, vectors("go2-dds")
    bus = build_drivers(load_rig("go2"), 0.002, world.hardware.ports).buses["body"]
    bus.open()
    command = Codec().command()
    sound = [bytes.fromhex(each["cdr"]) for each in (v["lowstate"][0], v["response"], v["request"])]
    for i in range(800):
        payload = bytearray([*sound, command][i % 4])
        at = random.integers(2, len(payload), size=random.choice([0, 3, len(payload)]))
        np.frombuffer(payload, "u1")[at] = random.choice([0x7F, 0xFF] * 64 + [*range(256)], len(at))
        payload[1100 % len(payload)] = i % 256  # in a state, its tick
        payload = bytes(payload[: random.integers(2 * len(payload))])
        for topic in (STATES, *RESPONSES.values()):
            board._unread[topic].append(payload)
        bus.commands = bus.commands._replace(enable=i % 50 > 0)
        bus.step(0.002 * i)
        messages.parse_command(payload)
        board.write("rt/api/motion_switcher/request", payload)
    assert bus.good > 50 and bus.bad > 400


def test_doctor_only_listens_and_says_who_writes():
    world = OnStand(load_rig("go2"))
    board = world.hardware.go2
    board.built_in.start()
    board.charge = 8
    board.take(COMMANDS)
    with world.seen_as(load_rig("go2")) as passive:
        text = "\n".join(map(str, check_rig(passive)))
    assert board.received == 0 and "at 500 Hz" in text and "somebody writes" in text
    assert text.count("FAIL") == 1 and "FAIL  battery" in text and "WARN" not in text


def test_hand_back_waits_for_other_writers():
    world = OnStand(load_rig("go2"))
    board = world.hardware.go2
    board.built_in.is_writing = True
    with pytest.raises(DeviceError, match="is writing"):
        hand_back(world.seen_as(load_rig("go2")))
    board.built_in.is_writing = False
    assert hand_back(world.seen_as(load_rig("go2"))) == board.built_in.name == "normal"
    assert board.commands == 0


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("go2", {"imu": {"bus": "legs"}}, "legs"),
        ("go2", {"imu": {"bus": "body", "mounting": [0, 0, 1]}}, "both `bus` and `mounting`"),
        ("go2", {"imu": {"driver": "unitree", "port": "eth0"}}, "that drives a bus"),
        ("go2", {"radio": {"driver": "sbus"}}, "lacks `port`"),
        ("mini-cheetah-can", {"imu": {"bus": "FR"}}, "can is no ImuDriver"),
    ],
)
def test_a_wrong_part_of_a_bus_is_explained(name, changes, message):
    with pytest.raises(ValueError, match=message):
        build_drivers(make_rig(content(name) | changes), 0.002)
