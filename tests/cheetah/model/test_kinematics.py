import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial.transform import Rotation

from cheetah import InputError, load_robot
from cheetah.kinematics import (
    dh_matrix,
    inverse_transform,
    stability_margin,
    support_polygon,
    transform,
    transform_points,
)
from tests.cheetah.robots import skewed


def robot_of(which):
    return load_robot(which) if isinstance(which, str) else skewed(which, rotors=False)


def test_dh_matrix_is_the_textbooks():
    (c, ca), (s, sa) = np.cos([0.3, -1.1]), np.sin([0.3, -1.1])
    rows = [c, -s * ca, s * sa, 2 * c], [s, c * ca, -c * sa, 2 * s], [0, sa, ca, 5], [0, 0, 0, 1]
    np.testing.assert_allclose(dh_matrix(0.3, 5, 2, -1.1), rows, atol=1e-15)


@pytest.mark.parametrize("which", ["m", "go2", 1, 2])
def test_batches_and_dh_tables_agree_with_the_kernel(which):
    robot, poses = robot_of(which), np.random.default_rng(0).uniform(-2, 2, (3, 2, 12))
    feet, jacobians = robot.foot_positions(poses), robot.leg_jacobians(poses)
    for index in np.ndindex(3, 2):
        frames = robot.frames(poses[index])
        np.testing.assert_allclose(feet[index], frames.foot, atol=1e-12)
        np.testing.assert_allclose(jacobians[index], frames.jacobian, atol=1e-12)
        for leg, name in enumerate(["FR", "fl", 2, "HL"]):
            pose = robot.dh_table(name).foot_pose(frames.q[leg])
            np.testing.assert_allclose(pose[:3, 3], frames.foot[leg], atol=1e-10)
            np.testing.assert_allclose(pose[:3, 2], frames.axis[leg, 2], atol=1e-10)


def test_a_foot_out_of_reach_gets_its_distance():
    robot = load_robot("m")
    feet = robot.stance_feet.copy()
    feet[2, 2] = -1
    q, miss = robot.nearest_pose(feet)
    np.testing.assert_allclose(
        miss, np.linalg.norm(robot.foot_positions(q) - feet, axis=1), atol=1e-9
    )
    assert miss[2] == pytest.approx(1 - robot.leg_length, abs=0.02) and miss[[0, 1, 3]].max() < 1e-9


def test_transforms_agree_with_scipy():
    pose, points = (
        transform((1, 2, 3), (0.1, -0.7, 2)),
        np.random.default_rng(0).normal(size=(5, 3)),
    )
    moved = transform_points(pose, points)
    np.testing.assert_allclose(
        moved - (1, 2, 3), Rotation.from_euler("xyz", (0.1, -0.7, 2)).apply(points)
    )
    np.testing.assert_allclose(transform_points(inverse_transform(pose), moved), points)


def test_the_margin_is_the_distance_to_the_outline():
    random, shares = np.random.default_rng(0), np.linspace(0, 1, 2001)[:, None, None]
    for count in [1, 2, 3, 4, 4] * 8:
        feet, point = random.normal(size=(count, 3)), 0.5 * random.normal(size=3)
        corners = support_polygon(feet)
        outline = shares * corners + (1 - shares) * np.roll(corners, 1, axis=0)
        distance = np.linalg.norm(outline - point[:2], axis=-1).min()
        sign = 1 if Path(corners).contains_point(point[:2]) else -1
        assert stability_margin(point, feet) == pytest.approx(sign * distance, abs=2e-3)
        assert all(stability_margin(foot, feet) > -1e-12 for foot in feet)


def test_feet_in_a_line_and_none():
    line = [(0, 1, 0), (0, 3, 0), (0, 2, 5)]
    assert support_polygon(line).tolist() == [[0, 1], [0, 3]]
    assert stability_margin((0, 5, 0), line) == -2
    with pytest.raises(InputError, match="at least one"):
        support_polygon(np.zeros((0, 3)))
