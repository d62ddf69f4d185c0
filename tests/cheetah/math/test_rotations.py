"""Rotations against SciPy's."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from cheetah.math import rotations

HALF_TURNS = Rotation.from_rotvec((math.pi - 1e-9) * np.eye(3))
SLIGHT = Rotation.from_rotvec([[0, 0, 0], [1e-12, 0, -1e-12]])
SAMPLES = [*Rotation.random(40, rng=np.random.default_rng(0)), *HALF_TURNS, *SLIGHT]


def test_quaternions():
    for each in SAMPLES:
        quat, found = each.as_quat(canonical=True, scalar_first=True), np.empty(4)
        assert_allclose(rotations.rotation_from_quat(-3 * quat), each.as_matrix(), atol=1e-14)
        rotations.store_quat(each.as_matrix(), found)
        assert_allclose(found, quat, atol=1e-14)


def test_rotation_vectors():
    for each in SAMPLES:
        assert_allclose(rotations.rotation_exp(each.as_rotvec()), each.as_matrix(), atol=1e-14)
        assert_allclose(rotations.rotation_log(each.as_matrix()), each.as_rotvec(), atol=1e-14)


def test_roll_pitch_and_yaw():
    for each in SAMPLES:
        R, rpy = each.as_matrix(), each.as_euler("xyz")
        assert_allclose(rotations.rotation_from_rpy(*rpy), R, atol=1e-14)
        assert_allclose(rotations.rpy_from_rotation(R), rpy, atol=1e-12)
        heading = Rotation.from_euler("z", rpy[2]).as_matrix()
        assert_allclose(rotations.heading_frame(R), heading, atol=1e-12)


@pytest.mark.parametrize(
    ("angle", "wrapped"), [(0.5, 0.5), (math.pi, math.pi), (-math.pi, math.pi), (7, 7 - math.tau)]
)
def test_angles_wrap_into_a_half_open_turn(angle, wrapped):
    assert rotations.wrap_angle(float(angle)) == pytest.approx(wrapped)


def test_a_frame_on_a_slope_keeps_its_heading():
    normal = np.array([0.3, -0.4, math.sqrt(0.75)])
    R = rotations.frame_from_normal(normal, 2.0)
    assert_allclose(R.T @ R, np.eye(3), atol=1e-14)
    assert_allclose(np.cross(R[:, 0], R[:, 1]), normal, atol=1e-14)
    assert math.atan2(R[1, 0], R[0, 0]) == pytest.approx(2.0)
