"""What the command lines of these tools share."""

import math
import os
from pathlib import Path
from typing import Any

import click

FILE = click.Path(dir_okay=False, path_type=Path)


class Number(click.FloatRange):
    """A range that also refuses NaN."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


def output_option(flag: str, name: str, suffixes: tuple[str, ...], **settings: Any) -> Any:
    """Return an option for a file to write, which is checked before any work begins."""

    def check(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"{path} must end in {' or '.join(suffixes)}.")
        if path and not os.access(
            path if os.access(path, os.F_OK) else f"{path.parent}/.", os.W_OK
        ):
            raise click.BadParameter(f"{path} cannot be written.")
        return path

    return click.option(flag, name, type=FILE, callback=check, **settings)


json_option = output_option("--json", "file", (".json",), help="Write the results here too.")
