"""cheetah-robot log. The heavy imports wait until there is work."""

from pathlib import Path

import click

from cheetah.files.errors import InputError
from cheetah.files.kinds import PLOT, json_results
from cheetah.files.outputs import check_output, check_suffix
from robot.cli.console import exit_statuses
from robot.cli.estimate import estimate
from robot.cli.options import FILE, PLOTS, robot_option, run_option, span_options, write_json

_PLOTS = ("velocity", "gait", "forces", "torque", "cost")
_INFO = json_results("log info", ["file", "runs", "channels"])


@click.group()
@click.pass_context
def log(context: click.Context) -> None:
    """Describe, export or plot a log, or run the estimators over it."""
    context.with_resource(exit_statuses(interrupted=1))


log.add_command(estimate)


@log.command()
@click.argument("path", metavar="LOG", type=FILE)
@click.option("--json", "file", type=FILE, help="Write it here too, with every parameter.")
def info(path: Path, file: Path | None) -> None:
    """Say what ran, for how long, and what happened."""
    check_output(file, _INFO, [path])
    from robot.log.analysis.info import describe, text_of
    from robot.log.read.reader import Log, warn_if_cut

    about = describe(opened := Log(path))
    print(text_of(about))
    warn_if_cut(opened)
    write_json(file, _INFO, about)


@log.command()
@click.argument("path", metavar="LOG", type=FILE)
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    required=True,
    help="A .csv, .mat or .mcap file. A name with no suffix becomes a ROS 2 bag.",
)
@click.option("--only", multiple=True, metavar="FIELD", help="Such as report, or true.position.")
@span_options
@run_option
def export(
    path: Path,
    out: Path,
    only: tuple[str, ...],
    start: float | None,
    end: float | None,
    run: int | None,
) -> None:
    """Write every number of every tick as CSV, or for MATLAB, or as MCAP. Or write a ROS 2 bag."""
    from robot.log.analysis.export import EXPORT, check_format, export
    from robot.log.read.reader import open_recording

    if not out.suffix:
        from robot.log.analysis.bag import check_bag, write_bag

        if only:
            raise InputError("--only: a bag has all of its topics. Leave it out")
        check_bag(out)
        write_bag(open_recording(path, run), out, start, end)
        print(f"Wrote the ROS 2 bag {out}.")
        return
    check_output(out, EXPORT, [path])
    check_format(out)
    names = [name.strip() for each in only for name in each.split(",")]
    written = export(open_recording(path, run), out, start, end, names)
    print(f"Wrote {', '.join(map(str, written))}.")


@log.command()
@click.argument("path", metavar="LOG", type=FILE)
@click.argument("other", type=FILE, required=False)
@click.option("--out", "-o", type=FILE, help="A .png, .pdf or .svg file.  [default: LOG's, .png]")
@click.option(
    "--only",
    type=click.Choice(_PLOTS, case_sensitive=False),
    multiple=True,
    help="Draw this plot, not all. May be repeated.",
)
@click.option(
    "--signal",
    "signals",
    multiple=True,
    metavar="NAME",
    help="Draw a signal, such as signal.error or report.position.z. May be repeated.",
)
@span_options
@click.option(
    "--run", "runs", type=int, multiple=True, help="Which run. Twice lays one over another."
)
@robot_option
def plot(
    path: Path,
    other: Path | None,
    out: Path | None,
    only: tuple[str, ...],
    signals: tuple[str, ...],
    start: float | None,
    end: float | None,
    runs: tuple[int, ...],
    robot: str | None,
) -> None:
    """Plot a log, with OTHER laid over it."""
    paths = [path, other] if other else [path]
    out = out or Path(f"{path.stem}.png")
    check_suffix(out, PLOTS)
    if len(runs) > 2:
        raise InputError("--run: at most two runs can be laid over each other")
    check_output(out, PLOT, paths)
    from robot.log.analysis.plots import COLOURS, Series, draw
    from robot.log.read.reader import open_recording

    series = []
    for i in range(max(len(paths), len(runs))):
        each = paths[i % len(paths)]
        run = runs[i % len(runs)] if runs else None
        label = str(each) if other and other.stem == path.stem else each.stem
        label += f", run {run}" if run else ""
        series.append(Series.of(open_recording(each, run, robot), label, COLOURS[i], start, end))
    names = list(dict.fromkeys(only)) or (() if signals else _PLOTS)
    draw(series, names, out, list(dict.fromkeys(signals)))
    print(f"Drawn in {out}.")
