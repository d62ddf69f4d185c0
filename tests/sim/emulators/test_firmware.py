"""The firmware's habits: quantisation, time-outs, enable sequences, and its faults."""

import math
import random
import struct

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from cheetah.files.errors import InputError
from cheetah.model.robot import load_robot
from cheetah.records import LegCommands, Sensors
from robot.rig.format import load_rig, make_rig
from robot.rig.motor_presets import preset
from sim.emulators.bus import LIMP
from sim.emulators.can_bus import CanBus
from sim.emulators.ethercat_slave import ERROR, INIT, OP, PRE_OP, SAFE_OP, Segment
from sim.emulators.hardware import EmulatedHardware
from sim.emulators.microstrain import Microstrain
from sim.emulators.mit_motor import ENTER, EXIT, SET_ZERO, MitMotor
from sim.emulators.motor_bench import BenchMotor, Load
from sim.emulators.spine_board import SpineBoard, command_frame
from sim.emulators.ti_board import TiChain
from sim.emulators.vectornav import VectorNav

HOLD = command_frame((1.0, 0.0, 20.0, 0.5, 3.0))


def enabled(motor):
    motor.receive(ENTER)
    return motor


def swapped(data):
    return np.frombuffer(data, "<u2").byteswap().tobytes()


def spi(board, law=LIMP, flags=(1, 1)):
    """Send one law to every motor, with no valid checksum. Return positions and flags."""
    sent = struct.pack("<30f3I", *np.repeat(law, 6), *flags, 0)
    reply = struct.unpack_from("<12f2I", swapped(board.transfer(swapped(sent))))
    return reply[:6], reply[12:]


def test_commands_are_truncated_to_the_frames_steps():
    motor, steps = enabled(MitMotor(1, preset("mini-cheetah"))), np.array([25, 130, 500, 5, 36])
    steps = steps / (65535, 4095, 4095, 4095, 4095)
    laws = np.random.default_rng(0).uniform((-12, -60, 0, 0, -17), (12, 60, 499, 4.9, 17), (500, 5))
    errors = []
    for law in laws:
        motor.receive(command_frame(law))
        errors.append((law - motor.law()) / steps)
    assert np.min(errors) >= 0 and np.max(errors) < 1
    assert np.mean(errors, axis=0) == approx(0.5, abs=0.05)


def test_eight_zero_bytes_ask_for_full_negative_torque():
    motor = enabled(MitMotor(1, preset("mini-cheetah")))
    motor.receive(bytes(8))
    assert motor.torque() == -18


def test_a_motor_obeys_only_in_motor_mode_and_keeps_its_old_gains():
    motor = MitMotor(1, preset("mini-cheetah"))
    assert len(motor.receive(HOLD)) == 6
    assert enabled(motor).law() == LIMP
    motor.receive(HOLD)
    motor.receive(EXIT)
    assert motor.law() == LIMP
    assert enabled(motor).law()[2] == approx(20, abs=0.13)


def test_set_zero_works_under_load():
    motor = enabled(MitMotor(1, preset("mini-cheetah")))
    motor.angle = 2.0
    motor.receive(HOLD)
    assert motor.receive(SET_ZERO)[1:3] == b"\x7f\xff"
    assert motor.law()[0] == approx(3.0, abs=1e-3)


@pytest.mark.parametrize(("name", "times_out"), [("mini-cheetah", True), ("ak80-9", False)])
def test_only_the_mini_cheetahs_motor_goes_limp_after_25_ms(name, times_out):
    motor = enabled(MitMotor(1, preset(name)))
    motor.receive(HOLD)
    motor.advance(0.024)
    assert motor.torque() > 20
    motor.advance(0.025)
    assert (motor.torque() == 0) == times_out
    motor.receive(HOLD)
    assert motor.torque() > 20


def test_each_family_reports_faults_and_heat_in_its_own_way():
    bus = CanBus([MitMotor(3, preset("ak80-9"))])
    bus.advance(0.0, {"motor_fault", "motor_hot"})
    reply = bus.deliver(3, ENTER)
    assert (reply.identifier, reply.data[6:], bus.motors[3].enabled) == (3, bytes([160, 2]), False)
    bus = CanBus([MitMotor(3, preset("dm4310"))], [0x13])
    assert (bus.deliver(3, ENTER).identifier, bus.deliver(3, HOLD).data[0]) == (0x13, 0x13)
    assert bus.deliver(0x7FF, bytes([3, 0, 0x33, 22, 0, 0, 0, 0])).data[4:] == struct.pack("<f", 30)
    bus.advance(0.0, {"motor_fault"})
    assert bus.deliver(3, HOLD).data[0] == 0xA3
    assert bus.deliver(4, HOLD) is None


def test_a_spine_reply_is_two_transfers_old_and_repeats_for_a_silent_motor():
    board = SpineBoard()
    board.motors[1].angle = 1.0
    assert [spi(board)[0][0] for _ in range(3)] == approx([0, 0, 1], abs=1e-3)
    board.motors[1].angle, board.motors[1].plugged = 0.5, False
    assert [spi(board)[0][0] for _ in range(3)] == approx([1, 1, 1], abs=1e-3)


def test_slot_0_enables_both_legs_whatever_the_checksum():
    board = SpineBoard()
    for flags, expected in (((0, 1), False), ((1, 0), True), ((0, 1), False)):
        spi(board, flags=flags)
        assert [motor.enabled for motor in board.motors.values()] == [expected] * 6


def test_a_spine_board_has_soft_stops_and_an_estop_input():
    board, law = SpineBoard(), (0.0, 0.0, 20.0, 1.0, 0.0)
    board.motors[4].angle = 1.6
    assert [spi(board, law) for _ in range(3)][-1][1] == (0, 1)
    assert board.motors[4].law()[2:] == approx((0, 0.4, -10), abs=0.05)
    board.estop = True
    assert [spi(board, law) for _ in range(2)][-1][1] == (0xDEAD, 0xDEAD)
    assert [motor.torque() for motor in board.motors.values()] == approx([0] * 6, abs=0.005)


def test_a_saturated_command_through_a_spine_board_can_switch_a_motor_off():
    board = SpineBoard()
    spi(board, (99, 99, 999, 9, 17.987))
    assert not any(motor.enabled for motor in board.motors.values())


def datagram(segment, command, slave, register, data):
    """Return the data and the working counter that come back."""
    header = struct.pack("<14xHBxHHH2x", 0x1000, command, slave, register, len(data))
    back = segment.process(header + data + bytes(2))
    return back[26:-2], int.from_bytes(back[-2:], "little")


def test_a_slave_refuses_a_state_for_which_it_is_not_ready():
    segment = Segment(TiChain())

    def request(state):
        assert datagram(segment, 2, 0xFFFF, 0x120, bytes([state, 0]))[1] == 1
        return struct.unpack("<H2xH", datagram(segment, 1, 0xFFFF, 0x130, bytes(6))[0])

    assert datagram(segment, 7, 0, 0x130, bytes(2)) == (bytes([INIT, 0]), 4)
    assert request(OP) == (INIT | ERROR, 0x11)
    assert request(PRE_OP) == (INIT | ERROR, 0x11)
    assert request(PRE_OP | ERROR) == (PRE_OP, 0)
    assert request(SAFE_OP) == (PRE_OP | ERROR, 0x1D)
    datagram(segment, 8, 0, 0x800, struct.pack("<2H4x2H4x", 0x1000, 144, 0x1200, 96))
    assert request(SAFE_OP | ERROR) == (SAFE_OP, 0)
    assert request(OP) == (SAFE_OP | ERROR, 0x19)
    assert [slave.state for slave in segment.slaves] == [INIT, SAFE_OP, INIT, INIT]


def test_devices_survive_noise_and_then_answer():
    noise, segment = random.Random(0), Segment(TiChain())
    microstrain, vectornav, board = Microstrain(), VectorNav(), SpineBoard()
    for _ in range(500):
        data = noise.randbytes(noise.randrange(1, 40))
        segment.process(struct.pack("<16xBxHHH2x", noise.randrange(16), 0, 0x600, 16) + data)
        microstrain.write(b"\x75\x65" + data)
        vectornav.write(b"$VN" + data)
        board.transfer(noise.randbytes(132))
    microstrain.write(bytes(300))
    for imu in (microstrain, vectornav):
        imu.read(9999)
    for byte in bytes.fromhex("756501020201e0c6"):
        microstrain.write(bytes([byte]))
    vectornav.write(b"\r\n$VNRRG,01*72\r\n")
    assert microstrain.read(99).hex() == "7565010404f10100d56a"
    assert vectornav.read(99).endswith(b"$VNRRG,01,VN-100T*0E\r\n")


def test_a_vectornav_keeps_its_rate_and_refuses_one_that_the_line_cannot_carry():
    imu, sensors = VectorNav(), Sensors()
    imu.write(b"$VNWRG,75,2,2,1,130*XX\r\n")
    assert imu.read(99).startswith(b"$VNERR,0C")
    imu.write(b"$VNWRG,75,2,4,1,130*XX\r\n")
    imu.read(99)
    for tick in range(200):
        sensors.time = sensors.imu_time = tick / 1000
        imu.sense(sensors)
    assert len(imu.read(9999)) == 40 * 46


def test_a_bench_motor_moves_as_its_equation_says():
    motor = enabled(BenchMotor(1, preset("ak80-9"), Load(0.02, 0.3, 0.05)))
    motor.receive(command_frame((0, 0, 0, 0, 0.29)))
    motor.advance(0.1)
    assert motor.angle == 0
    motor.receive(command_frame((1, 0, 10, 0.2, 0)))
    goal, speed, kp, kd, push = motor.law()

    def slope(_, state):
        torque = kp * (goal - state[0]) + kd * (speed - state[1]) + push
        return state[1], (torque - math.copysign(0.3, state[1]) - 0.05 * state[1]) / 0.02

    times = np.linspace(0.02, 0.4, 20)
    expected = solve_ivp(slope, (0, 0.4), (0, 0), t_eval=times, max_step=1e-3).y[0]
    assert [motor.advance(0.1 + t) or motor.angle for t in times] == approx(expected, abs=0.005)


def test_an_unplugged_motor_is_silent_and_limp():
    hardware = EmulatedHardware(load_rig("mini-cheetah-can"), load_robot("mini-cheetah"))
    bus, commands = hardware.ports["FL"], LegCommands()
    for frame in (ENTER, HOLD):
        assert all(bus.deliver(motor, frame) for motor in (1, 2, 3))
    hardware.unplugged.add("FL_hip")
    hardware.sense(Sensors())
    hardware.act(commands)
    assert bus.deliver(2, HOLD) is None
    assert np.flatnonzero(commands.kp).tolist() == [3, 5]


def test_a_driver_with_no_emulator_is_refused():
    content = load_rig("mini-cheetah").model_dump()
    content["imu"]["driver"] = "mine.py:Imu"
    with pytest.raises(InputError, match=r"imu\.driver: cannot be emulated"):
        EmulatedHardware(make_rig(content), load_robot("mini-cheetah"))
