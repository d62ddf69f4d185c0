"""Tables and progress bars for the terminal."""

import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

_LOG_PERIOD = 30.0  # [s] between reports, where each one stays


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Return a header and its rows as a Markdown table that also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def progress(title: str, total: int, unit: str, **options: Any) -> "tqdm[Any]":
    """Return a bar that, without a terminal, shows its start, its end, and little between."""
    if not sys.stderr.isatty():
        options |= {"mininterval": _LOG_PERIOD, "maxinterval": _LOG_PERIOD, "leave": True}
    return tqdm(**{"leave": False, **options}, desc=title, total=total, unit=unit, miniters=1)
