import numpy as np
import pytest

from cheetah import InputError, load_robot
from tests.cheetah.robots import edited, knees_forward, skewed

ROBOTS = {
    "mini-cheetah": lambda: load_robot("mini-cheetah"),
    "cheetah-3": lambda: load_robot("cheetah-3"),
    "knees forward": lambda: edited("mini-cheetah", knees_forward),
    "skewed": lambda: skewed(0, rotors=False, skew=0.15),
    "skewed otherwise": lambda: skewed(1, rotors=False, skew=0.15),
}


@pytest.mark.parametrize("name", ROBOTS)
def test_inverse_kinematics_undo_forward_kinematics(name):
    robot, rng = ROBOTS[name](), np.random.default_rng(0)
    for _ in range(30):
        q = [leg.stand for leg in robot.legs] + rng.uniform(-0.6, 0.6, (4, 3))
        np.testing.assert_allclose(robot.inverse_kinematics(robot.foot_positions(q)), q, atol=1e-7)


@pytest.mark.parametrize("name", ["mini-cheetah", "cheetah-3", "knees forward"])
def test_every_pose_within_the_limits_is_reached(name):
    robot, rng = ROBOTS[name](), np.random.default_rng(1)
    for _ in range(50):
        q = rng.uniform((-1.5, -3, 0.05), (1.5, 3, 2.85), (4, 3))
        q[:, 2] *= robot.knee_direction
        feet = robot.foot_positions(q)
        found = robot.inverse_kinematics(feet)
        np.testing.assert_allclose(robot.foot_positions(found), feet, atol=1e-6)
        assert (np.sign(found[:, 2]) == robot.knee_direction).all()


@pytest.mark.parametrize("name", ROBOTS)
def test_the_stand_pose_puts_the_soles_on_the_ground(name):
    robot = ROBOTS[name]()
    soles = robot.foot_positions(robot.stand_pose)[:, 2] - robot.bodies.foot_radius
    np.testing.assert_allclose(soles, -robot.stand_height, atol=1e-9)


@pytest.mark.parametrize("offset", [(0, 0, -1), (0, 0, 0)], ids=["too far", "too near"])
@pytest.mark.parametrize("name", ["mini-cheetah", "skewed"])
def test_a_foot_out_of_reach_is_named(name, offset):
    robot = ROBOTS[name]()
    feet = robot.stance_feet.copy()
    feet[2] = robot.hip_positions[2] + offset
    with pytest.raises(InputError, match="out of reach of leg HR"):
        robot.inverse_kinematics(feet)


def test_a_right_leg_that_is_left_out_mirrors_the_left_one():
    robot = skewed(3, rotors=True)
    legs = robot.description.legs.model_copy(update={"FR": None, "HR": None})
    robot = type(robot)(robot.description.model_copy(update={"legs": legs}))
    q = np.random.default_rng(2).normal(size=3)
    feet = robot.foot_positions([q * (-1, 1, 1), q] * 2)
    np.testing.assert_allclose(feet[::2], feet[1::2] * (1, -1, 1), atol=1e-14)
