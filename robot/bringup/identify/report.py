"""What a fit found, for people and as JSON."""

from typing import Any

import numpy as np

from robot.bringup.identify.fit import Fit
from robot.rig.format import JOINTS

_VALUES = ("rotor_inertia", "friction", "damping")
_HEADINGS = ("Rotor, kg·m²", "Friction, N·m", "Damping, N·m·s")
_FURTHER = ("strength", "load_friction", "torque", "error_before", "error_after")
_WIDTH = 17


def report_lines(fit: Fit) -> list[str]:
    """Return a table of the values and the errors, and what was left alone."""
    headings = "".join(f"{heading:{_WIDTH}}" for heading in _HEADINGS)
    lines = [f"{'':9}{headings}Torque  Error before  after"]
    for j, name in enumerate(JOINTS):
        cells = "".join(
            f"{_cell(values[j], spread):{_WIDTH}}"
            for values, spread in zip(fit.values, fit.uncertainty[:, j], strict=True)
        )
        errors = f"{fit.torque[j]:6.2f}{fit.error_before[j]:14.2f}{fit.error_after[j]:7.2f}"
        lines.append(f"{name:9}{cells}{errors.replace('nan', '  -')}")
    lines.append("The last three are RMS in N·m, over the half of the motion that was not fitted.")
    lines.append("A value in brackets is left as it was.")
    for remark in filter(None, dict.fromkeys(fit.remarks)):
        names = [name for name, each in zip(JOINTS, fit.remarks, strict=True) if each == remark]
        lines.append(f"Left alone, as {remark}: {', '.join(names)}.")
    return [*lines, delay_text(fit)]


def delay_text(fit: Fit) -> str:
    """Say what is known of the delay."""
    if fit.timing is None:
        return "The data do not tell the delay."
    delay, lag = (1e3 * each for each in fit.timing)
    return f"The round trip's delay is {delay:.1f} ms, and the torque lags by {lag:.1f} ms more."


def results(fit: Fit) -> dict[str, Any]:
    """Return the same as plain data. A standard error is NaN where a value is left alone."""
    columns = dict(zip(_VALUES, fit.values, strict=True))
    columns |= {f"{name}_error": row for name, row in zip(_VALUES, fit.uncertainty, strict=True)}
    columns |= {name: getattr(fit, name) for name in _FURTHER}
    joints = {
        joint: {name: float(row[j]) for name, row in columns.items()} | {"remark": fit.remarks[j]}
        for j, joint in enumerate(JOINTS)
    }
    delay, lag = fit.timing or (None, None)
    return {"format": 1, "delay": delay, "torque_lag": lag, "joints": joints}


def _cell(value: float, spread: float) -> str:
    return f"({value:.3g})" if np.isnan(spread) else f"{value:.3g} ±{spread / value:.0%}"
