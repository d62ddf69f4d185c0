"""The emulators against bytes that the original's code and the makers' firmware produced."""

import struct

import numpy as np
import pytest
from pytest import approx

from cheetah.model.robot import load_robot
from cheetah.records import LegCommands, Sensors
from robot.rig.format import load_rig
from robot.rig.motor_presets import preset
from sim.emulators import mit_motor
from sim.emulators.hardware import EmulatedHardware
from sim.emulators.microstrain import Microstrain
from sim.emulators.mit_motor import ENTER, MitMotor
from sim.emulators.radio import SbusReceiver, Transmitter
from sim.emulators.spine_board import command_frame, reply_frame
from sim.emulators.ti_board import TiBoard
from sim.emulators.vectornav import VectorNav
from tests.reference import vectors

LAW = ("p", "v", "kp", "kd", "t")
KINDS = ("abad", "hip", "knee")


def by_leg(fields, pattern):
    return np.transpose([fields[pattern.format(kind)] for kind in KINDS])


def test_a_motor_reads_commands_as_the_firmware_does():
    data = vectors("mit-can")
    specials = [mit_motor.ENTER, mit_motor.EXIT, mit_motor.SET_ZERO]
    assert [frame.hex() for frame in specials] == list(data["special"].values())
    cases = [(c["hex"], c["decoded"]) for c in data["commands"] if "collides" not in c["name"]]
    cases += [(c["hex"], c["real_firmware_reads"]) for c in data["tutorial_layout"]]
    for frame, decoded in cases:
        motor = MitMotor(1, preset("mini-cheetah"))
        motor.receive(ENTER)
        motor.receive(bytes.fromhex(frame))
        assert motor.law() == approx([decoded[name] for name in LAW], abs=2e-5)


def test_a_motor_replies_byte_for_byte():
    data = vectors("mit-can")
    for case in [*data["replies"], data["reply_7_byte"]]:
        given = case["input"]
        motor = MitMotor(given["id"], preset("mini-cheetah"))
        motor.angle, motor.speed, motor.volts = given["p"], given["v"], given.get("volts")
        assert motor.reply(given["t"]).hex() == case["hex"]


def test_a_damiao_motor_agrees_with_its_makers_library():
    for case in vectors("mit-can")["damiao"]:
        motor, state = MitMotor(1, preset(case["model"])), case["reply_decoded"]
        motor.receive(ENTER)
        motor.receive(bytes.fromhex(case["hex"]))
        assert motor.law() == approx([case["input"][name] for name in LAW], abs=0.125)
        motor.angle, motor.speed, motor.temperature = state["p"] + 1e-4, state["v"] + 1e-4, 42
        assert motor.reply(state["t"] + 1e-4)[:7].hex() == case["reply_hex"][:14]


def test_a_spine_board_packs_can_frames_byte_for_byte():
    for case in vectors("mit-can")["commands"]:
        assert command_frame([case["input"][name] for name in LAW]).hex() == case["hex"]


def test_a_spine_board_frames_its_replies_byte_for_byte():
    for case in vectors("spine-spi")["transfers"][:3]:
        for wire in map(bytes.fromhex, case["rx_hex"]):
            swapped = np.frombuffer(wire, "<u2").byteswap().tobytes()
            assert reply_frame(struct.unpack_from("<12f2I", swapped)) == wire


@pytest.mark.parametrize("index", [1, 2])
def test_the_originals_spi_transfers_reach_the_joints_that_it_meant(index):
    case = vectors("spine-spi")["transfers"][index]
    hardware = EmulatedHardware(load_rig("mini-cheetah"), load_robot("mini-cheetah"))
    hardware.sense(Sensors())
    for board, wire in zip(hardware.buses.values(), case["tx_hex"], strict=True):
        board.transfer(bytes.fromhex(wire))
    hardware.act(got := LegCommands())
    meant, belt = case["command"], np.array([1, 1, 0.6429**-2])
    assert got.q_des == approx(by_leg(meant, "q_des_{}"), abs=25 / 65535)
    assert got.qd_des == approx(by_leg(meant, "qd_des_{}"), abs=130 / 4095)
    assert got.kp / belt == approx(by_leg(meant, "kp_{}"), abs=500 / 4095)
    assert got.kd / belt == approx(by_leg(meant, "kd_{}"), abs=5 / 4095)
    assert got.tau_ff == approx(by_leg(meant, "tau_{}_ff"), abs=36 / 4095 / 0.6429)


def test_spine_replies_hold_the_joints_that_the_original_reads_from_them():
    case, sensors = vectors("spine-spi")["transfers"][1], Sensors()
    hardware = EmulatedHardware(load_rig("mini-cheetah"), load_robot("mini-cheetah"))
    sensors.q[:], sensors.qd[:] = by_leg(case["data"], "q_{}"), by_leg(case["data"], "qd_{}")
    hardware.sense(sensors)
    for board, wire in zip(hardware.buses.values(), case["rx_hex"], strict=True):
        reply = [board.transfer(bytes(132)) for _ in range(3)][-1]
        got, wanted = (
            np.frombuffer(each[:48], "<u2").byteswap().view("<f4")
            for each in (reply, bytes.fromhex(wire))
        )
        assert got[:6] == approx(wanted[:6], abs=25 / 65535)
        assert got[6:] == approx(wanted[6:], abs=130 / 4095)


def test_a_ti_board_computes_what_the_originals_model_does():
    for case in vectors("ethercat-ti")["cases"]:
        board, state = TiBoard(case["side_sign"]), case["data"]
        for shaft, angle, speed in zip(board.shafts, state["q"], state["dq"], strict=True):
            shaft.angle, shaft.speed = angle, speed
        board.write(bytes.fromhex(case["command_hex"]))
        board.advance(0.0)
        got, wanted = board.read(), bytes.fromhex(case["data_hex"])
        assert struct.unpack_from("<21fI", got) == approx(
            struct.unpack_from("<21fI", wanted), abs=1e-4
        )
        assert len(got) == len(wanted)
        assert [shaft.torque() for shaft in board.shafts] == approx(state["tau_des"], abs=1e-4)


def set_up_microstrain():
    imu = Microstrain((0, -np.pi / 2, np.pi))
    for step in vectors("imu-and-rc")["mip"]["setup_sequence"]:
        imu.write(bytes.fromhex(step["command_hex"]))
        reply, wanted = imu.read(999), bytes.fromhex(step["mock_reply_hex"])
        same = 12 if b"MOCK" in wanted else len(wanted)  # its names are its own
        assert (reply[:same], len(reply)) == (wanted[:same], len(wanted))
    return imu


def test_a_microstrain_answers_the_originals_set_up_and_streams_byte_for_byte():
    for case in vectors("imu-and-rc")["mip"]["data"]:
        imu, sensor = set_up_microstrain(), case["sensor"]
        imu.valid, force = bool(sensor["valid"]), 9.81 * np.array(sensor["accel_g"])
        imu.stream(0.0, np.array([*sensor["quat_wxyz"], *sensor["gyro"], *force]))
        assert imu.read(999).hex() == case["imu_packet_hex"] + case["filter_packet_hex"]


def test_a_microstrain_sends_what_the_original_turns_into_the_trunks_motion():
    for case in vectors("imu-and-rc")["mip"]["data"]:
        imu, sensors, sensor = set_up_microstrain(), Sensors(), case["sensor"]
        sensors.quat[:], sensors.omega_body[:], sensors.accel_body[:] = case["robot"].values()
        imu.sense(sensors)
        sent = struct.unpack(">6x3f2x3f2x6x4f4x", imu.read(999))
        assert sent[:6] == approx([*sensor["gyro"], *sensor["accel_g"]], abs=1e-5)
        assert abs(np.dot(sent[6:], sensor["quat_wxyz"])) == approx(1, abs=1e-6)


def test_a_vectornav_answers_the_originals_set_up_and_streams_byte_for_byte():
    data, imu = vectors("imu-and-rc")["vectornav"], VectorNav()
    for step in data["setup_sequence"]:
        imu.write(step["command"].encode())
        assert imu.read(999).decode() == step["mock_reply"]
    for second, case in enumerate(data["data"]):
        imu.stream(second, np.array([*np.roll(case["quat_xyzw"], 1), *case["omega"], *case["acc"]]))
        assert imu.read(999).hex() == case["hex"]


def test_a_receiver_sends_sbus_byte_for_byte():
    for case in vectors("imu-and-rc")["sbus"]:
        if not (case["ch17"] or case["frame_lost"] != case["failsafe"]):  # it sends neither
            transmitter = Transmitter()
            transmitter.channels, transmitter.on = case["channels"], not case["failsafe"]
            receiver = SbusReceiver(transmitter)
            receiver.advance(0.0)
            assert receiver.read(999).hex() == case["hex"]


def test_the_transmitters_switches_are_those_that_the_original_reads():
    checked = 0
    for case in vectors("imu-and-rc")["taranis_sequence"][:12]:
        transmitter, mode = Transmitter(), {0: 0, 12: 6, 3: 3, 11: 4}[case["mode"]]
        vx, vy, yaw_rate = case["v_des"][0], 0.5 * case["v_des"][1], -case["omega_des"][2]
        transmitter.request(mode, (vx, vy, yaw_rate), case["gait"])
        got, wanted = transmitter.transmit(), case["channels_0_to_11"]
        assert [got[i] for i in (4, 8)] == [wanted[i] for i in (4, 8)]
        if mode in (3, 4):
            assert [got[i] for i in (5, 7)] == [wanted[i] for i in (5, 7)]
        if vx:
            assert [got[i] for i in (0, 1, 3, 10)] == [wanted[i] for i in (0, 1, 3, 10)]
            checked += 1
    assert checked
