"""The 18-state Kalman filter for position, velocity and the four feet (Bledt et al., 2018).

No term couples x, y and z, so it runs as three filters of six states, and its 28 measurements,
whose noises are independent, are taken one at a time.
"""

import math

import numpy as np

from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import Estimator, StateEstimate
from cheetah.estimation.kalman_parameters import KalmanNoise, KalmanParameters
from cheetah.jit import (
    Array,
    Integers,
    Record,
    Vec3,
    cross,
    dot,
    kernel,
    mat,
    shape,
    stage,
    vec,
    vec3,
)
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip, norm, shortened
from cheetah.model.multibody import LINK, Multibody
from cheetah.model.robot import Robot
from cheetah.records import Sensors

POSITION = 0  # row of the state
VELOCITY = 1
FOOT = 2  # plus the leg
_MAX_SLIP_INFLATION = 1e3  # bounded, so that the feet can still correct a wrong velocity
_MAX_BIAS = 0.1 * GRAVITY  # [m/s²] of an accelerometer
_SAME_LEVEL = 0.11  # of the standing height: a soft foot touches well above where it comes to rest
_UNEVEN_SHARE = 0.4  # of that, where the feet are not all on one level
_CLIMB_TIME = 2.0  # × its time_scale
_MAX_CLIMB_ERROR = 0.2  # × its speed_scale
_LONGEST_SLIP = 0.7  # × its time_scale, of all feet at once. Beyond it, the velocity is wrong
_CLEAR_SLIP = 2.0  # × slip_speed
_AT_REST = 0.03  # × the robot's speed_scale
_SURE = 1e-4  # variances to start from
_UNSURE = 1.0  # variances to start from
_XY_SHRINKING = 10.0
_POSITION_NOISE_SCALE = 1 / 20  # those of Cheetah-Software
_VELOCITY_NOISE_SCALE = 9.8 / 20  # those of Cheetah-Software
_XY_VARIANCE_LIMIT = 1e-6  # [m⁴] of the determinant


class KalmanState(Record):
    """The filter's state, in the world frame. Its position and velocity are the IMU's."""

    dt: float  # [s]
    started: bool
    x: Array = shape(6, 3)  # [row, axis]
    P: Array = shape(3, 6, 6)  # [axis, row, row]
    foot_height: Array = shape(4)  # [m] of each foot's centre when it is planted
    level_tolerance: float  # [m] a foot that lands this near its last height is on the same level
    rest_speed: float  # [m/s]
    slipping_for: float  # [s] for which every trusted foot has seemed to slip
    longest_slip: float  # [s]
    climb_error: float  # [m/s] the rate of the height, less the vertical velocity
    max_climb_error: float  # [m/s]
    climb_blend: float  # share of a new sample
    last_height: Array = shape(4)  # [m] by kinematics, when each foot was last fully trusted
    planted: Integers = shape(4)
    bias: Array = shape(3)  # [m/s²] of the accelerometer, trunk axes
    # Scratch.
    acceleration: Array = shape(3)  # [m/s²]
    arm: Array = shape(4, 3)  # [m] from the IMU to each foot
    arm_rate: Array = shape(4, 3)  # [m/s] less the foot's rolling
    inflation: Array = shape(4)  # of each foot's noises
    gain: Array = shape(6)


class LinearKFPositionVelocityEstimator(Estimator):
    """Fuses the accelerometer with the kinematics of planted feet."""

    def __init__(self, robot: Robot, dt: float, parameters: KalmanParameters) -> None:
        self._bodies = robot.bodies
        self.noise = KalmanNoise()
        self.state = KalmanState()
        self.state.dt = dt
        self.state.foot_height = robot.bodies.foot_radius
        self.state.level_tolerance = _SAME_LEVEL * robot.stand_height
        self.state.planted[:] = 1
        self.state.last_height = robot.bodies.foot_radius
        self.state.max_climb_error = _MAX_CLIMB_ERROR * robot.speed_scale
        self.state.climb_blend = dt / (dt + _CLIMB_TIME * robot.time_scale)
        self.state.longest_slip = _LONGEST_SLIP * robot.time_scale
        self.state.rest_speed = _AT_REST * robot.speed_scale
        self.noise.take(parameters)

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _filter(self._bodies, self.noise, legs, self.state, estimate)

    def settle(self) -> None:
        """Take the robot to be at rest on its feet, on the level where they last stood.

        This ends the drift of a time without planted feet, such as a fall.
        """
        kf = self.state
        kf.x[POSITION, 2] = (kf.foot_height - kf.arm[:, 2]).mean()
        kf.x[VELOCITY], kf.x[FOOT:] = 0.0, kf.x[POSITION] + kf.arm
        kf.foot_height = kf.x[FOOT:, 2]
        kf.planted[:] = 1
        kf.last_height = kf.foot_height
        kf.climb_error = 0.0
        kf.P = np.diag([_SURE, *[_UNSURE] * 5])


@stage
def _filter(
    bodies: Multibody, noise: KalmanNoise, legs: LegData, kf: KalmanState, estimate: StateEstimate
) -> None:
    if not kf.started:
        _start(bodies, legs, kf, estimate)
    R = mat(estimate.rotation)
    p = vec(kf.x[POSITION])
    v = vec(kf.x[VELOCITY])
    kf.acceleration[:] = estimate.accel_world - R @ kf.bias - vec3(0.0, 0.0, GRAVITY)
    _observe_feet(bodies, noise, legs, estimate, kf)
    _predict(noise, kf)
    predicted = vec(kf.x[VELOCITY])
    center = _center_of_feet(kf)
    for leg in range(4):
        trust = estimate.contact[leg]
        inflation = kf.inflation[leg]
        r = vec(kf.arm[leg])
        r_dot = vec(kf.arm_rate[leg])
        if trust > 0.0 and not kf.planted[leg]:
            kf.foot_height[leg] = _level_at(kf, leg, p[2] + r[2])
        if trust == 1.0:
            kf.last_height[leg] = p[2] + r[2]
        kf.planted[leg] = trust > 0.0
        # With no trust, a foot's measurements only repeat what the filter already believes.
        velocity = (1.0 - trust) * v - trust * r_dot
        height = (1.0 - trust) * (p[2] + r[2]) + trust * kf.foot_height[leg]
        for axis in range(3):
            _correct(kf, axis, FOOT + leg, 1.0, r[axis], noise.foot_sensor_noise_position)
            variance = inflation * noise.foot_sensor_noise_velocity
            _correct(kf, axis, VELOCITY, 0.0, velocity[axis], variance)
        _correct(kf, 2, FOOT + leg, 0.0, height, inflation * noise.foot_height_sensor_noise)
    _bound_xy_variance(kf)
    _hold_feet(estimate, kf, center)
    # A steady correction is the bias; a sudden one is not.
    correction = shortened(kf.x[VELOCITY] - predicted, _MAX_BIAS * kf.dt)
    kf.bias[:] = shortened(kf.bias - noise.bias_learning_rate * (correction @ R), _MAX_BIAS)
    estimate.position[:] = kf.x[POSITION] - R @ bodies.imu_position
    estimate.v_world[:] = kf.x[VELOCITY] - R @ cross(estimate.omega_body, bodies.imu_position)
    # Soft feet rise out of the ground while they are trusted, which biases the vertical velocity.
    error = (kf.x[POSITION, 2] - p[2]) / kf.dt - kf.x[VELOCITY, 2]
    error = kf.climb_error + kf.climb_blend * (error - kf.climb_error)
    kf.climb_error = clip(error, -kf.max_climb_error, kf.max_climb_error)
    estimate.v_world[2] += kf.climb_error
    estimate.v_body[:] = R.T @ estimate.v_world


@kernel
def _center_of_feet(kf: KalmanState) -> Vec3:
    total = vec(kf.x[FOOT]) + kf.x[FOOT + 1] + kf.x[FOOT + 2] + kf.x[FOOT + 3]
    return 0.25 * vec3(total[0], total[1], 0.0)


@kernel
def _hold_feet(estimate: StateEstimate, kf: KalmanState, center: Vec3) -> None:
    """At rest on four feet, undo their drift. A robot that held its place would lean after it."""
    trust = min(estimate.contact[0], estimate.contact[1], estimate.contact[2], estimate.contact[3])
    if trust == 1.0 and norm(vec(kf.x[VELOCITY])) < kf.rest_speed:
        drift = _center_of_feet(kf) - center
        for row in (POSITION, FOOT, FOOT + 1, FOOT + 2, FOOT + 3):
            kf.x[row] = kf.x[row] - drift


@kernel
def _level_at(kf: KalmanState, leg: int, height: float) -> float:
    """Return the height [m] of the ground that a foot has met at about `height`.

    Errors of a few millimetres in each step would add up, so ground near a level that is known is
    taken to be that level. It must be nearer where the feet's heights show a slope or a stair.
    """
    h = kf.last_height
    uneven = max(h[0], h[1], h[2], h[3]) - min(h[0], h[1], h[2], h[3]) > kf.level_tolerance
    nearest = kf.level_tolerance * (_UNEVEN_SHARE if uneven else 1.0)
    level = height
    for other in range(4):
        distance = abs(kf.foot_height[other] - height)
        if distance < nearest and (other == leg or not uneven):
            nearest = distance
            level = kf.foot_height[other]
    return level


@kernel
def _observe_feet(
    bodies: Multibody, noise: KalmanNoise, legs: LegData, estimate: StateEstimate, kf: KalmanState
) -> None:
    """A foot is noisier when it is not trusted, and when it seems to move: it may be slipping."""
    R = mat(estimate.rotation)
    v = kf.x[VELOCITY] + kf.dt * vec(kf.acceleration)
    most = _MAX_SLIP_INFLATION if kf.slipping_for < kf.longest_slip else 0.0
    least_slip = math.inf
    for leg in range(4):
        foot = vec(bodies.offset[leg, 0, LINK]) + legs.p[leg] - bodies.imu_position
        spin = R @ (vec(estimate.omega_body) + legs.omega[leg])
        rolling = cross(spin, vec3(0.0, 0.0, bodies.foot_radius[leg]))  # of a round foot's centre
        kf.x[FOOT + leg] = kf.x[FOOT + leg] + kf.dt * rolling
        kf.arm[leg] = R @ foot
        kf.arm_rate[leg] = R @ (cross(estimate.omega_body, foot) + legs.v[leg]) - rolling
        slip = (v + kf.arm_rate[leg]) / noise.slip_speed
        swing_noise = noise.swing_noise_factor * (1.0 - estimate.contact[leg])
        kf.inflation[leg] = 1.0 + swing_noise + min(dot(slip, slip) ** 2, most)
        if estimate.contact[leg] == 1.0:
            least_slip = min(least_slip, norm(slip))
    if least_slip < 1.0:
        kf.slipping_for = 0.0
    elif _CLEAR_SLIP < least_slip < math.inf:
        kf.slipping_for += kf.dt


@kernel
def _start(bodies: Multibody, legs: LegData, kf: KalmanState, estimate: StateEstimate) -> None:
    """Begin above the origin, as low as the trunk and the feet allow."""
    R = mat(estimate.rotation)
    height = 0.0
    for corner in range(8):
        height = max(height, -(R @ bodies.trunk_corners[corner])[2])
    for leg in range(4):
        kf.x[FOOT + leg] = R @ (vec(bodies.offset[leg, 0, LINK]) + legs.p[leg])
        height = max(height, kf.foot_height[leg] - kf.x[FOOT + leg, 2])
    kf.x[POSITION] = R @ bodies.imu_position
    for row in range(6):
        kf.x[row, 2] += 0.0 if row == VELOCITY else height
        for axis in range(3):
            kf.P[axis, row, row] = _SURE if row == POSITION else _UNSURE
    kf.started = True


@kernel
def _predict(noise: KalmanNoise, kf: KalmanState) -> None:
    """x ← F x + B a, and P ← F P Fᵀ + Q."""
    dt = kf.dt
    kf.x[POSITION] = kf.x[POSITION] + dt * vec(kf.x[VELOCITY])
    kf.x[VELOCITY] = kf.x[VELOCITY] + dt * vec(kf.acceleration)
    for axis in range(3):
        P = kf.P[axis]
        for i in range(6):
            P[POSITION, i] += dt * P[VELOCITY, i]
        for i in range(6):
            P[i, POSITION] += dt * P[i, VELOCITY]
        P[POSITION, POSITION] += dt * _POSITION_NOISE_SCALE * noise.imu_process_noise_position
        P[VELOCITY, VELOCITY] += dt * _VELOCITY_NOISE_SCALE * noise.imu_process_noise_velocity
        for leg in range(4):
            wander = dt * noise.foot_process_noise_position
            P[FOOT + leg, FOOT + leg] += kf.inflation[leg] * wander


@kernel
def _correct(kf: KalmanState, axis: int, row: int, relative: float, y: float, R: float) -> None:
    """Take the measurement y = x[row] − relative · x[POSITION], whose variance is R."""
    P = kf.P[axis]
    PC = kf.gain
    for i in range(6):
        PC[i] = P[row, i] - relative * P[POSITION, i]
    weight = 1.0 / (PC[row] - relative * PC[POSITION] + R)
    innovation = y - (kf.x[row, axis] - relative * kf.x[POSITION, axis])
    for i in range(6):
        kf.x[i, axis] += PC[i] * weight * innovation
        for j in range(6):
            P[i, j] -= PC[i] * PC[j] * weight


@kernel
def _bound_xy_variance(kf: KalmanState) -> None:
    """Nothing observes x and y, so their variance would grow for ever."""
    if kf.P[0, POSITION, POSITION] * kf.P[1, POSITION, POSITION] > _XY_VARIANCE_LIMIT:
        for axis in range(2):
            kf.P[axis, POSITION, POSITION] /= _XY_SHRINKING
            for i in range(1, 6):
                kf.P[axis, POSITION, i] = 0.0
                kf.P[axis, i, POSITION] = 0.0
