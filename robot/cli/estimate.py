"""cheetah-robot log estimate. The heavy imports wait until there is work."""

from pathlib import Path

import click

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import PLOT, json_results
from cheetah.files.outputs import check_outputs, is_stream
from robot.cli.options import FILE, json_option, plot_option, run_option, span_options, write_json

_FIGURES = json_results("log estimate", ["distance", "end_distance", "end_height"])


@click.command()
@click.argument("path", metavar="LOG|CSV", type=FILE)
@click.option("--robot", metavar="NAME|FILE", help="The robot.  [default: a log's own]")
@click.option("--out", "-o", type=FILE, default="estimate.csv", show_default=True)
@plot_option(help="Where to draw the path.  [default: beside --out, as .png]")
@click.option("--controller", metavar="NAME|FILE.py:CLASS", help="Use its estimators.")
@click.option("--set", "edits", metavar="NAME=VALUE", multiple=True, help="Set a parameter.")
@span_options
@run_option
@json_option(_FIGURES)
def estimate(
    path: Path,
    robot: str | None,
    out: Path,
    plot: Path | None,
    controller: str | None,
    edits: tuple[str, ...],
    start: float | None,
    end: float | None,
    run: int | None,
    file: Path | None,
) -> None:
    """Run the estimators over a log or a recording, and compare them with its truth."""
    from cheetah.model.robot import load_robot
    from robot.core.controller import RobotController
    from robot.core.loading import load_controller
    from robot.log.estimation.inputs import FIELDS, completed
    from robot.log.estimation.replay import prepared_runner, replay
    from robot.log.estimation.report import ESTIMATE, Paths, write_estimate
    from robot.log.read.arrays import arrays_of, open_source
    from robot.log.read.runs import Recording
    from robot.parameters.text import read_pairs

    plot = plot or (None if is_stream(out) else out.with_suffix(".png"))
    check_outputs([(out, ESTIMATE), (plot, PLOT), (file, _FIGURES)], [path])
    given = load_robot(robot) if robot else None
    kind = load_controller(controller) if controller else RobotController
    source = open_source(path, run)
    header = source.header if isinstance(source, Recording) else None
    with located(path):
        if isinstance(source, Recording) and not header:
            raise InputError("has only Cheetah-Software's channels. Make a log with --log")
        arrays = arrays_of(source, FIELDS, start, end)
        if not (chosen := given or arrays.robot):
            raise InputError("a CSV file does not say which robot it is of. Add --robot")
        fields, dt, derived = completed(arrays)
    rows = replay(prepared_runner(kind, chosen, dt, header, read_pairs(edits)), fields)
    paths = Paths.of(rows, fields, same_heading=header is not None)
    write_estimate(rows, out)
    if plot:
        paths.draw(plot)
    write_json(file, _FIGURES, paths.figures())
    lines = [f"Derived: {'; '.join(derived)}."] if derived else []
    lines += [str(paths), f"Wrote {out} and {plot}." if plot else f"Wrote {out}."]
    click.echo("\n".join(lines), err=is_stream(out))
