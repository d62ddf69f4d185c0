"""The options that the commands about logs share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

FILE = click.Path(dir_okay=False, path_type=Path)
log_option = click.option("--log", type=FILE, help="Record every tick, as an LCM log.")
run_option = click.option("--run", type=int, help="Which of the log's runs, counted from 1.")
robot_option = click.option(
    "--robot", metavar="NAME|FILE", help="For a log of Cheetah-Software.  [default: mini-cheetah]"
)


def finite(_: click.Context, option: click.Parameter, given: float | None) -> float | None:
    """Refuse the nan and inf that click takes for numbers."""
    if given is not None and not math.isfinite(given):
        raise click.BadParameter(f"got {given}; expected a finite number")
    return given


def span_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --from and --to, as `start` and `end`."""
    seconds: dict[str, Any] = {"type": float, "callback": finite, "metavar": "SECONDS"}
    command = click.option("--to", "end", help="Where to end.", **seconds)(command)
    return click.option("--from", "start", help="Where to begin.", **seconds)(command)
