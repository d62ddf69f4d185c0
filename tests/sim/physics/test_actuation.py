"""Actuators, joint limits and boards, in every engine."""

import numpy as np
import pytest

from cheetah.records import LegCommands
from sim.world.boards import Boards
from tests.sim.physics.rig import DT, Rig


@pytest.fixture(params=["impulse", "mujoco"])
def rig(request):
    """A Mini Cheetah in free fall."""
    rig = Rig(request.param)
    rig.truth.position[2], rig.commands.enable = 100, True
    return rig


@pytest.mark.parametrize(
    ("asked", "rate", "given"),
    # The hip: 17 N·m at the board; 6 × 1.5 × 0.05 × (24 − 2 × 0.3 rate) ÷ 0.173 from the supply.
    [(5, 0, 5), (100, 0, 17), (-100, 0, -17), (17, 35, None), (17, 42, None), (-17, 35, -17)],
)
def test_torque_is_limited_by_the_board_and_by_back_emf(rig, asked, rate, given):
    rig.commands.tau_ff[0, 1], rig.truth.qd[0, 1] = asked, rate
    end = rig.run(DT).truth.qd[0, 1]
    supply = 6 * 1.5 * 0.05 * (24 - 2 * 0.3 * end) / 0.173
    assert rig.truth.tau[0, 1] == pytest.approx(given or supply, abs=1e-3)


def test_disabled_boards_give_no_torque(rig):
    rig.hold().commands.enable, rig.commands.tau_ff, rig.truth.qd = False, 5, 1
    assert not rig.run(DT).truth.tau.any()


def test_joint_friction_sets_the_speed_under_a_steady_torque(rig):
    rig.hold().configure(go_home=True, home_pos=(0, 0, 100))
    commands = rig.commands
    commands.kp[0, 2], commands.kd[0, 2], commands.tau_ff[0, 2] = 0, 1, -1.21
    rig.run(0.5)  # kd × 1 rad/s, 0.01 viscous and 0.2 dry; gravity adds under 0.04
    assert rig.truth.qd[0, 2] == pytest.approx(-1, abs=0.04)


@pytest.mark.parametrize("direction", [1, -1])
def test_joints_stop_at_their_limits(rig, direction):
    """A right leg and a left one, at opposite corners, swing outward and so meet nothing."""
    legs, ways = [0, 3], np.array([[-1, direction, direction], [1, direction, direction]])
    rig.hold().commands.kp[legs] = rig.commands.kd[legs] = 0
    rig.commands.q_des[[1, 2]] = rig.truth.q[[1, 2]] = 0
    rig.commands.tau_ff[legs] = 10 * ways
    q = np.array([rig.run(DT).truth.q[legs] for _ in range(600)])
    limit = np.where(ways > 0, rig.robot.bodies.q_max[legs], rig.robot.bodies.q_min[legs])
    overshoot = 1e-4 if hasattr(rig.physics, "contacts") else 0.05  # MuJoCo: one step's travel
    assert (ways * (q - limit)).max() < overshoot
    assert q[-1] == pytest.approx(limit, abs=1e-3)


@pytest.mark.parametrize("kd", [5, 100, 1e4])
def test_damping_is_stable_at_any_gain(rig, kd):
    rig.commands.kd, rig.truth.qd = kd, np.random.default_rng(0).uniform(-20, 20, (4, 3))
    assert all((np.abs(rig.run(DT).truth.tau) <= rig.robot.torque_limits).all() for _ in range(50))
    assert np.abs(rig.truth.qd).max() < 0.1


@pytest.mark.parametrize("delay", [0, 0.001, 0.004])
def test_a_command_acts_one_step_and_the_delay_later(rig, delay):
    boards, commands = Boards(rig.physics, DT, DT, delay), LegCommands()
    commands.enable, commands.tau_ff, torques = True, 1, []
    for _ in range(8):
        boards.advance(commands, 1.0)
        torques.append(rig.truth.tau[0, 0])
    waited = 1 + round(delay / DT)
    assert torques == [0] * waited + [1] * (8 - waited)


def test_a_motor_at_its_limit_does_not_drag_the_others_to_theirs(rig):
    c = rig.hold().commands
    c.kp[0, 2], c.kd[0, 2], c.tau_ff[0, 2] = 0, 0, -1e4
    assert max(np.abs(rig.run(DT).truth.qd[0, :2]).max() for _ in range(20)) < 1.5
