"""Signals: the terms of each joint's equation of motion, on an even grid of times."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d, uniform_filter1d
from scipy.signal import butter, sosfiltfilt
from scipy.spatial.transform import Rotation

from cheetah.dynamics.model import FloatingBaseModel, RobotState
from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.robot import Robot
from robot.bringup.identify.samples import Samples

_CUT_OFF = 15.0  # [Hz]
_SPACING = 0.015  # [s] between the rows that are used. Closer ones say the same after the filter
_MARGIN = 0.06  # [s] over which the filter spreads what cannot be used
_LONGEST_GAP = 3.0  # usual steps between samples
_NEAR_STOP = 0.1  # [rad]
_BLUR = 0.002  # [s] of the rate that gives friction's direction
_TURNING = 0.025  # [rad/s] over which that direction changes
_STICKING = 0.07  # [rad/s]
_STEADY = 0.01  # [rad] the standard deviation of the tilt of a trunk that is held
_STUCK = 0.015  # [s] to each side, over which a joint that sticks is that slow
_AGREEING = 0.15  # of a reported rate: the most that the angle's slope leaves unexplained
_SHORTEST = 2.0  # [s] of driven joints
_MOST_POINTS = 500_000  # of the grid


class Signals:
    """Every term passes the same filter, as differences amplify noise. Arrays are (rows, 12)."""

    def __init__(self, samples: Samples, robot: Robot) -> None:
        self.samples = samples
        steps = np.diff(samples.time)
        self.step = float(np.median(steps))  # [s]
        sound = samples.driven & np.r_[steps <= _LONGEST_GAP * self.step, False]
        for each in (samples.q, samples.qd, samples.tau, samples.quat):
            sound &= each is None or np.isfinite(each).all(axis=1)
        if sound.sum() * self.step < _SHORTEST:
            raise InputError(f"has less than {_SHORTEST:g} s in which the motors are driven")
        first, last = samples.time[sound][[0, -1]]
        self._time = first + self.step * np.arange(min((last - first) // self.step, _MOST_POINTS))
        self._filter = butter(2, _CUT_OFF, fs=1 / self.step, output="sos")
        self._rows = slice(None, None, max(round(_SPACING / self.step), 1))
        self._q = q = self._on_grid(samples.q)
        self._reported = self._on_grid(samples.qd)
        slope = self._true_rates()
        self.q = self.smooth(q)
        self.qd = self.smooth(slope)
        self.qdd = self.smooth(np.gradient(slope, self.step, axis=0))
        self._direction = np.tanh(gaussian_filter1d(slope, _BLUR / self.step, axis=0) / _TURNING)
        self.direction = self.smooth(self._direction)
        self.quat = np.tile([1.0, 0.0, 0.0, 0.0], (len(self.q), 1))
        nearest = np.searchsorted(samples.time, self._time, "right") - 1
        self.is_steady = False  # the IMU shows that the trunk did not sway
        if samples.quat is not None:
            given = samples.quat[nearest][self._rows]
            is_unit = np.abs(np.linalg.norm(given, axis=1) - 1) < 0.1
            self.quat[is_unit] = given[is_unit]
            up = Rotation.from_quat(self.quat, scalar_first=True).as_matrix()[:, 2]
            self.is_steady = bool(is_unit.all() and up.std(axis=0).max() < _STEADY)
        bodies = robot.bodies
        inside = (q > bodies.q_min.ravel() + _NEAR_STOP) & (q < bodies.q_max.ravel() - _NEAR_STOP)
        free = inside.reshape(-1, 4, 3).all(axis=2).repeat(3, axis=1) & sound[nearest, None]
        width = 2 * round(_MARGIN / self.step) + 1
        # Rows in which no joint of the leg is near its stop:
        self.usable = minimum_filter1d(free, width, axis=0, mode="constant")[self._rows]
        # And those of them in which the joint does not stick, when friction could be anything:
        width = 2 * round(_STUCK / self.step) + 1
        speed = uniform_filter1d(np.abs(sosfiltfilt(self._filter, slope, axis=0)), width, axis=0)
        slides = minimum_filter1d(speed, 2 * width + 1, axis=0) > _STICKING
        self.moving = self.usable & slides[self._rows]

    def smooth(self, signal: Array) -> Array:
        """Return a signal of the whole grid, filtered, at the rows that are used."""
        return sosfiltfilt(self._filter, signal, axis=0)[self._rows]

    def measured(self) -> Array | None:
        """Return the measured torque [N·m] on the whole grid, if there is one."""
        return None if self.samples.tau is None else self._on_grid(self.samples.tau)

    def commanded(self, delay: float, lag: float) -> Array:
        """Return the motors' torque [N·m] on the whole grid, given a Timing."""
        assert self.samples.law is not None
        q_des, qd_des, kp, kd, tau_ff = self.samples.law
        delay += self.samples.hold / 2
        offset, kp, kd = (
            self._on_grid(x, delay) for x in (kp * q_des + kd * qd_des + tau_ff, kp, kd)
        )
        law = offset - kp * self._q - kd * self._reported
        return np.column_stack([np.interp(self._time - lag, self._time, each) for each in law.T])

    def loaded(self, tau: Array) -> Array:
        """Return |τ| sign(q̇), to which the gears' friction under load is proportional."""
        return self.smooth(np.abs(tau) * self._direction)

    def rigid_torque(self, robot: Robot) -> Array:
        """Return what a robot's links and rotors need [N·m], with its trunk held still."""
        model = FloatingBaseModel(robot)
        torque = np.zeros_like(self.q)
        for i in np.flatnonzero(self.usable.any(axis=1)):
            model.set_state(RobotState(quat=self.quat[i], q=self.q[i], qd=self.qd[i]))
            d = model.dynamics
            torque[i] = d.mass_matrix[6:, 6:] @ self.qdd[i] + d.coriolis[6:] + d.gravity[6:]
        return torque

    def _true_rates(self) -> Array:
        """Return the reported rates, with the scale and timing of the angles' noisier slope."""
        slope = np.gradient(self._q, self.step, axis=0)
        change = np.gradient(slope, self.step, axis=0)
        terms = np.stack([self.smooth(slope), self.smooth(change)], axis=2)
        for j, reported in enumerate(self.smooth(self._reported).T):
            scale, lead = x = np.linalg.lstsq(terms[:, j], reported)[0]
            if np.linalg.norm(reported - terms[:, j] @ x) < _AGREEING * np.linalg.norm(reported):
                times = self._time - lead / scale
                slope[:, j] = np.interp(times, self._time, self._reported[:, j]) / scale
        return slope

    def _on_grid(self, signal: Array, delay: float = 0.0) -> Array:
        times = self._time - delay
        columns = np.nan_to_num(signal, posinf=0.0, neginf=0.0).T
        return np.column_stack([np.interp(times, self.samples.time, each) for each in columns])
