"""The SafetyChecker, refusals, and faults under the whole controller."""

import numpy as np
import pytest

from cheetah import load_robot
from cheetah.records import Sensors, StopCause
from robot import RobotRunner
from tests.user.driving import ROBOTS, ask, drive, is_standing
from user.mit_controller import Check, FSMState, MITController

ROBOT = load_robot("mini-cheetah")
FAULTS = ["imu_nan", "imu_silent", "bus_silent", "bus_corrupt"]
FAULTS += ["controller_stall", "controller_exception"]


def bench(mode=20, **members):
    """Return a runner that has a further state, and the sensors of a robot in its stance."""
    state = type("Mine", (FSMState,), {"mode": 20, "name": "Mine", "entered_from": (0,), **members})
    runner = RobotRunner(
        type("Own", (MITController,), {"states": (*MITController.states, state)}), ROBOT
    )
    runner.set_parameters({"control_mode": mode})
    sensors = Sensors()
    sensors.quat[0], sensors.accel_body[2], sensors.q = 1.0, 9.81, ROBOT.stand_pose
    return runner, sensors


def notices(runner, sensors, ticks=5):
    for _ in range(ticks):
        runner.step(sensors)
    return [event["notice"] for event in runner.outbox.take()]


def is_damping(commands):
    return commands.kd.all() and not (commands.kp.any() or commands.tau_ff.any())


def overreach(self, leaving):
    command = self.controller.legs.command
    command.p_des[0], command.force_ff[1] = (0, 0, -5), (3e3, 0, -4e3)
    command.p_des[1], command.kp_cartesian[0] = (0, 0, -5), 100.0


def test_foot_targets_and_forces_are_clipped_with_one_warning_each():
    runner, sensors = bench(run=overreach)
    assert len(notices(runner, sensors)) == 2 and not runner.stop_cause
    command, stretched = runner.controller.legs.command, ROBOT.foot_positions(np.zeros(12))
    reach = np.linalg.norm(stretched[0] - ROBOT.hip_positions[0])
    np.testing.assert_allclose(command.p_des[:2, 2], (-reach, -5))  # no spring pulls the second
    np.testing.assert_allclose(command.force_ff[1], 4 * ROBOT.weight * np.array([0.6, 0, -0.8]))


def test_a_state_chooses_its_checks():
    runner, sensors = bench(run=overreach, checks=Check.FORCES)
    sensors.quat, sensors.q[0, 0] = (0, 1, 0, 0), 3.0
    assert len(notices(runner, sensors)) == 1 and not runner.stop_cause
    assert runner.controller.legs.command.p_des[0, 2] == -5


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("field", ["p_des", "force_ff"])
def test_clipping_does_not_hide_what_is_not_finite(field, value):
    runner, sensors = bench(run=lambda self, _: setattr(self.controller.legs.command, field, value))
    assert is_damping(runner.step(sensors)) and runner.stop_cause == StopCause.COMMAND_INVALID


@pytest.mark.parametrize(
    ("roll", "abad", "cause"),
    [(55, 1.7, StopCause.NONE), (65, 0, StopCause.FALL), (0, -1.9, StopCause.JOINT_LIMIT)],
)
def test_a_tilt_or_a_joint_out_of_range_is_an_estop(roll, abad, cause):
    runner, sensors = bench()
    runner.step(sensors)
    sensors.quat[:2], sensors.q[2, 0] = (
        (np.cos(np.radians(roll) / 2), np.sin(np.radians(roll) / 2)),
        abad,
    )
    assert is_damping(runner.step(sensors)) == bool(cause) and runner.report.stop_cause == cause


def test_a_controller_can_call_an_estop_which_only_passive_releases():
    runner, sensors = bench(enter=lambda self: self.controller.request_estop())
    assert is_damping(runner.step(sensors)) and runner.stop_cause == StopCause.CONTROLLER_REQUEST
    for mode, stopped in ((1, True), (0, False), (1, False)):
        runner.set_parameters({"control_mode": mode})
        assert is_damping(runner.step(sensors)) == stopped
    assert runner.report.control_mode == 1


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"refusal": lambda self: "it rains"}, "it rains"),
        ({"entered_from": ()}, "no transition leads there from StandUp"),
    ],
)
def test_a_refusal_is_said_once_and_the_state_carries_on(members, reason):
    runner, sensors = bench(1, **{"entered_from": (1,)} | members)
    runner.step(sensors)
    runner.set_parameters({"control_mode": 20})
    assert notices(runner, sensors) == [f"Mine is refused: {reason}."]
    assert runner.report.control_mode == 1


@pytest.mark.parametrize("link", ["direct", "shared-memory"])
@pytest.mark.parametrize("robot", ROBOTS)
def test_each_fault_ends_in_damping_within_20_ms(robot, link, compiled):
    starts, events, damping = 0.3 + 0.3 * np.arange(len(FAULTS)), [ask(0, 4)], []
    for start, fault in zip(starts.tolist(), FAULTS, strict=True):
        events += [{"at": start, "fault": fault, "for": 0.025}, ask(start + 0.04, 0)]
        events += [ask(start + 0.04, 4)]

    def watch(simulation):
        at_motors = simulation.world.boards.active
        assert all(np.isfinite(at_motors.array[name]).all() for name in at_motors.dtype.names)
        damping.append(is_damping(at_motors))

    trace = drive(*events, robot=robot, link=link, duration=2, watch=watch).trace
    for start in starts:
        before, due, released = np.searchsorted(trace["t"], start + np.array([-0.01, 0.018, 0.038]))
        assert trace["control_mode"][before] and not (trace["estop"][before] or damping[before])
        assert trace["estop"][due:released].all() and all(damping[due:released])


@pytest.mark.parametrize("seed", range(3))
def test_random_requests_keep_commands_within_limits_and_are_met_or_refused(seed):
    rng, names = np.random.default_rng(seed), MITController().modes
    times = np.cumsum(rng.exponential(0.5, 14)).tolist()
    events = [ask(time, int(rng.choice(list(names)))) for time in times]
    events += [{"at": time, "velocity": rng.uniform(-1, 1, 3).tolist()} for time in times[::4]]
    events += [{"at": times[-1], "velocity": [0, 0, 0]}, ask(times[-1] + 0.01, 1)]

    def watch(simulation):
        c, bodies = simulation.link.commands, simulation.robot.bodies
        assert np.isfinite([c.q_des, c.qd_des, c.kp, c.kd]).all() and (c.kp >= 0).all()
        assert (np.abs(c.tau_ff) <= bodies.torque_limit).all() and (c.kd >= 0).all()
        assert ((bodies.q_min <= c.q_des) & (c.q_des <= bodies.q_max)).all()
        controller = simulation.link.runner.controller
        if controller.fsm.goal != (asked := controller.robot_parameters.control_mode):
            unmet.add(names[asked])

    unmet, pose = set(), ["lying", "back", "standing"][seed]
    keys = {"robot": ROBOTS[seed == 2], "start": {"pose": pose}, "duration": times[-1] + 7}
    run = drive(*events, watch=watch, **keys)
    refusals = [notice.split(" is refused: ") for notice in run.said if "refused" in notice]
    assert unmet <= {name for name, reason in refusals if len(reason) > 10}
    assert is_standing(run.trace[-1], run.robot) and not run.trace["estop"].any()
