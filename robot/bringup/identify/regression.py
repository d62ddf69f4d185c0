"""One joint's least squares: τ = (τ_links + I q̈ + c sign(q̇) + b q̇) / s + μ |τ| sign(q̇).

I is the rotor's inertia at the joint, and c and b are dry and viscous friction. The motor's
strength s and the gears' friction under load μ are fitted so that they do not leak into those.
A trunk that sways leaks into s and μ instead, so they count only if the IMU or a very close fit
shows that it did not.
"""

from typing import NamedTuple

import numpy as np

from cheetah.jit import Array

INERTIA, FRICTION, DAMPING, LINKS, LOAD = range(5)  # the terms
_BLOCKS = 8  # leaving out one at a time gives the standard errors
_CLOSE = 0.12  # of the RMS torque: the most that a very close fit leaves
_DISTINCT = 0.2  # of the RMS torque
_STRENGTHS = 0.6, 1.2  # that are believed
_MOST_LOAD_FRICTION = 0.15
_VISCOUS_UNCERTAIN = 0.1  # of viscous friction: the largest standard error


class Estimate(NamedTuple):
    """A joint's."""

    coefficients: Array  # (5,) of the terms
    values: Array  # (3,) I, c and b
    errors: Array  # (3,) their standard errors; 0 for one that was not fitted


class Common(NamedTuple):
    """What a robot's joints are taken to share."""

    weakness: float = 1.0  # 1 / s, for a joint whose links are too light to show its own
    load_friction: float = 0.0  # μ
    is_fitted: bool = False


def estimate_joint(
    X: Array, y: Array, damping: float, is_measured: bool, common: Common
) -> Estimate:
    """Fit the torques y (rows,) to the terms X (rows, 5).

    b stays `damping` unless it is clear. It never is without measured torques: a delay mimics it.
    """
    known = {LOAD: common.load_friction} | ({} if is_measured else {DAMPING: damping})
    if common.is_fitted and _shows_strength(X, y):
        own = _with_viscous(X, y, damping, known)
        if _STRENGTHS[0] < 1 / own.coefficients[LINKS] < _STRENGTHS[1]:
            return own
    return _with_viscous(X, y, damping, known | {LINKS: common.weakness})


def find_common(joints: list[tuple[Array, Array]], damping: Array, is_steady: bool) -> Common:
    """Return medians, given each joint's X and y, unless the trunk may have swayed."""
    close = 1.0 if is_steady else _CLOSE
    loads = []
    weaknesses = []
    for (X, y), b in zip(joints, damping, strict=True):
        x = _solve(X, y, {DAMPING: b})
        if len(y) > len(x) and np.linalg.norm(y - X @ x) < close * np.linalg.norm(y):
            loads.append(x[LOAD])
            weaknesses += [x[LINKS]] * _shows_strength(X, y)
    weakness = float(np.median(weaknesses or [1.0]))
    if 2 * len(loads) < len(joints) or not _STRENGTHS[0] < 1 / weakness < _STRENGTHS[1]:
        return Common()
    return Common(weakness, float(np.clip(np.median(loads), 0.0, _MOST_LOAD_FRICTION)), True)


def _shows_strength(X: Array, y: Array) -> bool:
    """Return whether enough of the torque is the links' weight, which no rotor can mimic."""
    others = X[:, :LINKS]
    distinct = X[:, LINKS] - others @ np.linalg.lstsq(others, X[:, LINKS])[0]
    return bool(np.linalg.norm(distinct) > _DISTINCT * np.linalg.norm(y))


def _with_viscous(X: Array, y: Array, damping: float, fixed: dict[int, float]) -> Estimate:
    free = _jackknife(X, y, fixed)
    if DAMPING not in fixed and free.errors[DAMPING] < _VISCOUS_UNCERTAIN * free.values[DAMPING]:
        return free
    held = _jackknife(X, y, fixed | {DAMPING: damping})
    held.errors[DAMPING] = 0.0
    return held


def _jackknife(X: Array, y: Array, fixed: dict[int, float]) -> Estimate:
    block = np.arange(len(y)) * _BLOCKS // len(y)
    x = _solve(X, y, fixed)
    others = np.array([_solve(X[block != i], y[block != i], fixed) for i in range(_BLOCKS)])
    errors = np.sqrt(_BLOCKS - 1) * np.std(others[:, :LINKS] / others[:, [LINKS]], axis=0)
    return Estimate(x, x[:LINKS] / x[LINKS], errors)


def _solve(X: Array, y: Array, fixed: dict[int, float]) -> Array:
    x = np.zeros(X.shape[1])
    x[list(fixed)] = list(fixed.values())
    free = [term for term in range(len(x)) if term not in fixed]
    x[free] = np.linalg.lstsq(X[:, free], y - X @ x)[0]
    x[LINKS] = x[LINKS] or np.nan
    return x
