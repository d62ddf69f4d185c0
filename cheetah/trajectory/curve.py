"""A smooth curve through timed waypoints, for any number of joints."""

import copy
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicHermiteSpline, CubicSpline, PchipInterpolator, PPoly

from cheetah.control.joints import Motion
from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.waypoints.base import MAX_WAYPOINTS, Waypoints

MAX_DURATION = 3600.0  # [s]
_SHORTEST_STEP = 1e-6  # [s]
_OVERSHOOT = 0.005  # of a joint's whole travel: more than a densely sampled wave has at its crests
_OVERSHOOT_PASSES = 5


class Curve:
    """Passes through every waypoint, and is at rest before the first and after the last.

    Its time starts at the first waypoint.
    """

    def __init__(self, waypoints: Waypoints) -> None:
        t = _checked_times(waypoints.times)
        q = np.asarray(waypoints.positions, float)
        self.times = t  # [s]
        self.duration = float(t[-1])  # [s]
        if len(t) == 1:
            pieces = PPoly(q[None], [0.0, 1.0])
        elif waypoints.velocities is None:
            pieces = _through_positions(t, q)
        elif waypoints.accelerations is None:
            pieces = CubicHermiteSpline(t, q, _stopped(waypoints.velocities))
        else:
            pieces = _quintic(t, q, _stopped(waypoints.velocities), waypoints.accelerations)
        self._derivatives: tuple[PPoly, ...] = pieces, pieces.derivative(), pieces.derivative(2)

    @staticmethod
    def joined(curves: Sequence["Curve"]) -> "Curve":
        """Return one curve with the joints of several, which have the same times and degree."""
        whole = copy.copy(curves[0])
        whole._derivatives = tuple(
            PPoly.construct_fast(np.concatenate([each.c for each in pieces], axis=2), pieces[0].x)
            for pieces in zip(*(curve._derivatives for curve in curves), strict=True)
        )
        return whole

    def at(self, time: ArrayLike) -> Motion:
        """Return the motion at a time [s] or, with a row for each, at several."""
        within = np.clip(time, 0.0, self.duration)
        q, qd, qdd = (each(within) for each in self._derivatives)
        moving = np.equal(within, time)[..., None]
        return Motion(q, moving * qd, moving * qdd)


def _checked_times(times: Array) -> Array:
    if not 0 < len(times) <= MAX_WAYPOINTS:
        raise InputError(f"has {len(times):,} waypoints; expected 1 to {MAX_WAYPOINTS:,}")
    t = np.asarray(times, float) - times[0]
    for i in np.flatnonzero(~(np.diff(t) >= _SHORTEST_STEP))[:1]:
        raise InputError(
            f"waypoint {i + 2} is at {times[i + 1]:g} s, and the one before it at {times[i]:g} s. "
            "Times must increase"
        )
    if t[-1] > MAX_DURATION:
        raise InputError(f"lasts {t[-1]:g} s, and the limit is {MAX_DURATION:g}. Times are in s")
    return t


def _stopped(velocities: Array) -> Array:
    """Return the velocities with none at either end."""
    v = np.array(velocities, float)
    v[[0, -1]] = 0.0
    return v


def _quintic(t: Array, q: Array, v: Array, a: Array) -> PPoly:
    """Return the quintics that have these positions, velocities and accelerations at the times."""
    h = np.diff(t)[:, None]
    # What a parabola from each start misses at the end, in position, velocity and acceleration.
    P = (q[1:] - q[:-1] - v[:-1] * h - a[:-1] * h**2 / 2) / h**3
    V = (v[1:] - v[:-1] - a[:-1] * h) / h**2
    A = (a[1:] - a[:-1]) / h
    high = (6 * P - 3 * V + A / 2) / h**2, (-15 * P + 7 * V - A) / h, 10 * P - 4 * V + A / 2
    return PPoly(np.array([*high, a[:-1] / 2, v[:-1], q[:-1]]), t)


def _through_positions(t: Array, q: Array) -> PPoly:
    """Return the cubic spline, but with a monotone curve's slopes wherever it would overshoot."""
    spline = CubicSpline(t, q, bc_type="clamped")
    v = spline(t, 1)
    a = spline(t, 2)
    monotone = _stopped(PchipInterpolator(t, q)(t, 1))
    between = t[:-1] + np.linspace(0.1, 0.9, 5)[:, None] * np.diff(t)
    slack = _OVERSHOOT * np.ptp(q, axis=0) + 1e-12
    low = np.minimum(q[:-1], q[1:]) - slack
    high = np.maximum(q[:-1], q[1:]) + slack
    for _ in range(_OVERSHOOT_PASSES):
        inside = _quintic(t, q, v, a)(between)
        overshoots = ((inside < low) | (inside > high)).any(axis=0)
        if not overshoots.any():
            break
        ends = np.pad(overshoots, ((1, 0), (0, 0))) | np.pad(overshoots, ((0, 1), (0, 0)))
        v[ends] = monotone[ends]
        a[ends] = 0.0
    return _quintic(t, q, v, a)
