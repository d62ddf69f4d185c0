import math

import numpy as np
import pytest

from cheetah import InputError
from cheetah.control.joints import (
    Approach,
    ContactGains,
    FeedForward,
    JointCommand,
    JointLimiter,
    JointLimits,
    Motion,
    MotorCmd,
    UnitreeJointController,
    gains_from_bandwidth,
)
from cheetah.control.joints.unitree import BRAKE, PMSM, UNITREE_SIGNS, low_cmd_image
from cheetah.control.leg_controller import LegCommand
from tests import reference
from tests.cheetah.robots import edited, without_rotors

DT = 1e-3


def spin(law, inertia, seconds):
    """Return the angles and rates of free inertias under `law(q, qd)`."""
    q, qd, path = np.zeros_like(inertia), np.zeros_like(inertia), []
    for _ in range(round(seconds / DT)):
        qd = qd + DT * law(q, qd) / inertia
        q = q + DT * qd
        path.append((q, qd))
    return np.swapaxes(path, 0, 1)


@pytest.mark.parametrize(
    ("command", "torque"),
    [
        (JointCommand(1, 2, 10, 1, 0.5), 5 - 1 + 0.5),
        (JointCommand.position(1, 10, 1), 5 - 3),
        (JointCommand.velocity(2, 1), -1),
        (JointCommand.torque(0.5), 0.5),
        (JointCommand.damping(2), -6),
        (JointCommand.zero_torque(), 0),
    ],
)
def test_each_mode_for_seven_joints(command, torque):
    assert command.torque_at([0.5] * 7, [3] * 7).tolist() == [torque] * 7


def test_a_command_in_unitrees_signs_reaches_the_legs_in_ours():
    legs = LegCommand()
    JointCommand([0.1, 0.8, -1.6] * 4, 1, [1, 2, 3], 4, 5).write_to(legs, UNITREE_SIGNS)
    fields = legs.q_des, legs.qd_des, legs.kp_joint, legs.kd_joint, legs.tau_ff
    expected = [0.1, -0.8, 1.6], [1, -1, -1], [1, 2, 3], [4, 4, 4], [5, -5, -5]
    assert [each[3].tolist() for each in fields] == list(expected)


def test_gains_give_the_overshoot_and_the_period_of_their_bandwidth():
    inertia, zeta = np.array([0.01, 2.0]), 0.3
    q, _ = spin(
        JointCommand.position(1, *gains_from_bandwidth(inertia, 2, zeta)).torque_at, inertia, 1
    )
    damped = math.sqrt(1 - zeta**2)
    np.testing.assert_allclose(q.max(axis=0) - 1, math.exp(-math.pi * zeta / damped), rtol=0.02)
    np.testing.assert_allclose(DT * q.argmax(axis=0), 1 / (4 * damped), rtol=0.02)


def test_contact_gains_are_continuous_around_the_cycle():
    kp, kd = ContactGains(stance=([60, 60, 80], 2), swing=(20, 1)).at(np.linspace(0, 1, 501))
    assert kp[[0, 250, 500]].tolist() == [[20] * 3, [60, 60, 80], [20] * 3] and kd[250] == 2
    assert np.abs(np.diff(kp, axis=0)).max() < 1


@pytest.mark.parametrize(
    "command",
    [JointCommand.position(9, 50, 2), JointCommand.velocity(9, 2), JointCommand.torque(9)],
)
def test_the_limiter_holds_in_every_mode(command):
    limiter, torques = JointLimiter(JointLimits(-1, 1, speed=2, torque=[0.5, 3]), DT), []

    def law(q, qd):
        torques.append(limiter.limit(command, q, qd).torque_at(q, qd))
        return torques[-1] - 0.1 * qd

    q, qd = spin(law, np.array([0.02, 0.02]), 2)
    assert (np.abs(torques).max(axis=0) <= (0.5 + 1e-12, 3 + 1e-12)).all()
    assert qd.max() < 2.16 and q.max(axis=0).min() > 0.99
    assert (np.array(torques)[1:][q[:-1] >= 1] <= 0).all()


def test_the_limiters_target_sets_out_from_the_joint():
    limiter, hold = JointLimiter(JointLimits(speed=2), DT), JointCommand.position(1, 5, 0)
    assert [limiter.limit(hold, 0.3, 0).q_des for _ in "ab"] == pytest.approx([0.302, 0.304])
    limiter.limit(JointCommand.zero_torque(), 0.3, 0)
    assert limiter.limit(hold, -0.5, 0).q_des == pytest.approx(-0.498)


def test_an_approach_starts_at_rest_and_has_the_derivatives_that_it_claims():
    approach, times = Approach([2.0], [0.0], 1.0, speed=1.5), np.arange(1.0, 4.0, DT)
    sine = [Motion(*np.array([[np.sin(t)], [np.cos(t)], [-np.sin(t)]])) for t in times]
    q, qd, qdd = np.array([approach.toward(*each) for each in zip(sine, times, strict=True)]).T[0]
    assert (q[0], qd[0], qdd[0], q[-1]) == (2, 0, 0, np.sin(times[-1]))
    np.testing.assert_allclose(np.gradient(q, DT), qd, atol=1e-3)
    np.testing.assert_allclose(np.gradient(qd, DT), qdd, atol=1e-2)


def test_feed_forward_matches_mujoco():
    mujoco = pytest.importorskip("mujoco")
    from xml.etree.ElementTree import tostring

    from cheetah.model.mjcf import robot_mjcf

    robot, random = edited("go1", without_rotors), np.random.default_rng(0)
    model = mujoco.MjModel.from_xml_string(tostring(robot_mjcf(robot.bodies), "unicode"))
    data, force, quat = mujoco.MjData(model), np.zeros(18), np.array([0.8, 0.6, 0, 0])
    q, qd, qdd = random.normal(size=(3, 12)) * [[1], [5], [50]]
    data.qpos[3:7], data.qpos[7:], data.qvel[6:] = quat, q, qd
    mujoco.mj_forward(model, data)
    data.qacc[:6], data.qacc[6:] = 0, qdd
    mujoco.mj_rne(model, data, 1, force)
    ours = FeedForward(robot).inverse_dynamics(q, qd, qdd, quat)
    np.testing.assert_allclose(ours.ravel(), force[6:], atol=1e-3)


def test_the_unitree_vectors():
    vectors = reference.vectors("unitree")
    case = vectors["joint_controller"]
    joint = UnitreeJointController(JointLimits(*case["limits"].values()), case["initial_q"])
    for step in case["steps"]:
        joint.command(
            MotorCmd(**{key: step[key] for key in ("mode", "q", "dq", "tau", "Kp", "Kd")})
        )
        torque = joint.update(step["measured_q"], case["dt"])
        expected = step["torque"], step["velocity"]
        assert (torque, joint.state.dq) == pytest.approx(expected, abs=1e-3), step["name"]
    motors = [
        MotorCmd(*(each[key] for key in ("mode", "q", "dq", "tau", "kp", "kd")))
        for each in vectors["lowcmd"]["motor_cmd"]
    ]
    assert low_cmd_image(motors) == bytes.fromhex(vectors["lowcmd"]["image_hex"])


def test_unitree_joints_brake_for_a_bad_mode_a_bad_value_and_silence():
    joints = UnitreeJointController(JointLimits(torque=30), np.zeros(4), timeout=0.01)
    joints.command(MotorCmd([PMSM, 5, PMSM, PMSM], q=[1, 1, math.nan, 1], Kp=[10, 10, 10, -1]))
    torques = [joints.update(np.zeros(4), DT).tolist() for _ in range(11)]
    assert torques == [[10, 0, 0, 0]] * 10 + [[0] * 4] and joints.state.mode == BRAKE
    assert joints.update(np.full(4, 0.001), DT) == pytest.approx([-20 * 0.65] * 4)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: JointCommand(kp=-1),
        lambda: JointLimits(1, -1),
        lambda: JointLimits(torque=math.nan),
        lambda: JointLimiter(JointLimits(), 0),
        lambda: gains_from_bandwidth(1, -5),
        lambda: ContactGains((1, 1), (1, 1), ramp=0),
        lambda: UnitreeJointController(JointLimits(), 0).update(0, 0),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(InputError, match="expected"):
        mistake()
