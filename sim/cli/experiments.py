"""The commands `sweep` and `tune`. The heavy imports wait until there is work."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from cheetah.files.errors import InputError
from cheetah.files.kinds import PLOT, json_results
from cheetah.files.outputs import check_outputs, is_stream, reserved
from robot.cli.options import FILE, json_option, plot_option, write_json

_Command = TypeVar("_Command", bound=Callable[..., Any])
_SHOWN = ("fell", "velocity_error", "tilt", "cost_of_transport")
_ROWS = json_results("sweep", ["fell", "error", "run"])
_TUNING = json_results("tune", ["parameters", "tuning_seeds"])


def worker_options(command: _Command) -> _Command:
    """Give a command `--jobs` and `--scheduler`."""
    cluster = click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster instead.")
    processes = click.IntRange(1, 256)
    jobs = click.option("--jobs", type=processes, help="Processes.  [default: one per core]")
    return jobs(cluster(command))


@click.command()
@click.argument("scenario", metavar="NAME|FILE")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="NAME=VALUES",
    help="A parameter or a scenario's key, as gait=trot,pace or seed=1..5 or payload=0..2:0.5.",
)
@click.option("--out", type=FILE, default="results.csv", show_default=True, help="A row per run.")
@plot_option(help="Draw the metrics against the first --vary.")
@click.option(
    "--metric",
    multiple=True,
    metavar="NAME",
    help="A column to show and to draw, or a signal, as signal.error:rms:2..5.",
)
@json_option(_ROWS)
@worker_options
def sweep(
    scenario: str,
    vary: tuple[str, ...],
    out: Path,
    plot: Path | None,
    metric: tuple[str, ...],
    file: Path | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Run a scenario for every combination of some values. Run it again to resume."""
    from sim.scenario.format import load_scenario

    chosen = load_scenario(scenario)  # bad input is answered before the rest has loaded

    from sim.experiments import sweep as sweeping
    from sim.experiments.grid import Grid
    from sim.experiments.metrics import UNITS
    from sim.experiments.results import RESULTS
    from sim.experiments.signal_metrics import metric_name

    metrics = list(dict.fromkeys(map(metric_name, metric or _SHOWN)))
    grid = Grid(chosen, vary, [name for name in metrics if name not in UNITS])
    _require_file(out)
    check_outputs([(out, RESULTS), (plot, PLOT), (file, _ROWS)], [chosen.path, *grid.bundle.files])
    try:
        results = sweeping.sweep(grid, out, jobs, scheduler)
    except (KeyboardInterrupt, ConnectionError):
        print(f"{out} keeps the finished runs. The same command resumes.", file=sys.stderr)
        raise
    print(sweeping.summary(results, metrics))
    write_json(file, _ROWS, results.rows())
    if plot:
        from sim.experiments.plot import draw

        draw(results, metrics, plot)
        print(f"Drawn in {plot}.")


@click.command()
@click.argument("scenarios", metavar="NAME|FILE...", nargs=-1, required=True)
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="NAME[=LOW..HIGH]",
    help="A parameter to tune.  [default range: a quarter to four times its value]",
)
@click.option("--parameters", multiple=True, metavar="FILE", help="Start from this file's values.")
@click.option("--out", type=FILE, default="tuned.yaml", show_default=True, help="The result.")
@click.option(
    "--cost",
    multiple=True,
    metavar="METRIC[=WEIGHT]",
    help="A term to minimise.  [default: velocity_error, yaw_rate_error=0.3, tilt]",
)
@click.option("--generations", type=click.IntRange(1, 10_000), default=15, show_default=True)
@click.option("--population", type=click.IntRange(4, 1000), help="[default: 4 + 3 ln(numbers)]")
@click.option(
    "--seeds", type=click.IntRange(1, 100), default=1, show_default=True, help="To tune on."
)
@click.option(
    "--check-seeds", type=click.IntRange(1, 1000), default=5, show_default=True, help="To check on."
)
@click.option("--search-seed", type=click.IntRange(0), default=0, help="For another search.")
@json_option(_TUNING)
@worker_options
def tune(
    scenarios: tuple[str, ...],
    vary: tuple[str, ...],
    parameters: tuple[str, ...],
    out: Path,
    cost: tuple[str, ...],
    file: Path | None,
    jobs: int | None,
    scheduler: str | None,
    **effort: Any,
) -> None:
    """Optimise parameters over some scenarios by CMA-ES, and check them on other seeds."""
    from sim.scenario.format import load_scenario

    chosen = [load_scenario(name) for name in scenarios]

    from sim.experiments.objective import parse_weights
    from sim.experiments.tune import RESULT, Effort, Tuner, summary
    from sim.experiments.workers import started_workers

    tuner = Tuner(chosen, vary, parameters, parse_weights(cost))
    inputs = [*(each.path for each in chosen), *tuner.bundle.files]
    _require_file(out)
    check_outputs([(out, RESULT), (file, _TUNING)], inputs)
    with reserved(out, "search"), started_workers(tuner.bundle, jobs, scheduler) as workers:
        result = tuner.tune(workers, Effort(**effort), out)
    print(summary(result, out))
    write_json(file, _TUNING, result)


def _require_file(path: Path) -> None:
    """It is written many times over."""
    if is_stream(path):
        raise InputError(f"{path}: expected an ordinary file")
