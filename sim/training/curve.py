"""The learning curve, as a table and as a plot."""

import csv
from pathlib import Path

from matplotlib.figure import Figure

from cheetah.files.kinds import PLOT, marked
from cheetah.files.outputs import Kind, replacing

CURVE = Kind("a learning curve", marked(rb"steps,seconds,"))
_PANELS = {
    "reward": "Reward in a second",
    "speed_error": "Error in velocity, m/s",
    "yaw_rate_error": "Error in yaw rate, rad/s",
    "falls": "Falls in a second",
}


def write_curve(table: Path, plot: Path, rows: list[dict[str, float]]) -> None:
    """Write every column to `table`, and draw the main ones in `plot`."""
    with replacing(table, CURVE) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows({key: f"{value:.12g}" for key, value in row.items()} for row in rows)
    figure = Figure(figsize=(8, 5), layout="tight")
    millions = [row["steps"] / 1e6 for row in rows]
    for axes, (name, title) in zip(figure.subplots(2, 2).flat, _PANELS.items(), strict=True):
        axes.plot(millions, [row[name] for row in rows])
        axes.set(title=title, xlabel="Millions of steps")
        axes.set_ylim(bottom=min(axes.get_ylim()[0], 0))
        axes.grid(alpha=0.3)
    with replacing(plot, PLOT) as draft:
        figure.savefig(draft, dpi=100)
