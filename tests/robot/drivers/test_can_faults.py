"""The CAN driver against emulated motors and adapters that misbehave as their documents say."""

import numpy as np
import pytest

from robot.bringup.motor.bench import Limits
from robot.bringup.motor.session import find_bench
from robot.drivers.base import MotorCommands
from robot.rig.motor_presets import preset
from sim.emulators.can_bus import CanBus
from sim.emulators.mit_motor import MitMotor
from tests.robot.bringup.worlds import OnBench
from tests.robot.drivers.ports import content, opened

DAMPING = np.outer([0, 0, 0, 1, 0], [1, 1, 1])


class Leg:
    def __init__(self, motor="mini-cheetah", answers_idle=True):
        rig = content("mini-cheetah-can")
        for joint in rig["joints"].values():
            joint["motor"] = motor
        self.motors = [MitMotor(number, preset(motor)) for number in (1, 2, 3)]
        for each in self.motors:
            each.answers_idle = answers_idle
        self.bus, self.now = CanBus(self.motors), 0.0
        self.driver = opened(rig, "HL", self.bus, 0.002)

    def run(self, steps, targets=None, faults=()):
        self.driver.commands = MotorCommands(
            DAMPING if targets is None else targets, targets is not None
        )
        for _ in range(steps):
            self.now += 0.002
            self.bus.advance(self.now, faults)
            self.driver.step(self.now)
        return self.driver.readings


def test_bus_off_is_named_and_its_frames_are_counted():
    leg = Leg()
    leg.run(10, DAMPING)
    leg.bus.go_bus_off()
    assert "can3 is in bus-off" in leg.run(2, DAMPING).fault and leg.driver.unsent == 6


def test_damping_reaches_every_motor_through_a_queue_that_is_too_short():
    leg = Leg()
    leg.run(10, np.ones((5, 3)))
    leg.bus.queue_length = 1
    assert "can3 refuses frames" in leg.run(6, DAMPING).fault
    assert all(motor.law()[2] == 0 < motor.law()[3] for motor in leg.motors)


def test_a_robstride_motor_has_the_manuals_range():
    leg = Leg("robstride-01")
    leg.motors[0].ranges, leg.motors[0].angle = (12.57, 44, 17), 10.0
    assert leg.run(2).q[0] == pytest.approx(10.0, abs=1e-3)


@pytest.mark.parametrize(
    "motor, expected",
    [("robstride-01", "HL_abad: the motor has stalled"), ("dm4310", "over-current")],
)
def test_a_tripped_motor_is_reported_until_the_motors_have_gone_off(motor, expected):
    leg = Leg(motor)
    leg.motors[0].angle = 1.0
    assert not leg.run(60, DAMPING).fault and not leg.driver.bad
    for _ in range(26):
        assert leg.run(1, DAMPING, {"motor_fault"}).q[0] == pytest.approx(1.0, abs=1e-3)
    assert expected in leg.driver.readings.fault and expected in leg.run(60, DAMPING).fault
    assert not leg.run(60).fault and not leg.run(60, DAMPING).fault and leg.motors[0].enabled


def test_a_saturated_command_does_not_change_a_robstrides_id():
    leg = Leg("robstride-01")
    leg.run(10, DAMPING)
    for count in range(0xEF0, 0xF00):
        targets = DAMPING.astype(float)
        targets[:, 0] = 12.57, 44, 500, 5, (count + 0.5) * 34 / 4095 - 17
        leg.run(1, targets)
    assert leg.motors[0].id == 1 and leg.motors[0].law()[2] == 500


@pytest.mark.parametrize("answers_idle", [True, False])
def test_a_disabled_cubemars_motor_is_read_and_never_left_pulling(answers_idle):
    leg, entered = Leg("ak80-9", answers_idle), []
    leg.motors[0].command = 1.0, 0.0, 50.0, 1.0, 3.0  # which another program has left in it
    receive = leg.motors[0].receive
    leg.motors[0].receive = lambda data: entered.append(data[7] == 0xFC) or receive(data)
    for step in range(100):
        readings = leg.run(1)
        assert not any(motor.enabled for motor in leg.motors)
        assert step < 25 or leg.now - readings.time.min() < 0.01
    assert any(entered) != answers_idle


def test_the_scan_finds_it_too():
    world = OnBench("ak80-9")
    world.motor.answers_idle = False
    (found,) = world.line.scan(range(1, 6))
    assert (found.id, found.family, found.motors, world.motor.enabled) == (3, "cubemars", 1, False)
    find_bench(world.line, preset("ak80-9"), 3, Limits(2, 1)).zero()
    assert world.motor.zero == pytest.approx(2.0) and not world.motor.enabled
