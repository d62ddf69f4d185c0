"""The options that the commands about logs share."""

from collections.abc import Callable
from typing import Any

import click

from robot.cli.options import FILE, Number

log_option = click.option("--log", type=FILE, help="Record every tick, as an LCM log.")
run_option = click.option("--run", type=int, help="Which of the log's runs, counted from 1.")
robot_option = click.option(
    "--robot", metavar="NAME|FILE", help="For a log of Cheetah-Software.  [default: mini-cheetah]"
)


def span_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --from and --to, as `start` and `end`."""
    seconds: dict[str, Any] = {"type": Number(0), "metavar": "SECONDS"}
    command = click.option("--to", "end", help="Where to end.", **seconds)(command)
    return click.option("--from", "start", help="Where to begin.", **seconds)(command)
