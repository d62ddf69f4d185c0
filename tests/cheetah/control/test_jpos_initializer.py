import numpy as np
import pytest
from scipy.interpolate import BSpline

from cheetah import load_robot
from cheetah.control.jpos_initializer import InitialPoseParameters, JPosInitializer
from cheetah.control.leg_controller import LegController


def test_the_move_is_the_clamped_spline_through_the_poses():
    robot = load_robot("mini-cheetah")
    start, mid, target = np.random.default_rng(0).uniform(-2, 2, (3, 12))
    poses = InitialPoseParameters.for_robot(robot, mid_jpos=list(mid), target_jpos=list(target))
    move, legs = JPosInitializer(robot, start.reshape(4, 3), poses), LegController(robot)
    knots = [0] * 4 + [0.75, 1.5, 2.25] + [3] * 4
    spline = BSpline(knots, np.array([start] * 3 + [mid] + [target] * 3), 3)
    for time in np.linspace(0, 2.999, 50):
        assert move.run(legs, time)
        assert legs.command.q_des.ravel() == pytest.approx(spline(time), abs=1e-12)
        assert legs.command.qd_des.ravel() == pytest.approx(spline(time, 1), abs=1e-12)
    assert not move.run(legs, 3.0)


def test_by_default_it_goes_straight_to_the_rest_pose():
    robot = load_robot("cheetah-3")
    move, legs = JPosInitializer(robot, robot.rest_pose + 0.6), LegController(robot)
    for share, left in [(0, 0.6), (0.5, 0.3), (0.99999, 0)]:
        move.run(legs, share * move.duration)
        assert legs.command.q_des == pytest.approx(robot.rest_pose + left)
