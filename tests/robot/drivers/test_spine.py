"""The SPIne driver, against what Cheetah-Software sends and understands."""

import struct
import threading
import time

import numpy as np
import pytest

from robot.drivers.base import NEVER, DeviceError, MotorCommands
from robot.drivers.joint_map import JointMap, Ranges
from robot.drivers.spine import codec
from robot.drivers.spine.port import open_spi
from robot.rig.format import make_rig
from sim.emulators.spine_board import SpineBoard
from sim.live_emulator.ports import PortServer, SpiLine
from tests.reference import vectors
from tests.robot.drivers.ports import Spi, content, enable, opened

BOARDS, KINDS = ("front", "hind"), ("abad", "hip", "knee")
COMMAND = ("q_des_{}", "qd_des_{}", "kp_{}", "kd_{}", "tau_{}_ff")


def original_rig():
    rig = content("mini-cheetah")
    for joint in rig["joints"].values():
        joint["gain_scale"] = 1
    return rig


def rows(fields, patterns, board):
    table = [[fields[pattern.format(kind)] for kind in KINDS] for pattern in patterns]
    return np.transpose(table, (0, 2, 1))[:, 2 * board : 2 * board + 2].reshape(-1, 6)


def reply(position, velocity, flags=(0, 0)):
    body = struct.pack("<12f2i", *np.broadcast_to(position, 6), *[velocity] * 6, *flags)
    body += np.bitwise_xor.reduce(np.frombuffer(body, "<u4")).tobytes()
    return bytes(body[i ^ 1] for i in range(60)) + bytes(72)


def fields(frame):
    *numbers, flag, _, _ = struct.unpack("<30f3i", bytes(frame[i ^ 1] for i in range(132)))
    return np.reshape(numbers, (5, 6)), flag


@pytest.mark.parametrize("board", [0, 1])
def test_commands_match_byte_for_byte(board):
    joints = make_rig(original_rig()).joints_on(BOARDS[board])
    joint_map = JointMap(joints, [Ranges(1, 1, 1, 1, 1)] * 6, np.float32)
    for case in vectors("spine-spi")["transfers"]:
        targets, wire = rows(case["command"], COMMAND, board), np.zeros((5, 6), np.float32)
        wire[:, [codec.wire_index(i) for i in range(1, 7)]] = joint_map.to_motor(targets)
        flags = tuple(case["command"]["flags"][2 * board : 2 * board + 2])
        transfer = codec.Transfer()
        transfer.targets = wire
        codec.encode_command(transfer, *flags)
        assert transfer.command.tobytes().hex() == case["tx_hex"][board], case["name"]
        if flags == (1, 1):
            driver = enable(opened(original_rig(), BOARDS[board], Spi()), targets)
            assert driver.port.sent[-1].hex() == case["tx_hex"][board]


@pytest.mark.parametrize("board", [0, 1])
def test_replies_match_to_the_bit(board):
    for case in vectors("spine-spi")["transfers"][1:]:
        driver = opened("mini-cheetah", BOARDS[board], Spi(bytes.fromhex(case["rx_hex"][board])))
        driver.step(1.0)
        assert (driver.readings.time == 1.0).all() == case["rx_checksum_ok"][board]
        assert driver.bad == (not case["rx_checksum_ok"][board])
        if "data" in case:
            q, qd = rows(case["data"], ("q_{}", "qd_{}"), board).astype(np.float32)
            assert (driver.readings.q == q).all() and (driver.readings.qd == qd).all()
            assert list(driver.flags) == case["data"]["flags"][2 * board : 2 * board + 2]
            assert ("e-stop" in driver.readings.fault) == ("e-stop" in case["name"])


def test_an_all_zero_reply_is_no_data():
    driver = opened("mini-cheetah", "front", Spi(bytes(132)))
    driver.step(1.0)
    assert (driver.readings.time == NEVER).all() and (driver.good, driver.bad) == (0, 0)
    driver.port.reply = reply(0.5, 0.1)
    driver.step(2.0)
    before, driver.port.reply = driver.readings.q.copy(), bytes(132)
    driver.step(3.0)
    assert (driver.readings.time == 2.0).all() and (driver.readings.q == before).all()


def is_taken(frame):
    driver = opened("mini-cheetah", "front", Spi(frame))
    driver.step(1.0)
    return driver.good == 1


def test_no_flipped_bit_and_no_nan_is_taken():
    good, transfer = reply(0.5, 0.1), codec.Transfer()
    for bit in range(8 * 60):
        flipped = (int.from_bytes(good, "little") ^ 1 << bit).to_bytes(132, "little")
        transfer.reply = np.frombuffer(flipped, "<u4")
        assert codec.decode_reply(transfer) == codec.CORRUPT
    assert is_taken(good) and not is_taken(reply(np.nan, 0.1)) and not is_taken(good[:60])


def test_a_silent_motor_behind_a_live_board_goes_stale():
    driver = opened("mini-cheetah", "front", Spi(reply([1, 1, 1, 1, 1, 0], 0.0)))
    driver.step(1.0)
    assert list(driver.readings.time) == [1.0] * 5 + [NEVER]  # it never answered
    for now in (2.0, 3.0):
        driver.port.reply = reply([2, now, now, now, now, now], 5.0)
        driver.step(now)
    assert list(driver.readings.time) == [2.0] + [3.0] * 5  # it turns fast, and stays put


def test_gains_flow_only_between_the_sequences():
    port = Spi()
    driver = enable(opened("mini-cheetah", "front", port), 1.0)
    driver.close()
    sent = [(flag, bool(table[2:].any())) for table, flag in map(fields, port.sent)]
    flags, live = zip(*sent, strict=True)
    assert np.count_nonzero(np.diff(flags) > 0) == 3 and flags[0] == flags[-1] == 0
    assert sum(live) == 1 and sent[live.index(True) + 1] == (1, False)


def test_the_knee_is_as_stiff_as_asked():
    driver = enable(opened("mini-cheetah", "front", Spi()), [[0], [0], [20], [1], [0]])
    kp = fields(driver.port.sent[-1])[0][2]
    np.testing.assert_allclose(kp / np.repeat([1, 1, 0.6429], 2) ** 2, 20, rtol=1e-4)


@pytest.mark.parametrize("row, value", [(0, np.nan), (4, np.inf), (2, -1), (0, 30), (1, 1e9)])
def test_a_mad_command_becomes_damping(row, value):
    driver = enable(opened("mini-cheetah", "front", Spi()))
    targets = np.ones((5, 6))
    targets[row, 4] = value
    driver.commands = MotorCommands(targets, True)
    driver.step(1.0)
    _, velocity, kp, kd, torque = fields(driver.port.sent[-1])[0]
    assert not (velocity.any() or kp.any() or torque.any()) and (kd > 0).all()
    assert driver.readings.fault.startswith("FL_hip:")


def test_the_board_cannot_be_made_to_send_a_special_frame():
    driver = enable(opened("mini-cheetah", "hind", Spi()))
    for position in np.linspace(12.49, 12.51, 41):  # of HR_abad, whose motor turns as it does
        targets = np.zeros((5, 6))
        targets[:, 0] = position, 65, 500, 5, 17.98
        driver.commands = MotorCommands(targets, True)
        driver.step(1.0)
        assert int((fields(driver.port.sent[-1])[0][0, 0] + 12.5) * 0xFFFF / 25) < 0xFFFF


def test_a_missing_device_has_a_remedy(tmp_path):
    with pytest.raises(DeviceError, match=r"No such file or directory\. Check that it is plugged"):
        open_spi(str(tmp_path / "spidev"), 6_000_000, 0.1)


def test_a_board_obeys_a_shifted_frame_if_it_gets_no_gap():
    board, frame = SpineBoard(), enable(opened("mini-cheetah", "front", Spi()), 1.0).port.sent[-1]
    laws = []
    for at in (0.0, 0.002, 0.002066):
        board.transfer(frame, at)
        laws.append(board.motors[1].law())
    assert board.overruns == 1 and laws[0] == laws[1] != laws[2]


def test_transfers_in_a_rush_still_leave_the_board_its_gap():
    board = SpineBoard()
    with PortServer("a board") as server:
        port = open_spi(SpiLine(server, "bus0", board).port, 6_000_000, 1.0)
        server.serve(0.0)
        host = threading.Thread(target=lambda: [port.xfer2(bytes(132)) for _ in range(200)])
        host.start()
        while host.is_alive():
            server.serve(time.monotonic() + 0.01)
        port.close()
    assert (board.received, board.overruns) == (200, 0)
