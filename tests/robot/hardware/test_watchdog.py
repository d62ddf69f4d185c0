"""The Watchdog's decisions, with the real drivers and emulated devices on a robot held still."""

import numpy as np
import pytest

from cheetah import load_robot
from cheetah.files.errors import InputError
from cheetah.records import LegCommands, Operator, Sensors, StopCause
from robot.drivers.base import MotorDriver
from robot.drivers.registry import build_drivers
from robot.hardware.safety_limits import SafetyLimits
from robot.hardware.watchdog import State, Watchdog
from robot.rig.format import JOINTS, load_rig
from sim.emulators.hardware import EmulatedHardware

ROBOT, PERIOD = load_robot("mini-cheetah"), 0.002


class Bench:
    def __init__(self, dry_run=False, torque_limit=None, panel=True, hind=None):
        rig = load_rig("mini-cheetah")
        self.hardware = EmulatedHardware(rig, ROBOT)
        self.drivers = build_drivers(rig, PERIOD, self.hardware.ports)
        if hind:
            self.drivers.buses["hind"] = hind(self.drivers.buses["hind"])
        safety_limits = SafetyLimits.of(ROBOT, 0.1, torque_limit)
        self.watchdog = Watchdog(self.drivers, rig.safety, safety_limits, dry_run)
        self.truth, self.asked, self.motors = Sensors(), LegCommands(), LegCommands()
        self.truth.q, self.truth.quat = ROBOT.rest_pose, (1, 0, 0, 0)
        self.asked.enable, self.asked.q_des, self.asked.kp = True, ROBOT.rest_pose, 20.0
        self.panel = Operator() if panel else None
        for _, driver in self.drivers:
            driver.open()
        self.run(0.15)

    def run(self, duration=0.1, faults=(), answering=True, commanding=True):
        watchdog, truth = self.watchdog, self.truth
        for _ in range(round(duration / PERIOD)):
            now = truth.time = truth.imu_time = truth.time + PERIOD
            self.hardware.sense(truth, faults)
            if commanding:
                watchdog.command(now)
            for name, driver in self.drivers:
                watchdog.step_bus(name, now) if name in self.drivers.buses else driver.step(now)
            if self.panel:
                watchdog.operators.hear_panel(self.panel, now)
            watchdog.sense(now)
            if answering:
                watchdog.answer(now, self.asked, 0)
        self.hardware.act(self.motors)
        return self

    def enabled(self):
        self.watchdog.request_mode(1)
        assert self.run().motors.kp.all()
        return self

    def switch(self, *request):
        self.hardware.transmitter.request(*request)
        return self.run()

    @property
    def damping(self):
        return self.motors.enable and self.motors.kd.all() and not self.motors.kp.any()


def test_commands_do_nothing_until_an_operator_asks():
    bench = Bench().run()
    assert not bench.motors.enable
    assert bench.enabled().motors.kp == pytest.approx(20, rel=0.02)


class UsersDriver(MotorDriver):
    """It steps a shipped one, and then writes over its own commands."""

    def __init__(self, shipped):
        super().__init__(shipped.device, shipped.joints, shipped.period)
        self.shipped = shipped

    def step(self, now):
        self.shipped.commands = self.commands
        self.shipped.step(now)
        self.readings = self.shipped.readings
        self.commands.targets[:] = 0.0


def test_a_users_driver_is_read_and_cannot_spoil_the_damping():
    bench = Bench(hind=UsersDriver).enabled()
    np.testing.assert_allclose(bench.watchdog.readings.sensors.q, ROBOT.rest_pose, atol=1e-3)
    assert bench.run(answering=False).damping


def test_a_controller_that_is_catching_up_after_its_start_is_waited_for():
    bench = Bench()
    bench.watchdog.request_mode(1)
    bench.run(0.1, answering=False)
    bench.watchdog.answer(bench.truth.time - 0.019, bench.asked, 0)
    assert bench.run(0.004, answering=False).damping and not bench.watchdog.fault
    assert bench.run().motors.kp.all()


def test_passive_damps_and_then_switches_off():
    bench = Bench().enabled()
    bench.watchdog.request_mode(0)
    assert bench.run().damping and not bench.run(0.5).motors.enable


def test_the_end_waits_for_the_legs_to_come_to_rest():
    bench = Bench().enabled()
    bench.truth.qd = 1.0
    bench.watchdog.end(StopCause.SHUTDOWN)
    assert bench.run(0.8).damping and not bench.watchdog.finished
    with pytest.raises(InputError, match="ending"):
        bench.watchdog.request_mode(1)
    bench.truth.qd = 0.0
    assert not bench.run().motors.enable and bench.watchdog.finished


def test_a_dry_run_reads_and_enables_nothing():
    bench = Bench(dry_run=True)
    with pytest.raises(InputError, match="dry run"):
        bench.watchdog.request_mode(1)
    assert not bench.switch(6).motors.enable
    np.testing.assert_allclose(bench.watchdog.readings.sensors.q, ROBOT.rest_pose, atol=1e-3)


def test_the_torque_limit_caps_the_whole_law():
    bench = Bench(torque_limit=2.0)
    bench.asked.q_des += 1.0
    bench.asked.tau_ff = 5.0
    motors = bench.enabled().motors
    torque = motors.kp * (motors.q_des - bench.truth.q) + motors.tau_ff
    np.testing.assert_allclose(torque, 2.0, atol=0.3)  # a code of kp is 0.12 N·m/rad


@pytest.mark.parametrize(
    ("field", "value"), [("q_des", np.nan), ("tau_ff", np.inf), ("kp", -1.0), ("kd", -1.0)]
)
def test_an_invalid_command_latches_damping(field, value):
    bench = Bench().enabled()
    getattr(bench.asked, field)[2, 1] = value
    assert bench.run(0.004).damping and bench.watchdog.fault.cause == StopCause.COMMAND_INVALID
    getattr(bench.asked, field)[2, 1] = 0.0
    assert bench.run().damping


def test_answers_that_are_always_late_count_for_nothing():
    bench = Bench().enabled()
    for _ in range(15):
        bench.run(PERIOD, answering=False).watchdog.answer(bench.truth.time - 0.03, bench.asked, 0)
    assert bench.damping


def test_the_buses_damp_if_the_watchdogs_own_thread_is_held_up():
    assert Bench().enabled().run(0.03, commanding=False).damping


def test_the_radio_needs_no_panel():
    bench = Bench(panel=False)
    with pytest.raises(InputError, match="nobody could stop"):
        bench.watchdog.request_mode(1)
    assert bench.switch(4, (1.0, 0, 0)).run(0.4).watchdog.state is State.DRIVEN
    assert {"control_mode": 4} in bench.watchdog.edits
    assert bench.watchdog.operators.operator.velocity == pytest.approx([1, 0, 0], abs=0.02)
    assert bench.switch(0).damping


def test_a_radio_that_comes_back_switched_on_enables_nothing():
    bench = Bench(panel=False).switch(6).run(faults=["radio_lost"])
    assert bench.damping and bench.run().damping
    assert bench.switch(0).switch(6).motors.kp.all()


def test_either_operator_can_stop_what_the_other_started():
    bench = Bench().switch(6)
    with pytest.raises(InputError, match="radio is in charge"):
        bench.watchdog.request_mode(4)
    bench.panel.estop = True
    assert bench.run(0.004).damping
    assert Bench().enabled().switch(6).switch(0).damping


@pytest.mark.parametrize("joint", ["FL_hip", "HR_knee"])
def test_a_flipped_sign_is_no_resting_pose(joint):
    bench = Bench()
    bench.truth.q.flat[JOINTS.index(joint)] *= -1
    with pytest.raises(InputError, match=f"no resting pose.*{joint}"):
        bench.run().watchdog.request_mode(1)
    assert not bench.run().motors.enable
