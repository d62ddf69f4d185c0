"""AttitudeFilter: an orientation from a gyro and an accelerometer, for IMUs that give none."""

import math
from collections.abc import Sequence

from cheetah.math import GRAVITY
from cheetah.math.quaternions import (
    IDENTITY,
    Quat,
    inverse,
    product,
    quat_from_rpy,
    rotated,
    turn,
)

_SMOOTHING = 0.25  # [s] of each of two lags, which together average the footfalls away
_GAIN = 0.3  # [1/s] at which a tilt error decays in motion
_REST_GAIN = 1.0  # [1/s] and at rest
_BIAS_GAIN = 0.02  # [1/s²]
_GATE = 0.03  # [rad] a larger error is more likely the robot's own acceleration
_LEAST_TRUST = 0.1  # so that a true error beyond the gate still decays
_REST_RATE = 0.05  # [rad/s] within which the robot may be at rest
_REST_FORCE = 0.5  # [m/s²] within which the robot may be at rest
_REST_TIME = 0.5  # [s] after which it is taken to be
_REST_BIAS_LAG = 1.0  # [s]
_LONGEST_STEP = 0.05  # [s] for which one reading of the gyro is believed


class AttitudeFilter:
    """A complementary filter after Mahony, Hamel and Pflimlin (2008), made for legs.

    A trotting robot's accelerometer hardly ever points up, but its mean in the world's axes does.
    So that mean corrects the tilt, and counts for less while the robot speeds up, brakes or turns.
    Yaw starts at 0, and drifts with what is left of the gyro's bias.
    """

    def __init__(self) -> None:
        self.quat: Quat = IDENTITY  # body to world
        self.bias: Sequence[float] = (0.0, 0.0, 0.0)  # [rad/s] of the gyro, in the body's axes
        self._smooth: Sequence[float] = (0.0, 0.0, GRAVITY)  # [m/s²] world axes, after one lag
        self._mean: Sequence[float] = self._smooth  # and after both
        self._time_at_rest = 0.0
        self._has_started = False

    def update(self, omega: Sequence[float], accel: Sequence[float], dt: float) -> Quat:
        """Advance by `dt` [s], given the rate [rad/s] and specific force [m/s²] in body axes.

        A sample that is not finite is skipped.
        """
        if not math.isfinite(sum(omega) + sum(accel)):
            return self.quat
        if not self._has_started:
            x, y, z = accel
            self.quat = quat_from_rpy(math.atan2(y, z), math.atan2(-x, math.hypot(y, z)), 0.0)
            self._has_started = True
            return self.quat
        dt = min(dt, _LONGEST_STEP)
        x, y, z = (rate - bias for rate, bias in zip(omega, self.bias, strict=True))
        self.quat = product(self.quat, turn(x * dt, y * dt, z * dt))
        force = rotated(self.quat, accel)
        self._smooth = _toward(self._smooth, force, dt / _SMOOTHING)
        self._mean = _toward(self._mean, self._smooth, dt / _SMOOTHING)
        is_still = math.hypot(x, y, z) < _REST_RATE and math.dist(force, self._smooth) < _REST_FORCE
        self._time_at_rest = self._time_at_rest + dt if is_still else 0.0
        self._correct(omega, dt)
        return self.quat

    def _correct(self, omega: Sequence[float], dt: float) -> None:
        east, north, up = self._mean
        lean = math.hypot(east, north)
        angle = math.atan2(lean, up)
        x, y = (angle * north / lean, -angle * east / lean) if lean else (angle, 0.0)  # to upright
        if self._time_at_rest > _REST_TIME:
            gain = _REST_GAIN
            self.bias = _toward(self.bias, omega, dt / _REST_BIAS_LAG)
        else:
            trust = 1 / (1 + (angle / _GATE) ** 4)
            gain = _GAIN * max(trust, _LEAST_TRUST)
            error = rotated(inverse(self.quat), (x, y, 0.0))
            step = trust * _BIAS_GAIN * dt
            self.bias = [bias - step * part for bias, part in zip(self.bias, error, strict=True)]
        correction = turn(gain * dt * x, gain * dt * y, 0.0)
        self._smooth = rotated(correction, self._smooth)
        self._mean = rotated(correction, self._mean)
        w, x, y, z = product(correction, self.quat)
        norm = math.hypot(w, x, y, z)
        self.quat = w / norm, x / norm, y / norm, z / norm


def _toward(old: Sequence[float], new: Sequence[float], share: float) -> Sequence[float]:
    (a, b, c), (x, y, z) = old, new
    return a + share * (x - a), b + share * (y - b), c + share * (z - c)
