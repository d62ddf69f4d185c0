"""The figures by which runs are compared."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from sim.recording.summary import Summary
from sim.recording.trace import Rows

Figures: TypeAlias = dict[str, float | None]  # None where a figure has no meaning

UNITS = {
    "fell": "",
    "fell_at": "s",
    "estop_at": "s",
    "stood_at": "s",
    "distance": "m",
    "top_speed": "m/s",
    "final_height": "m",
    "velocity_error": "m/s",
    "yaw_rate_error": "rad/s",
    "tilt": "rad",
    "estimate_error": "m/s",
    "torque": "N·m",
    "peak_torque": "N·m",
    "power": "W",
    "cost_of_transport": "",
}


class Metrics:
    """Sums over a trace, block by block, beside what its Summary gathers."""

    def __init__(self, summary: Summary, mass: float) -> None:
        self._summary = summary
        self._mass = mass
        self._ticks = 0
        self._power = 0.0
        self._peak_torque = 0.0
        self._squares: dict[str, float] = {}

    @np.errstate(all="ignore")  # physics that diverged is reported by the Summary
    def add(self, rows: Rows, commands: Sequence[Sequence[float]]) -> None:
        """Take a block, with the operator's vx, vy (heading frame) and yaw rate for each row."""
        forward, left, turn = np.transpose(commands)
        wanted = (forward + 1j * left) * np.exp(1j * rows["yaw"])  # [m/s] in the world's plane
        tau, qd = (np.array([rows[f"{name}{j}"] for j in range(12)]) for name in ("tau", "qd"))
        squares = {
            "velocity_error": np.abs(rows["vx"] + 1j * rows["vy"] - wanted) ** 2,
            "yaw_rate_error": (rows["wz"] - turn) ** 2,
            "tilt": np.arccos(np.cos(rows["roll"]) * np.cos(rows["pitch"])) ** 2,
            "estimate_error": _estimate_error(rows) ** 2,
            "torque": np.mean(tau**2, axis=0),
        }
        for name, each in squares.items():
            self._squares[name] = self._squares.get(name, 0.0) + float(each.sum())
        self._power += float(np.maximum(tau * qd, 0).sum())
        self._peak_torque = max(self._peak_torque, float(np.abs(tau).max()))
        self._ticks += len(rows)

    def figures(self) -> Figures:
        """Return a value for each of UNITS."""
        summary = self._summary
        power = self._power / self._ticks
        figures = vars(summary) | {
            "fell": float(summary.fell_at is not None),
            **{name: math.sqrt(total / self._ticks) for name, total in self._squares.items()},
            "peak_torque": self._peak_torque,
            "power": power,
            "cost_of_transport": summary.cost_of_transport(self._mass),
        }
        return {name: figures[name] for name in UNITS}


def _estimate_error(rows: Rows) -> np.ndarray:
    """Return the length of the error in velocity. Each is taken in its own frame's heading."""
    true, estimated = (
        (rows[f"{of}vx"] + 1j * rows[f"{of}vy"]) * np.exp(-1j * rows[f"{of}yaw"])
        for of in ("", "est_")
    )
    return np.hypot(np.abs(estimated - true), rows["est_vz"] - rows["vz"])
