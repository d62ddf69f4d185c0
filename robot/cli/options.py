"""What the command lines share."""

import math
import re
from collections.abc import Callable, Sequence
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


def _lcm_url(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given and "://" not in given:
        raise click.BadParameter(f"{given!r} is not a URL. For the default one, put --lcm last")
    return given


def lcm_option(purpose: str) -> Any:
    """Return the option `--lcm [URL]`, whose value is "" where the URL is left out."""
    return click.option(
        "--lcm", is_flag=False, flag_value="", callback=_lcm_url, metavar="[URL]", help=purpose
    )


original_option = click.option(
    "--original",
    metavar="mit|jpos|leg-invdyn|other",
    help="The robot runs this controller of Cheetah-Software.",
)
