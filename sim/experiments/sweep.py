"""A sweep: every point of a grid that its results file still lacks."""

import itertools
import sys
from pathlib import Path

from sim.experiments.grid import Grid
from sim.experiments.overrides import SET
from sim.experiments.report import markdown_table, progress
from sim.experiments.results import OWN_COLUMNS, Results, cell, written
from sim.experiments.runs import DIED, code_version, perform
from sim.experiments.workers import started_workers

_SHOWN_ROWS = 30
_SHOWN_ERRORS = 3


def sweep(
    grid: Grid, out: Path, processes: int | None = None, scheduler: str | None = None
) -> Results:
    """Complete the results in `out`."""
    names = [str(axis.key) for axis in grid.axes]
    columns = [f"{SET}.{name}" if name.lower() in OWN_COLUMNS else name for name in names]
    points = {grid.fingerprint(p): p for p in itertools.product(*map(range, grid.shape))}
    varied = {run: dict(zip(columns, grid.values(p), strict=True)) for run, p in points.items()}
    results = Results(out, varied, grid.base.metrics)
    with results.opened():
        if done := len(results.outcomes):
            print(f"{out} already has {done} of the {len(points)} runs.", file=sys.stderr)
        if missing := [run for run in points if run not in results.outcomes]:
            jobs = ((run, grid.run(points[run])) for run in missing)
            bar = progress("Sweeping", len(points), "run", initial=done)
            with bar, started_workers(grid.bundle, processes, scheduler) as workers:
                for run, outcome in workers.run(perform, jobs):
                    results.add(run, outcome or DIED)
                    bar.update()
    if len({outcome.code for outcome in results.outcomes.values()} - {""} | {code_version()}) > 1:
        print(
            f"Warning: some runs in {out} were made by other code than this, {code_version()}. "
            "See its column `code`. Delete a row to have it run again.",
            file=sys.stderr,
        )
    for name in grid.base.metrics:
        if all(row[name] is None for row in results.rows()):
            print(
                f"Warning: no run has a value of {name}. Check its name and span.", file=sys.stderr
            )
    return results


def summary(results: Results, metrics: list[str]) -> str:
    """Return a short table of the rows, and what went wrong."""
    rows = results.rows()
    varied = list(next(iter(results.varied.values())))
    table = [
        [cell(written(row[name])) for name in varied]
        + ["–" if row[name] is None else f"{row[name]:.3g}" for name in metrics]
        for row in rows
    ]
    lines = [markdown_table([[*varied, *metrics], *table])] if len(rows) <= _SHOWN_ROWS else []
    failed = [row for row in rows if row["error"]]
    fell = sum(row["fell"] == 1 for row in rows)
    lines += [f"{len(rows)} runs are in {results.path}: {fell} fell, and {len(failed)} failed."]
    for row in failed[:_SHOWN_ERRORS]:
        lines += [f"  {' '.join(f'{n}={written(row[n])}' for n in varied)}: {row['error']}"]
    return "\n".join(lines)
