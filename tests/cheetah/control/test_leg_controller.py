import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cheetah import load_robot
from cheetah.control.jpos_initializer import JPosInitializer
from cheetah.control.leg_controller import MAX_KD, MAX_KP, LegCommand, LegController
from cheetah.records import LegCommands, Sensors

ROBOT = load_robot("mini-cheetah")


@pytest.fixture
def legs():
    legs, sensors, rng = LegController(ROBOT), Sensors(), np.random.default_rng(0)
    sensors.q, sensors.qd = (
        ROBOT.rest_pose + rng.uniform(-0.1, 0.1, (4, 3)),
        rng.normal(size=(4, 3)),
    )
    sent = LegCommands()
    sent.kp, sent.kd, sent.tau_ff, sent.enable = 2.0, 0.5, (1.0, 1.0, 1e3), True
    legs.command.tau_ff = 1.0
    legs.update_data(sensors, sent)
    return legs


def test_data_holds_the_feet_in_the_hip_frame(legs):
    data, dt = legs.data, 1e-6
    assert_allclose(data.p, ROBOT.foot_positions(data.q) - ROBOT.hip_positions, atol=1e-14)
    ahead, behind = (ROBOT.foot_positions(data.q + t * data.qd) for t in (dt, -dt))
    assert_allclose(data.v, (ahead - behind) / (2 * dt), atol=1e-8)


def test_data_holds_the_torque_of_the_last_command(legs):
    data = legs.data
    assert_allclose(data.tau[:, :2], (1.0 - 2.0 * data.q - 0.5 * data.qd)[:, :2])
    assert_array_equal(data.tau[:, 2], ROBOT.torque_limits[:, 2])


def test_each_tick_starts_with_a_zero_command(legs):
    assert not any(legs.command.raw)


def test_foot_terms_become_joint_torques(legs):
    c, data, out, rng = legs.command, legs.data, LegCommands(), np.random.default_rng(1)
    for name in LegCommand.dtype.names:
        setattr(c, name, rng.uniform(0, 1, (4, 3)))
    assert legs.write_commands(out)
    force = c.force_ff + c.kp_cartesian * (c.p_des - data.p) + c.kd_cartesian * (c.v_des - data.v)
    assert_allclose(out.tau_ff, c.tau_ff + np.einsum("lij,li->lj", data.jacobian, force))
    assert_array_equal([out.q_des, out.qd_des], [c.q_des, c.qd_des])
    assert_array_equal([out.kp, out.kd], [c.kp_joint, c.kd_joint])
    assert out.enable


@pytest.mark.parametrize("sign", [1, -1])
def test_every_term_is_limited(legs, sign):
    c, out, bodies = legs.command, LegCommands(), ROBOT.bodies
    c.q_des = c.qd_des = c.kp_joint = c.kd_joint = c.tau_ff = sign * 1e9
    assert legs.write_commands(out)
    assert_array_equal(out.q_des, bodies.q_max if sign > 0 else bodies.q_min)
    assert_array_equal(out.qd_des, sign * bodies.no_load_speed)
    assert_array_equal(out.tau_ff, sign * ROBOT.torque_limits)
    assert_array_equal(out.kp, max(sign, 0) * MAX_KP * ROBOT.torque_limits)
    assert_array_equal(out.kd, max(sign, 0) * MAX_KD * ROBOT.torque_limits)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("field", LegCommand.dtype.names)
def test_a_command_that_is_not_finite_is_refused(legs, field, bad):
    getattr(legs.command, field)[3, 1] = bad
    assert not legs.write_commands(LegCommands())


def test_the_initial_move_goes_smoothly_from_rest_to_rest(legs):
    start = ROBOT.rest_pose + np.random.default_rng(2).uniform(-1, 1, (4, 3))
    move = JPosInitializer(ROBOT, start)
    times, q, qd = np.linspace(0, move.duration - 1e-9, 500), [], []
    for time in times:
        assert move.run(legs, time)
        q.append(legs.command.q_des.copy())
        qd.append(legs.command.qd_des.copy())
    assert_allclose([q[0], q[-1]], [start, ROBOT.rest_pose], atol=1e-9)
    assert_allclose([qd[0], qd[-1]], 0, atol=1e-9)
    assert_allclose(np.gradient(q, times, axis=0), qd, atol=1e-3)
    assert not move.run(legs, move.duration)


def test_there_is_no_initial_move_from_the_rest_pose(legs):
    assert not JPosInitializer(ROBOT, ROBOT.rest_pose).run(legs, 0.0)
