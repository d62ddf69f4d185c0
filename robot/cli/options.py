"""What the command lines share."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from cheetah.files.kinds import PLOT
from cheetah.files.outputs import Kind, check_outputs, check_suffix, write_text

FILE = click.Path(dir_okay=False, path_type=Path)
PLOTS = (".png", ".pdf", ".svg")


class Number(click.FloatRange):
    """A range that also refuses the nan and inf that click takes for numbers."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"got {value}; expected a finite number", param, ctx)
        return number


def output_option(
    flag: str, name: str, kind: Kind, suffixes: Sequence[str] = (), **settings: Any
) -> Any:
    """Return an option for a file to write, which is checked before any work begins."""

    def check(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
        if suffixes:
            check_suffix(path, suffixes)
        outputs = context.meta.setdefault("outputs", [])
        outputs.append((path, kind))
        check_outputs(outputs)
        return path

    return click.option(flag, name, type=FILE, callback=check, **settings)


def plot_option(**settings: Any) -> Any:
    """Return the option `--plot FILE`."""
    return output_option("--plot", "plot", PLOT, PLOTS, **settings)


def json_option(kind: Kind, purpose: str = "Write the results here too.") -> Any:
    """Return the option `--json FILE`, as `file`."""
    return output_option("--json", "file", kind, help=purpose)


def size_option(least: tuple[int, int], most: tuple[int, int], purpose: str) -> Any:
    """Return the option `--size WxH`, in pixels."""

    def parse(_: click.Context, __: click.Parameter, given: str | None) -> tuple[int, int] | None:
        if given is None:
            return None
        found = re.fullmatch(r"\s*(\d{3,4})\s*[x×*, ]\s*(\d{3,4})\s*", given, re.IGNORECASE)
        size = (int(found[1]), int(found[2])) if found else (0, 0)
        if not all(a <= side <= b for a, side, b in zip(least, size, most, strict=True)):
            span = "{}x{} to {}x{}".format(*least, *most)
            raise click.BadParameter(f"got {given!r}; expected from {span}")
        return size

    return click.option("--size", metavar="WxH", callback=parse, help=purpose)


def write_json(path: Path | None, kind: Kind, content: Any) -> None:
    """Write what `--json` asks for, if it was given."""
    from pydantic_core import to_json

    if path:
        text = to_json(content, indent=2, inf_nan_mode="null", fallback=str).decode()
        write_text(path, kind, f"{text}\n")
