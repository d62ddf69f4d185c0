import numpy as np
from numpy.testing import assert_allclose

from cheetah import load_robot
from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.kalman import LinearKFPositionVelocityEstimator
from cheetah.estimation.kalman_parameters import KalmanParameters
from cheetah.records import Sensors
from tests.cheetah.robots import rotation
from tests.reference import reference

ROBOT = load_robot("mini-cheetah")
ROBOT.bodies.imu_position = 0.0  # as in the reference


def sense(estimate, R, omega_body, accel_body):
    estimate.rotation, estimate.omega_body, estimate.omega_world = R, omega_body, R @ omega_body
    estimate.accel_body, estimate.accel_world = accel_body, R @ accel_body


def test_the_filter_matches_the_reference():
    data = reference("kalman")
    given, tolerance = data["parameters"], data["check"]["tolerance"]
    noises = {name: given[name] for name in KalmanParameters.model_fields if name in given}
    noises["imu_process_noise_velocity"] *= given["velocity_noise_factor"] / 9.8
    # The original has one level of ground, and does not look for slipping feet.
    parameters = KalmanParameters.for_robot(
        ROBOT, **noises, swing_noise_factor=100, slip_speed=1e12, bias_learning_rate=0
    )
    kf = LinearKFPositionVelocityEstimator(ROBOT, given["dt"], parameters)
    kf.state.started, kf.state.x = True, np.reshape(data["x0"], (6, 3))
    kf.state.level_tolerance = np.inf
    kf.state.max_climb_error = 0
    kf.state.P = np.einsum("iaja->aij", np.reshape(data["P0"], (6, 3, 6, 3)))
    legs, estimate = LegData(), StateEstimate()
    for tick in data["ticks"]:
        sense(estimate, rotation(tick["quat"]).as_matrix(), tick["omega_body"], tick["accel_body"])
        phase = np.minimum(tick["contact_phase"], 1)
        estimate.contact = np.minimum(1, np.minimum(phase, 1 - phase) / 0.2)
        legs.p, legs.v = tick["leg_p"], tick["leg_v"]
        kf.run(Sensors(), legs, estimate)
        P = np.einsum("aij,ab->iajb", kf.state.P, np.eye(3)).reshape(18, 18)
        assert_allclose(kf.state.x.ravel(), tick["x"], rtol=0, atol=tolerance)
        assert_allclose(np.r_[estimate.position, estimate.v_world], tick["x"][:6], atol=tolerance)
        assert_allclose(np.diag(P), tick["P_diag"], rtol=tolerance)
        if "P" in tick:
            assert_allclose(P, tick["P"], rtol=0, atol=tolerance * P.max())


def test_the_filter_follows_a_trunk_that_sways_over_planted_feet():
    dt, R = 0.002, rotation([1, 0.05, -0.03, 0.4]).as_matrix()
    kf = LinearKFPositionVelocityEstimator(ROBOT, dt, KalmanParameters.for_robot(ROBOT))
    legs, estimate = LegData(), StateEstimate()
    feet, sway = (ROBOT.stance_feet @ R.T) * (1, 1, 0), np.array([0.04, -0.03, 0.02])
    estimate.contact = 1.0
    for t in np.arange(0, 2, dt):
        position, velocity = (0, 0, 0.29) + sway * np.sin(3 * t), 3 * sway * np.cos(3 * t)
        sense(estimate, R, np.zeros(3), ((0, 0, 9.81) - 9 * sway * np.sin(3 * t)) @ R)
        legs.p, legs.v = (feet - position) @ R - ROBOT.hip_positions, -velocity @ R
        kf.run(Sensors(), legs, estimate)
    assert_allclose(estimate.position, position, atol=2e-3)
    assert_allclose(estimate.v_world, velocity, atol=2e-3)
    assert_allclose(estimate.v_body, velocity @ R, atol=2e-3)
