"""MIT frames, against the firmware's own routines; and the driver of a bus."""

import itertools

import can
import numpy as np
import pytest

from cheetah.files.errors import InputError
from robot.drivers.base import NEVER, MotorCommands
from robot.drivers.can import codec
from robot.drivers.registry import build_drivers
from robot.rig.format import make_rig
from robot.rig.motor_presets import PRESETS, preset
from tests.reference import vectors
from tests.robot.drivers.ports import Can, content, enable, opened

MINI = preset("mini-cheetah")
ENTER, EXIT, ZERO, NEUTRAL = *(f"{'ff' * 7}{end}" for end in ("fc", "fd", "fe")), "7fff7ff0000007ff"


def bus(motor="mini-cheetah"):
    rig = content("mini-cheetah-can")
    for joint in rig["joints"].values():
        joint["motor"] = motor
    return opened(rig, "HL", Can(), 0.002)


def hear(driver, identifier, data, now=1.0, **flags):
    flags = {"is_extended_id": False, **flags}
    driver.port.unread.append(can.Message(0, identifier, data=bytes.fromhex(data), **flags))
    driver.step(now)
    return driver.readings


def test_commands_match_byte_for_byte():
    cases = vectors("mit-can")
    assert cases["special"] == {
        "enter": codec.ENTER.hex(),
        "exit": codec.EXIT.hex(),
        "zero": codec.SET_ZERO.hex(),
    }
    for case in cases["commands"]:
        frame = codec.encode_command(MINI, *case["input"].values()).hex()
        guarded = f"fffe{case['hex'][4:]}"  # one count of position less
        assert frame == (guarded if case.get("must_not_be_sent") else case["hex"]), case["name"]
    for case in cases["damiao"]:
        assert (
            codec.encode_command(preset(case["model"]), *case["input"].values()).hex()
            == case["hex"]
        )
    assert codec.encode_command(MINI, 0, 0, 0, 0, 0) == codec.NEUTRAL


def test_replies_match():
    cases = vectors("mit-can")
    for case in cases["replies"]:
        reply = codec.decode_reply(MINI, bytes.fromhex(case["hex"]))
        assert reply[:4] == pytest.approx(
            (case["input"]["id"], *case["decoded"].values()), abs=1e-5
        )
    longer = bytes.fromhex(cases["reply_7_byte"]["hex"])
    assert codec.decode_reply(MINI, longer)[:4] == codec.decode_reply(MINI, longer[:6])[:4]
    for case in cases["damiao"]:
        reply = codec.decode_reply(preset(case["model"]), bytes.fromhex(case["reply_hex"]))
        assert reply[1:4] == pytest.approx(tuple(case["reply_decoded"].values()), abs=1e-5)
        assert (reply.id, reply.temperature, reply.is_enabled) == (1, 42, True)


@pytest.mark.parametrize("name", PRESETS)
def test_no_command_is_a_special_frame(name):
    motor = PRESETS[name]
    tops = (motor.position_range, motor.velocity_range, 500, 5)
    torques = motor.torque_range * np.linspace(0.99, 1.001, 46)  # finer than a count
    frames = {
        codec.encode_command(motor, *np.multiply(tops, shares), torque).hex()
        for shares in itertools.product((1, np.inf), repeat=4)
        for torque in torques
    }
    assert {f"fffe{special[4:]}" for special in (ENTER, EXIT, ZERO)} <= frames
    allowed = set() if motor.family == "robstride" else {"ff" * 8}
    tops = np.array([motor.position_range, motor.velocity_range, 500, 5, motor.torque_range])
    for kd, torque in itertools.product(np.linspace(4.98, 5, 20), np.linspace(-1, 1, 50)):
        frames.add(codec.encode_command(motor, *tops[:3], kd, torque * tops[4]).hex())
    assert {frame for frame in frames if frame.startswith("ff" * 6)} <= allowed


def test_nor_does_the_driver_send_one_for_any_targets():
    driver, random = enable(bus()), np.random.default_rng(0)
    driver.port.sent.clear()
    for _ in range(300):
        targets = np.outer([12.5, 65, 500, 5, 17.985], [1, 1, 1])
        targets[4] += random.uniform(-0.015, 0.015, 3)
        targets[0, 1:] = 1.0
        if random.random() < 0.3:
            targets[random.integers(5), random.integers(3)] = random.choice([np.nan, np.inf, 1e3])
        driver.commands = MotorCommands(targets, True)
        driver.step(1.0)
    frames = {data.hex() for _, data in driver.port.sent}
    assert f"fffe{ENTER[4:]}" in frames and not frames & {ENTER, EXIT, ZERO, "00" * 8}


def test_it_reads_without_enabling_and_leaves_no_gains_behind():
    driver = bus()
    port, driver.commands = driver.port, MotorCommands(np.ones((5, 3)), False)
    for step in range(120):
        driver.step(0.002 * step)
    assert set(port.to(1)) == {NEUTRAL, EXIT}
    port.sent.clear()
    enable(driver, 1.0).close()
    *before, live, first, _, _, last = port.to(1)
    assert set(before) == {ENTER, NEUTRAL} and (first, last) == (NEUTRAL, EXIT)
    assert live == codec.encode_command(MINI, 1, 1, 1, 1, 1).hex()


def test_a_velocity_beyond_the_range_keeps_its_torque():
    driver = enable(bus(), [[0], [70], [0], [1], [0]])
    assert driver.port.to(1)[-1] == codec.encode_command(MINI, 0, 65, 0, 1, 5).hex()


def test_a_reply_goes_to_its_joint():
    readings = hear(bus(), 0, "038f5b7999c6")
    assert list(readings.time) == [NEVER, NEVER, 1.0]
    assert readings.q[2] == pytest.approx((1.5 - 4.35) * 0.6429, abs=1e-3)
    assert readings.qd[2] == pytest.approx(-3.25 * 0.6429, abs=1e-2)


@pytest.mark.parametrize(
    "motor, identifier, data, temperature, fault",
    [
        ("ak80-9", 2, "028f5b7999c66e00", 70, ""),
        ("ak80-9", 2, "028f5b7999c64602", 30, "HL_hip: over-current"),
        ("dm4310", 0, "c28f5b7999c62a69", 105, "HL_hip: the coil is too hot"),
        ("robstride-01", 0xFD, "028f5b7999c60159", 34.5, ""),
        ("robstride-01", 0, "028f5b7999c60159", 34.5, ""),
    ],
)
def test_temperatures_and_faults(motor, identifier, data, temperature, fault):
    readings = hear(bus(motor), identifier, data)
    assert (readings.temperature[1], readings.fault) == (temperature, fault)


def test_a_motor_that_leaves_motor_mode_is_a_fault():
    driver = enable(bus("dm4310"))
    assert not hear(driver, 0, "118f5b7999c62a28").fault
    assert "HL_abad: the motor has dropped out" in hear(driver, 0, "018f5b7999c62a28").fault


def test_other_frames_are_no_readings():
    driver = bus()
    hear(driver, 0, "018f5b79")
    hear(driver, 0, "098f5b7999c6")
    hear(driver, 0, "018f5b7999c6", is_error_frame=True)
    hear(driver, 0, "018f5b7999c6", is_extended_id=True)
    hear(driver, 0x123, "018f5b7999c6")
    assert (hear(driver, 0, "").time == NEVER).all() and (driver.good, driver.bad) == (0, 4)


def test_an_overloaded_bus_is_refused_with_the_sum():
    rig = content("mini-cheetah-can")
    assert build_drivers(make_rig(rig), 0.002).buses["FR"].load == pytest.approx(0.375)
    rig["buses"] = {"all": rig["buses"]["FR"]}
    for index, joint in enumerate(rig["joints"].values()):
        joint.update(bus="all", id=index + 1)
    total = " \\+ ".join(["250"] * 12)
    with pytest.raises(InputError, match=f"buses.all: overloaded.* {total} = 3000 µs .* 150%"):
        build_drivers(make_rig(rig), 0.002)


def test_through_python_can(request):
    rig = content("mini-cheetah-can")
    rig["buses"]["HL"] = {
        "driver": "can",
        "port": request.node.name,
        "options": {"interface": "virtual"},
    }
    with can.Bus(request.node.name, "virtual") as motor:
        driver = opened(rig, "HL", None, 0.002)
        motor.send(can.Message(0, 0, False, data=bytes.fromhex("018f5b7999c6")))
        driver.step(1.0)
        driver.close()
        assert motor.recv(0).data.hex() == NEUTRAL
    assert driver.readings.q[0] == pytest.approx(1.5, abs=1e-3)
