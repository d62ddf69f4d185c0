"""A motor's step and frequency responses with given gains, beside those that its load predicts."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cheetah.files.kinds import PLOT
from cheetah.files.outputs import replacing
from robot.bringup.motor.bench import PERIOD, Bench, Gains, Run
from robot.bringup.motor.experiments import sine, step
from robot.bringup.motor.load import Load
from robot.drivers.base import Array

_SHARES = (0.2, 0.35, 0.5, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0)  # of the bandwidth
_LOWEST = 0.3  # [Hz]
_HIGHEST = 0.2 / PERIOD  # [Hz]


class Curves(NamedTuple):
    """One side of the comparison."""

    step: Array  # the share of the step that it has made, at each of `Response.time`
    transfer: Array  # complex angle ÷ target, at each of `Response.frequency`


class Response(NamedTuple):
    """The prediction includes dry friction, which a small step feels."""

    gains: Gains
    size: float  # [rad] of the step
    time: Array  # [s] since the step
    frequency: Array  # [Hz]
    measured: Curves
    predicted: Curves

    def figures(self, curves: Curves) -> dict[str, float | None]:
        """Return the rise time from 10 to 80 % [s], the overshoot, the rest and the bandwidth."""
        low, high = (_crossing(self.time, curves.step, level) for level in (0.1, 0.8))
        return {
            "rise_time": None if low is None or high is None else high - low,
            "overshoot": max(float(curves.step.max()) - 1, 0.0),
            "final_error": 1 - float(curves.step[-1]),
            "bandwidth": _crossing(self.frequency, -np.abs(curves.transfer), -math.sqrt(0.5)),
        }

    def summary(self) -> dict[str, Any]:
        """Return what is printed and stored."""
        return {
            **self.gains._asdict(),
            "step": self.size,
            "measured": self.figures(self.measured),
            "predicted": self.figures(self.predicted),
            "largest_difference": float(np.abs(self.measured.step - self.predicted.step).max()),
        }

    def draw(self, path: Path) -> None:
        """Save the step response and a Bode plot."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(10, 4.5), layout="constrained")
        axes = figure.subplot_mosaic([["step", "gain"], ["step", "phase"]])
        for name, style in (("predicted", "-"), ("measured", ".")):
            share, transfer = getattr(self, name)
            axes["step"].plot(1e3 * self.time, self.size * share, style, label=name)
            axes["gain"].semilogx(self.frequency, 20 * np.log10(np.abs(transfer) + 1e-4), style)
            axes["phase"].semilogx(self.frequency, np.degrees(np.unwrap(np.angle(transfer))), style)
        axes["step"].plot(1e3 * self.time, self.size * (self.time >= 0), ":k", label="target")
        axes["step"].set(xlabel="Time, ms", ylabel="Angle, rad")
        axes["step"].legend(loc="lower right")
        axes["gain"].axhline(-3, color="k", linestyle=":")
        axes["gain"].set(ylabel="Gain, dB")
        axes["phase"].set(xlabel="Frequency, Hz", ylabel="Phase, °")
        for each in axes.values():
            each.grid(which="both", alpha=0.3)
        figure.suptitle(f"kp {self.gains.kp:.3g} N·m/rad, kd {self.gains.kd:.3g} N·m·s/rad")
        with replacing(path, PLOT) as draft:
            figure.savefig(draft, dpi=100)


class Trials(NamedTuple):
    """What the motor did. It is judged afterwards, when the motor is off."""

    step: Run
    sines: dict[float, Run]  # by frequency [Hz]

    def against(self, load: Load) -> Response:
        """Return the responses, measured and as `load` predicts them for the same targets."""
        run = self.step
        jump = int(np.abs(np.diff(run.target)).argmax()) + 1
        start = run.position[jump]
        size = float(run.target[-1] - run.position[jump])
        curves = [
            Curves(
                (angles(run) - start) / size,
                np.array([_transfer(each, angles(each), f) for f, each in self.sines.items()]),
            )
            for angles in (lambda run: run.position, load.predict)
        ]
        time = run.time - run.time[jump]
        frequency = np.array(list(self.sines))
        return Response(run.gains, abs(size), time, frequency, *curves)


def try_gains(bench: Bench, load: Load, gains: Gains) -> Trials:
    """Make a step, and follow sines on both sides of the bandwidth."""
    gains = gains.on_wire()
    frequencies = np.clip(load.character(gains)[0] * np.array(_SHARES), _LOWEST, _HIGHEST)
    stepped = step(bench, load, gains)
    return Trials(
        stepped, {f: sine(bench, load, gains, f) for f in np.unique(frequencies).tolist()}
    )


def _transfer(run: Run, angles: Array, frequency: float) -> complex:
    steady = np.abs(run.time / run.time[-1] - 0.55) < 0.28  # between the fades

    def phasor(time: Array, values: Array) -> complex:
        phase = math.tau * frequency * time[steady]
        basis = np.column_stack([np.cos(phase), -np.sin(phase), np.ones_like(phase)])
        return complex(*np.linalg.lstsq(basis, values[steady])[0][:2])

    return phasor(run.time, angles) / (phasor(run.time + PERIOD / 2, run.target) or math.inf)


def _crossing(x: Array, y: Array, level: float) -> float | None:
    """Return where `y` first rises through `level`."""
    at = int(np.argmax(y >= level))
    return float(np.interp(level, y[at - 1 : at + 1], x[at - 1 : at + 1])) if at else None
