"""The plots' files: the layout that is kept for next time, and samples as CSV."""

import contextlib
import csv
import io
from pathlib import Path

import numpy as np
from platformdirs import user_config_path
from pydantic import Field

from cheetah.files.errors import InputError
from cheetah.files.kinds import json_content, marked
from cheetah.files.outputs import Kind, write_text
from cheetah.files.schema import FileModel, validate
from sim.gui.colors import CURVES
from sim.gui.plots.history import SPAN
from sim.gui.plots.units import unit_of
from sim.gui.scene.solids import Array

SHORTEST_SPAN = 0.02  # [s]
_LAYOUT = Kind("a layout", lambda path: True)  # its folder and its name are the window's own
_SAMPLES = Kind("exported samples", marked(rb"t \[s\],"), kept=True)


class Layout(FileModel):
    """What the plots show."""

    signals: list[str] = Field(max_length=len(CURVES))
    span: float = Field(5.0, ge=SHORTEST_SPAN, le=SPAN)  # [s]


def stored_layout(has_truth: bool) -> Layout | None:
    """Return the last layout of a simulator's plots, or of a robot's, if it can be read."""
    try:
        return validate(Layout, json_content(_layout_file(has_truth)))
    except InputError:
        return None


def store_layout(layout: Layout, has_truth: bool) -> None:
    """Keep a layout. The window works on where that is not possible."""
    path = _layout_file(has_truth)
    with contextlib.suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, _LAYOUT, layout.model_dump_json())


def write_samples(path: Path, series: dict[str, tuple[Array, Array]]) -> int:
    """Write each signal's times [s] and values as a column, and return the number of rows."""
    times = np.unique(np.concatenate([[], *(t for t, _ in series.values())]))
    columns = [dict(zip(t.tolist(), x.tolist(), strict=True)) for t, x in series.values()]
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    rows.writerow(["t [s]", *(f"{n} [{unit_of(n)}]" if unit_of(n) else n for n in series)])
    rows.writerows([round(t, 9), *(column.get(t) for column in columns)] for t in times.tolist())
    write_text(path, _SAMPLES, text.getvalue())
    return len(times)


def _layout_file(has_truth: bool) -> Path:
    return user_config_path("cheetah") / f"plots-{'simulator' if has_truth else 'robot'}.json"
