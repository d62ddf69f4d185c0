"""How late a command acts: its delay on the wires, and the lag of the motor's current."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from cheetah.jit import Array
from robot.bringup.identify.signals import Signals

_DELAYS = np.arange(0.0, 0.041, 0.002)  # [s] from which the search starts
_LONGEST_LAG = 0.01  # [s]
_RESOLUTION = 1e-4  # [s]
_NEIGHBOUR = 0.004  # [s]
_CLEAR = 1.15  # the squared error so far from the best delay ÷ the least


class Timing(NamedTuple):
    """Both are in seconds."""

    delay: float  # from a command to the reading that shows its effect
    lag: float  # of the torque behind the board's law


def find_timing(
    signals: Signals, terms: Array, viscous: Array, rows: NDArray[np.bool_]
) -> Timing | None:
    """Return the timing at which the commands best give the measured torque, or else the motion.

    Args:
        signals: With the commands.
        terms: (rows, 12, terms) whose sum, with any coefficients, is the torque of the motion.
        viscous: (rows, 12) the rest of that torque [N·m].
        rows: (rows, 12) whether each is used.
    """
    joints = np.flatnonzero(rows.any(axis=0)).tolist()
    if signals.samples.law is None or not joints:
        return None
    measured = signals.measured()
    known = viscous if measured is None else signals.smooth(measured)

    def error(timing: tuple[float, float]) -> float:
        left = signals.smooth(signals.commanded(*timing)) - known
        squares = []
        for j in joints:
            X = terms[rows[:, j], j]
            y = left[rows[:, j], j]
            squares.append(np.var(y - X @ np.linalg.lstsq(X, y)[0] if measured is None else y))
        return float(np.exp(np.mean(np.log(np.add(squares, 1e-18)))))  # no one joint decides

    start = min(((delay, 0.0) for delay in _DELAYS), key=error)
    simplex = np.add(start, _NEIGHBOUR / 2 * np.array([[0, 0], [1, 0], [0, 1]]))
    options = {"initial_simplex": simplex, "xatol": _RESOLUTION, "fatol": np.inf}
    bounds = (0.0, _DELAYS[-1] + _NEIGHBOUR), (0.0, _LONGEST_LAG)
    best = minimize(error, start, method="Nelder-Mead", bounds=bounds, options=options)
    delay, lag = best.x.tolist()
    beside = min(error((delay + step, lag)) for step in (-_NEIGHBOUR, _NEIGHBOUR))
    return Timing(delay, lag) if beside > _CLEAR * best.fun else None
