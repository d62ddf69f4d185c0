"""The attitude filter and its quaternions, against SciPy and the simulator's truth."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah.estimation.attitude_filter import AttitudeFilter
from cheetah.math import quaternions
from sim.engine.run import simulate

DT, UP = 0.002, np.array([0, 0, 9.81])


def rotation(quat):
    return Rotation.from_quat(quat, scalar_first=True)


def tilt_errors(truth, omega, accel):
    attitude = AttitudeFilter()
    samples = zip(omega.tolist(), accel.tolist(), strict=True)
    estimate = rotation([attitude.update(*sample, DT) for sample in samples])
    return np.linalg.norm(estimate.inv().apply(UP) - truth.inv().apply(UP), axis=1) / 9.81, attitude


def test_quaternions_agree_with_scipy():
    for rpy, vector in np.random.default_rng(0).uniform(-1.5, 1.5, (20, 2, 3)):
        p, q = quaternions.quat_from_rpy(*rpy), quaternions.turn(*vector)
        P, Q = Rotation.from_euler("xyz", rpy), Rotation.from_rotvec(vector)
        assert rotation(quaternions.product(p, quaternions.inverse(q))).approx_equal(P * Q.inv())
        assert quaternions.rotated(p, vector) == pytest.approx(P.apply(vector))
        assert quaternions.rpy_from_quat(p) == pytest.approx(rpy)


@pytest.mark.parametrize("rpy", [(0.3, -0.4, 0), (np.pi, 0, 0), (0, np.pi / 2, 0)])
def test_at_rest_it_starts_right_and_learns_the_bias(rpy):
    truth, bias = Rotation.from_euler("xyz", [rpy] * 4000), np.array([0.01, -0.02, 0.015])
    errors, attitude = tilt_errors(truth, np.tile(bias, (4000, 1)), truth.inv().apply(UP))
    assert errors[0] < 1e-9 and errors.max() < 0.03 and errors[-1] < 0.001
    assert attitude.bias == pytest.approx(bias, abs=1e-4)


def test_a_sample_that_is_not_finite_is_skipped():
    attitude = AttitudeFilter()
    before = attitude.update((0, 0, 0), (1, 2, 9), DT)
    assert attitude.update((np.nan, 0, 0), UP, DT) == before
    assert np.isfinite(attitude.update((0, 0, 0), (0, 0, 0), np.inf)).all()


def test_it_follows_a_robot_that_speeds_up_turns_and_is_kicked():
    events = [
        {"set": {"control_mode": 4, "gait": "trot"}},
        {"at": 0.5, "velocity": [2, 0, 0], "ramp": 1.5},
        {"at": 2.5, "velocity": [1, 0, 1], "ramp": 0.5},
        {"at": 4, "kick": [0, 0.5, 0]},
    ]
    trace = simulate({"duration": 6, "events": events})

    def columns(*names):
        return np.column_stack([trace[name] for name in names])

    truth = Rotation.from_euler("xyz", columns("roll", "pitch", "yaw"))
    force = np.diff(columns("vx", "vy", "vz"), axis=0, prepend=0) / DT + UP
    force[0] = UP
    noise = np.random.default_rng(0).normal(size=(2, len(trace), 3))
    omega = truth.inv().apply(columns("wx", "wy", "wz")) + 0.003 + 0.01 * noise[0]
    errors, _ = tilt_errors(truth, omega, truth.inv().apply(force) + 0.1 * noise[1])
    assert errors.max() < 0.05
