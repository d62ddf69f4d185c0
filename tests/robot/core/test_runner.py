"""RobotRunner, in a loop of the user's own."""

import gc
import sys

import numpy as np
import pytest

from cheetah import load_robot
from cheetah.control.leg_controller import LegCommand
from cheetah.records import MAX_SIGNALS, Operator, Sensors, StopCause
from robot import RobotController, RobotRunner
from user.mit_controller import MITController

ROBOT = load_robot("mini-cheetah")
FIELDS = LegCommand.dtype.names


class Loop:
    """A robot that stays still in its stance, whatever it is told."""

    def __init__(self, controller):
        self.runner, self.sensors = RobotRunner(controller, ROBOT), Sensors()
        self.sensors.quat, self.sensors.accel_body = (1, 0, 0, 0), (0, 0, 9.81)
        self.sensors.q, self.operator = ROBOT.stand_pose, Operator()

    def step(self, **changes):
        now = self.sensors.time = 1000 + self.runner.ticks * self.runner.dt
        self.sensors.imu_time = self.sensors.leg_time = now
        sensors = Sensors()
        sensors.assign(self.sensors)
        for name, value in changes.items():
            setattr(sensors, name, value)
        return self.runner.step(sensors, self.operator)

    @property
    def damping(self):
        c = self.runner.commands
        others = np.any([c.kp, c.tau_ff, c.qd_des])
        return bool(c.enable and (c.kd > 0).all() and not others)


def running(function):
    return Loop(type("Scripted", (RobotController,), {"run": function}))


def hold(self):
    self.legs.command.q_des, self.legs.command.kp_joint = self.robot.stand_pose, 20


def test_initialize_comes_once_and_commands_are_zeroed_for_each_tick():
    seen = []

    class Watching(RobotController):
        def initialize(self):
            seen.append("initialize")

        def run(self):
            seen.append((self.time, self.legs.command.tau_ff.any()))
            self.legs.command.tau_ff = 1.0

    loop = Loop(Watching())
    for _ in range(3):
        assert (loop.step().tau_ff == 1).all()
    assert seen == ["initialize", (0, False), (0.002, False), (0.004, False)]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("field", FIELDS)
def test_a_command_that_is_not_finite_ends_in_damping(field, value):
    loop = running(lambda self: getattr(self.legs.command, field).put(7, value))
    loop.step()
    assert loop.damping and loop.runner.report.stop_cause == StopCause.COMMAND_INVALID
    assert np.isfinite(loop.runner.commands.q_des).all()


def test_wild_commands_leave_within_limits():
    random = np.random.default_rng(0)

    def wild(self):
        for field in FIELDS:
            setattr(self.legs.command, field, random.normal(0, 10 ** random.uniform(0, 9), (4, 3)))

    loop, limit = running(wild), ROBOT.torque_limits
    for _ in range(100):
        c = loop.step()
        assert not loop.runner.stop_cause
        assert (abs(c.tau_ff) <= limit).all() and (abs(c.qd_des) <= 100).all()
        assert ((c.q_des >= ROBOT.bodies.q_min) & (c.q_des <= ROBOT.bodies.q_max)).all()
        assert ((c.kp >= 0) & (c.kp <= 100 * limit) & (c.kd >= 0) & (c.kd <= 2 * limit)).all()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"quat": np.nan}, StopCause.IMU_INVALID),
        ({"quat": 0}, StopCause.IMU_INVALID),
        ({"accel_body": np.inf}, StopCause.IMU_INVALID),
        ({"qd": np.nan}, StopCause.JOINTS_INVALID),
        ({"imu_time": 999}, StopCause.IMU_SILENT),
        ({"imu_time": np.nan}, StopCause.IMU_SILENT),
        ({"imu_time": -np.inf, "quat": 0}, StopCause.IMU_SILENT),
        ({"time": 0, "imu_time": 0, "quat": 0}, StopCause.IMU_SILENT),
        ({"leg_time": (1000, 1000, 999, 1000)}, StopCause.JOINTS_SILENT),
        ({"stop_cause": StopCause.CONTROLLER_SILENT}, StopCause.CONTROLLER_SILENT),
    ],
)
def test_a_fault_latches_until_the_operator_asks_for_passive(fault, cause):
    loop = running(hold)
    loop.step()
    loop.step(**fault)
    assert loop.damping and loop.runner.report.stop_cause == cause
    for edit in ({}, {"control_mode": 1}, {"estop_damping": 0.01}):
        loop.runner.set_parameters(edit)
        loop.step()
        assert loop.damping
    loop.runner.set_parameters({"control_mode": 0})
    loop.step(**fault)
    assert loop.damping  # a release does not outrank a fault that is still there
    loop.runner.set_parameters({"control_mode": 0})
    assert (loop.step().kp == 20).all()
    assert np.isfinite(loop.runner.report.position).all()


def test_a_large_acceleration_is_no_fault():
    loop = running(hold)
    loop.step(accel_body=(0, 5000, 0))
    assert not loop.runner.stop_cause


def test_the_legs_damp_whatever_estop_does():
    class Stubborn(RobotController):
        run, calls = hold, 0

        def estop(self):
            self.calls += 1
            hold(self)
            raise RuntimeError

    loop = Loop(Stubborn)
    loop.step()
    for pressed in (True, False, False):
        loop.operator.estop = pressed
        loop.step()
        assert loop.damping and loop.runner.stop_cause == StopCause.OPERATOR
    assert loop.runner.controller.calls == 3


@pytest.mark.parametrize(
    ("run", "said"),
    [
        (lambda self: setattr(self.legs.command, "q_desired", 0), "it has q_des"),
        (lambda self: sys.exit(3), "SystemExit"),
        (lambda self: self.record("all", np.zeros(MAX_SIGNALS + 1)), "limit"),
        (RobotController.run, "must define run()"),
    ],
)
def test_an_exception_is_reported_once(run, said):
    loop = running(run)
    loop.step(), loop.step()
    (text,) = [event["traceback"] for event in loop.runner.outbox.take() if "traceback" in event]
    assert said in text and loop.damping


def test_a_notice_is_text_whatever_was_given():
    loop = running(lambda self: self.notify(np.arange(2)))
    loop.step()
    assert loop.runner.outbox.take() == [{"notice": "[0 1]"}]


def test_recorded_signals_reach_the_report():
    def recording(self):
        self.record("time", self.time)
        self.record("pair", [1, 2])

    loop = running(recording)
    loop.step(), loop.step()
    assert loop.runner.outbox.signal_names == ["time", "pair[0]", "pair[1]"]
    assert loop.runner.report.signals[:4].tolist() == [0.002, 1, 2, 0]


def test_walking_leaves_no_reference_cycles():
    loop = Loop(MITController)
    loop.runner.set_parameters({"control_mode": 4})
    loop.step()
    gc.collect()
    gc.disable()
    try:
        for _ in range(300):
            loop.step()
        assert gc.collect() == 0
    finally:
        gc.enable()
    assert loop.runner.report.control_mode == 4
