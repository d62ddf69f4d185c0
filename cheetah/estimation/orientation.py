"""The trunk's orientation, from an IMU that reports a quaternion.

An IMU's yaw drifts, and a robot that stands and holds its heading would twist its legs after it.
So while all four feet are planted they hold the yaw, and teach the rate of the drift.
"""

from cheetah.control.leg_controller import LegData
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import Estimator, StateEstimate, set_attitude
from cheetah.jit import Array, Mat3, Record, cross, dot, kernel, shape, stage, vec, vec3
from cheetah.math.rotations import clip, rotation_from_quat, rotation_z, rpy_from_rotation
from cheetah.model.robot import Robot
from cheetah.records import Sensors

# These belong to the IMU, so they do not scale with the robot.
_GAIN = 4.0  # [1/s] at which the feet correct the yaw
_DRIFT_GAIN = 1.0  # [1/s²]
_MAX_DRIFT = 0.02  # [rad/s]
_SLIPPED = 0.015  # [rad] more than drift and noise explain
_TURNING = 0.15  # [rad/s] at which the trunk is not at rest, and round feet roll


class _Heading(Record):
    hips: Array = shape(4, 3)  # [m] trunk frame
    known: bool
    offset: float  # [rad] the world's yaw, less the IMU's
    drift: float  # [rad/s] of the IMU's yaw
    anchored: bool
    anchors: Array = shape(2, 3)  # [m] the diagonals between the planted feet, world frame


class OrientationEstimator(Estimator):
    """Takes the IMU's orientation, less the yaw of its first sample and the drift since."""

    def __init__(self, robot: Robot, contact: ContactState) -> None:
        self._heading = _Heading()
        self._contact = contact
        self._heading.hips = robot.hip_positions

    def run(self, sensors: Sensors, legs: LegData, estimate: StateEstimate) -> None:
        _estimate_orientation(sensors, legs, self._contact, self._heading, estimate)


@stage
def _estimate_orientation(
    sensors: Sensors, legs: LegData, contact: ContactState, h: _Heading, estimate: StateEstimate
) -> None:
    R = rotation_from_quat(sensors.quat)
    if not h.known:
        h.known = True
        h.offset = -rpy_from_rotation(R)[2]
    R = rotation_z(h.offset) @ R
    set_attitude(estimate, R, sensors.omega_body, sensors.accel_body)
    standing = dot(sensors.omega_body, sensors.omega_body) < _TURNING**2
    for leg in range(4):
        loaded = contact.force[leg, 2] > contact.threshold
        standing = standing and loaded and estimate.contact[leg] == 1.0
    error = _turn_of_feet(legs, R, h) if standing else 0.0
    h.anchored = standing and abs(error) < _SLIPPED
    if h.anchored:
        h.drift = clip(h.drift + contact.dt * _DRIFT_GAIN * error, -_MAX_DRIFT, _MAX_DRIFT)
        h.offset -= contact.dt * _GAIN * error
    h.offset -= contact.dt * h.drift


@kernel
def _turn_of_feet(legs: LegData, R: Mat3, h: _Heading) -> float:
    """Return the angle [rad] by which the feet seem to have turned since they were anchored."""
    turn = 0.0
    size = 0.0
    for leg in range(2):
        across = R @ (vec(h.hips[leg]) + legs.p[leg] - h.hips[3 - leg] - legs.p[3 - leg])
        across = vec3(across[0], across[1], 0.0)
        if not h.anchored:
            h.anchors[leg] = across
        turn = turn + cross(h.anchors[leg], across)[2]
        size = size + dot(across, across)
    return turn / size
