"""Fitting a robot to the first half of a motion, and judging it by the second."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array
from cheetah.model.robot import Robot
from robot.bringup.identify.actuators import Actuators
from robot.bringup.identify.regression import (
    DAMPING,
    LINKS,
    LOAD,
    Common,
    estimate_joint,
    find_common,
)
from robot.bringup.identify.samples import Samples
from robot.bringup.identify.signals import Signals
from robot.bringup.identify.timing import Timing, find_timing

_GEARS = 6.0, 12.0, 24.0  # that are tried for a joint whose file gives none
_LEAST_ROWS = 50
_MOST_UNEXPLAINED = 0.4  # of a joint's RMS torque, in the second half
_MOST_UNCERTAIN = 0.2  # of a value: its standard error
_WORSE = 1.02  # times the error before


@dataclass
class Fit:
    """What was found. Arrays have a column for each joint."""

    robot: Robot  # with the values that the data tell
    values: Actuators
    timing: Timing | None
    # The standard error of each row of `values`, or NaN where it is left alone:
    uncertainty: Array = field(default_factory=lambda: np.full((3, 12), np.nan))
    remarks: list[str] = field(default_factory=lambda: [""] * 12)  # why a joint is left alone
    strength: Array = field(default_factory=lambda: np.ones(12))  # true torque ÷ commanded
    load_friction: Array = field(default_factory=lambda: np.zeros(12))  # of the torque
    # [N·m] RMS over the second half: the torque, and the model's error before and after.
    torque: Array = field(init=False)
    error_before: Array = field(init=False)
    error_after: Array = field(init=False)


def identify(samples: Samples, robot: Robot) -> Fit:
    """Fit a robot whose trunk was held still while its legs swung freely."""
    signals = Signals(samples, robot)
    counted = np.cumsum(signals.moving.sum(axis=1))
    is_first = (counted <= counted[-1] / 2)[:, None]
    fitted = signals.moving & is_first
    judged = signals.usable & ~is_first
    given = Actuators.of(robot)
    rigid = signals.rigid_torque(robot)
    fitted &= fitted.sum(axis=0) >= _LEAST_ROWS
    motion = np.stack([signals.qdd, signals.direction, rigid], axis=2)
    timing = find_timing(signals, motion, given.damping * signals.qd, fitted)
    tau = signals.measured()
    is_measured = tau is not None
    if tau is None:
        tau = signals.commanded(*(timing or (0.0, 0.0)))
    torque = signals.smooth(tau)
    before = rigid + given.friction_torque(signals)
    fit = Fit(robot, given, timing)
    for _ in range(2):  # a rotor also loads the joints above it
        terms = _terms(signals, rigid - fit.values.inertia * signals.qdd, tau)
        fit = Fit(robot, Actuators.of(robot), timing)
        firsts, seconds = (_by_joint(terms, torque, rows) for rows in (fitted, judged))
        common = find_common(firsts, given.damping, signals.is_steady)
        for j, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
            if is_measured or timing:
                fit.remarks[j] = _fit_joint(fit, j, first, second, is_measured, common)
            else:
                fit.remarks[j] = "its torque depends on the delay, which is not known"
        wanted = fit.strength * (torque - fit.load_friction * terms[..., LOAD])
        fit.robot, rigid = _with_best_gears(fit, signals, wanted, fitted)
    after = rigid + fit.values.friction_torque(signals)
    unloaded = torque - fit.load_friction * terms[..., LOAD]
    fit.torque = _rms(torque, judged)
    fit.error_before = _rms(unloaded - before / fit.strength, judged)
    fit.error_after = _rms(unloaded - after / fit.strength, judged)
    return fit


def _with_best_gears(
    fit: Fit, signals: Signals, torque: Array, rows: NDArray[np.bool_]
) -> tuple[Robot, Array]:
    """Return the robot with the fitted values, and its rigid torque. Gears matter to new rotors."""
    robots = [fit.values.put_into(fit.robot, gears) for gears in _GEARS]
    if robots[0].description == robots[1].description:
        del robots[1:]
    wanted = torque - fit.values.friction_torque(signals)
    tried = [(robot, signals.rigid_torque(robot)) for robot in robots]
    return min(tried, key=lambda each: np.sum((wanted - each[1]) ** 2, where=rows))


def _terms(signals: Signals, links: Array, tau: Array) -> Array:
    """Return the regressors, (rows, 12, 5)."""
    terms = signals.qdd, signals.direction, signals.qd, links, signals.loaded(tau)
    return np.stack(terms, axis=2)


def _by_joint(terms: Array, torque: Array, rows: NDArray[np.bool_]) -> list[tuple[Array, Array]]:
    return [(terms[rows[:, j], j], torque[rows[:, j], j]) for j in range(12)]


def _fit_joint(
    fit: Fit,
    j: int,
    first: tuple[Array, Array],
    second: tuple[Array, Array],
    is_measured: bool,
    common: Common,
) -> str:
    """Enter what the terms and torques of the two halves tell of a joint, or else say why not."""
    X, y = second
    if min(len(first[1]), len(y)) < _LEAST_ROWS:
        return "it hardly moves, or only near a stop"
    given = np.array([row[j] for row in fit.values])
    x, values, errors = estimate_joint(*first, given[DAMPING], is_measured, common)
    if not np.linalg.norm(y - X @ x) < _MOST_UNEXPLAINED * np.linalg.norm(y):
        return "a free leg on a still trunk does not explain its torque"
    told = (errors > 0) & (errors < _MOST_UNCERTAIN * values)
    old, new = (
        np.std(y - X @ np.r_[each * x[LINKS], x[LINKS:]])
        for each in (given, np.where(told, values, given))
    )
    if not told.any() or new > _WORSE * old:
        return "the data tell nothing better"
    for term in np.flatnonzero(told):
        fit.values[term][j] = values[term]
    fit.uncertainty[told, j] = errors[told]
    fit.strength[j] = 1 / x[LINKS]
    fit.load_friction[j] = x[LOAD]
    return ""


def _rms(signal: Array, rows: NDArray[np.bool_]) -> Array:
    """Return each column's RMS over its rows, or NaN if it has none."""
    count = rows.sum(axis=0)
    return np.sqrt(np.sum(signal**2, axis=0, where=rows) / np.where(count, count, np.nan))
