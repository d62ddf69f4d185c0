"""A sweep as a picture."""

import collections
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cheetah.files.kinds import PLOT
from cheetah.files.outputs import replacing
from sim.experiments.metrics import UNITS
from sim.experiments.results import Results, written

_MOST_LINES = 10  # in a legend; there are no more colours
_Rows = list[dict[str, Any]]


@matplotlib.rc_context({"text.parse_math": False, "font.size": 9})  # a $ in a value stays one
def draw(results: Results, metrics: Sequence[str], path: Path) -> None:
    """Draw each metric against the first key, with a line for each value of the other keys.

    Seeds are not lines: a mark is their mean, and its bar their range.
    """
    names = [name for name in next(iter(results.varied.values())) if name != "seed"] or ["seed"]
    across, *others = names
    lines: dict[str, _Rows] = collections.defaultdict(list)
    for row in (rows := results.rows()):
        lines[", ".join(f"{name} = {written(row[name])}" for name in others)].append(row)
    values = list(dict.fromkeys(written(row[across]) for row in rows))
    numeric = not any(isinstance(value, str) for value in values)
    places = {v: v for v in sorted(values)} if numeric else {v: i for i, v in enumerate(values)}

    columns = min(len(metrics), 2)
    height = math.ceil(len(metrics) / columns)
    figure = Figure(figsize=(1 + 3.5 * columns, 0.8 + 2.4 * height), layout="constrained")
    for number, metric in enumerate(metrics, 1):
        axes = figure.add_subplot(height, columns, number)
        for i, (label, line) in enumerate(lines.items()):
            aside = 0 if numeric else 0.5 * ((i + 0.5) / len(lines) - 0.5)
            points = collections.defaultdict(list)
            for row in line:
                if row[metric] is not None:
                    points[places[written(row[across])] + aside].append(row[metric])
            _draw_line(axes, points, label, joined=numeric)
        unit = "share of runs" if metric == "fell" else UNITS.get(metric)
        axes.set(xlabel=across, ylabel=f"{metric} [{unit}]" if unit else metric)
        if metric == "fell":
            axes.set_ylim(-0.05, 1.05)
        if not numeric:
            axes.set_xticks(range(len(values)), map(str, values), rotation=20, ha="right")
            axes.set_xlim(-0.5, len(values) - 0.5)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    if 1 < len(lines) <= _MOST_LINES:
        handles: list[Any] = axes.containers
        across_page = min(len(lines), max(4 // len(others), 1))
        figure.legend(handles, lines, loc="outside upper center", ncols=across_page, frameon=False)
    with replacing(path, PLOT) as draft:
        figure.savefig(draft, dpi=120)


def _draw_line(axes: Axes, points: dict[float, list[float]], label: str, joined: bool) -> None:
    x = sorted(points)
    low, mean, high = (np.array([f(points[each]) for each in x]) for f in (min, np.mean, max))
    spread = np.abs([mean - low, high - mean])
    axes.errorbar(x, mean, spread, fmt="o-" if joined else "o", label=label, ms=4, capsize=2)
