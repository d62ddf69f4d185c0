"""A progress bar for work that may take hours, and whose output may go to a file."""

import sys
from typing import Any

from tqdm import tqdm

_LOG_PERIOD = 30.0  # [s] between reports, where each one stays


def progress(title: str, total: int, unit: str, **options: Any) -> "tqdm[Any]":
    """Return a bar that, without a terminal, shows its start, its end, and little between."""
    if not sys.stderr.isatty():
        options |= {"mininterval": _LOG_PERIOD, "maxinterval": _LOG_PERIOD, "leave": True}
    return tqdm(**{"leave": False, **options}, desc=title, total=total, unit=unit, miniters=1)
