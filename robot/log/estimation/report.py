"""An estimated path beside the true one: figures, a plot and a CSV file."""

import dataclasses
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from cheetah.files.kinds import PLOT, head
from cheetah.files.outputs import Kind, replacing
from cheetah.jit import Array
from robot.log.analysis.plots import COLOURS, STYLE
from robot.log.estimation.replay import COLUMNS
from robot.log.read.tables import Fields

_HEADER = ",".join(COLUMNS)
ESTIMATE = Kind("an estimate", lambda path: head(path).startswith(_HEADER.encode()))
_STRIDE = 0.5  # [s] between the points of a path's length, which leaves out the trunk's sway
_LEAST_PATH = 0.5  # [m] of which an error is given as a share


@dataclasses.dataclass
class Paths:
    """Positions [m], (n, 3), in the estimator's world frame. Gaps in the truth are NaN."""

    t: Array  # [s]
    estimated: Array
    true: Array | None

    @classmethod
    def of(cls, rows: Array, fields: Fields, same_heading: bool) -> "Paths":
        """Lay the truth's start on the estimate's, and turn it about the vertical.

        With `same_heading`, `true.quat` is the trunk's. Otherwise the turn is the best fit.
        """
        t = rows[:, 0]
        estimated = rows[:, 1:4]
        true = fields.get("true.position")
        if true is None or (seen := np.flatnonzero(np.isfinite(true).all(axis=1))).size < 2:
            return cls(t, estimated, None)
        first = seen[0]
        moved = true - true[first]
        flat = moved[:, 0] + 1j * moved[:, 1]
        if same_heading:
            w, x, y, z = fields["true.quat"][first]
            turn = rows[first, 6] - np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        else:
            turn = np.angle(np.vdot(flat[seen], (estimated[seen] - estimated[first]) @ (1, 1j, 0)))
        flat *= np.exp(1j * turn)
        laid = np.column_stack([flat.real, flat.imag, moved[:, 2]]) + estimated[first]
        return cls(t, estimated, laid)

    def figures(self) -> dict[str, float]:
        """Return the path's length and its end, and the errors if there is a truth, in s and m."""
        moved = self.estimated[-1] - self.estimated[0]
        figures = {
            "duration": self.t[-1] - self.t[0],
            "distance": _length(self.t, self.estimated),
            "end_distance": np.hypot(*moved[:2]),
            "end_height": moved[2],
        }
        if self.true is not None:
            seen = np.isfinite(self.true).all(axis=1)
            error = (self.estimated - self.true)[seen]
            across = np.hypot(error[:, 0], error[:, 1])
            figures |= {
                "true_distance": _length(self.t[seen], self.true[seen]),
                "end_error": across[-1],
                "position_error": np.sqrt(np.mean(across**2)),
                "height_error": np.abs(error[:, 2]).max(),
            }
        return {name: float(value) for name, value in figures.items()}

    def __str__(self) -> str:
        f = self.figures()
        text = (
            f"In {f['duration']:.1f} s the estimate travelled {f['distance']:.2f} m. It ended "
            f"{f['end_distance']:.2f} m from its start, and {abs(f['end_height']):.3f} m "
            f"{'lower' if f['end_height'] < 0 else 'higher'}."
        )
        if self.true is None:
            return text
        true = f["true_distance"]
        share = f", so {f['distance'] / true - 1:+.1%}" if true > _LEAST_PATH else ""
        return (
            f"{text}\nThe true distance is {true:.2f} m{share}. The position is "
            f"{f['position_error']:.3f} m off (RMS), and {f['end_error']:.3f} m at the end. "
            f"The height is at most {f['height_error']:.3f} m off."
        )

    def draw(self, out: Path) -> None:
        """Plot the path from above, and the height."""
        curves = {"estimated": self.estimated, "true": self.true}
        with matplotlib.rc_context(STYLE), replacing(out, PLOT) as draft:
            figure = Figure(figsize=(7, 3.3), layout="constrained")
            above, side = figure.subplots(1, 2)
            for (label, path), colour in zip(curves.items(), COLOURS, strict=True):
                if path is not None:
                    above.plot(path[:, 0], path[:, 1], color=colour, label=label)
                    side.plot(self.t, path[:, 2], color=colour)
            above.plot(*self.estimated[0, :2], "ko", markersize=4, label="start")
            above.set(xlabel="x (m)", ylabel="y (m)", xmargin=0.05)
            above.set_aspect("equal", "datalim")
            side.set(xlabel="Time (s)", ylabel="Height (m)")
            figure.legend(loc="outside upper left", ncols=3)
            figure.savefig(draft, dpi=200, format=out.suffix[1:].lower())


def write_estimate(rows: Array, out: Path) -> None:
    """Write rows of COLUMNS as CSV."""
    formats = ["%.16g", *["%.10g"] * (len(COLUMNS) - 1)]  # t may count from 1970
    with replacing(out, ESTIMATE) as draft, draft.open("w") as file:
        np.savetxt(file, rows, formats, ",", header=_HEADER, comments="")


def _length(t: Array, path: Array) -> float:
    rows = np.append(np.searchsorted(t, np.arange(t[0], t[-1], _STRIDE)), len(t) - 1)
    return float(np.linalg.norm(np.diff(path[rows, :2], axis=0), axis=1).sum())
