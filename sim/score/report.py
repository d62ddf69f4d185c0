"""Running the scorecard, and showing it beside the original's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from cheetah.files.errors import choose
from cheetah.files.shipped import find_file
from sim.experiments.parcel import Parcel
from sim.experiments.progress import progress
from sim.experiments.workers import started_workers
from sim.run import simulate
from sim.score.card import TESTS, Test, find_limit
from sim.tables import markdown_table

Scores: TypeAlias = dict[str, dict[str, float | None]]  # by test, then by physics


def run_card(
    tests: Sequence[str],
    engines: Sequence[str],
    parameter_files: Sequence[str],
    processes: int | None = None,
    scheduler: str | None = None,
) -> Scores:
    """Find the named limits, or all of them, in every physics, each as one job."""
    names = list(dict.fromkeys(choose("test", name, TESTS) for name in tests)) or list(TESTS)
    for physics in engines:  # compile, and meet any bad input, once and not in every worker
        simulate({"parameter_files": list(parameter_files), "physics": physics, "duration": 0.01})
    parcel, folder = Parcel(), Path.cwd()
    files, _ = parcel.pack(parameter_files, folder)
    jobs = {
        (name, physics): (name, physics, files, folder)
        for name in reversed(names)  # the slow ones first
        for physics in engines
    }
    scores: Scores = {name: dict.fromkeys(engines) for name in names}
    with started_workers(parcel, processes, scheduler) as workers:
        finished = workers.run(_find_limit, jobs.items())
        for (name, physics), found in progress("Scoring", len(jobs), "limit", iterable=finished):
            if found is None:
                raise ChildProcessError(f"the workers that ran the test {name} died")
            scores[name][physics] = found["limit"]
    return scores


def _find_limit(parcel: Parcel, job: tuple[str, str, list[str], Path]) -> dict[str, float | None]:
    name, physics, files, folder = job
    with parcel.opened(folder) as here:
        paths = [str(find_file("parameter", file, here)) for file in files]
        return {"limit": find_limit(name, {"physics": physics, "parameter_files": paths})}


def table(scores: Scores) -> str:
    """Return the scores as a Markdown table that also reads well in a terminal."""
    engines = list(next(iter(scores.values())))
    rows = [["Test", "Original", *engines]]
    for name, figures in scores.items():
        test = TESTS[name]
        original = ", ".join(filter(None, [_shown(test.original, ""), test.remark]))
        ours = [_shown(figures[physics], "fails") for physics in engines]
        rows.append([_title(test), original or "not measured", *ours])
    return markdown_table(rows)


def draw(scores: Scores, path: Path) -> None:
    """Save a bar chart, with each test scaled to its own longest bar."""
    from matplotlib.figure import Figure

    series = ["original", *next(iter(scores.values()))]
    figure = Figure(figsize=(8, 0.8 + 0.14 * len(scores) * (len(series) + 0.5)), layout="tight")
    axes, thickness = figure.add_subplot(), 0.85 / len(series)
    for i, (label, colour) in enumerate(zip(series, _COLOURS, strict=False)):
        rows = [{"original": TESTS[name].original} | ours for name, ours in scores.items()]
        places = [row + (i + 0.5) * thickness - 0.425 for row in range(len(rows))]
        lengths = [_share(row, label) for row in rows]
        bars = axes.barh(places, lengths, thickness, color=colour, label=label)
        axes.bar_label(bars, [_shown(row[label], "–") for row in rows], padding=3, fontsize=7)
    titles = [_title(TESTS[n]) + " (less is better)" * TESTS[n].lower_is_better for n in scores]
    axes.set(yticks=range(len(scores)), yticklabels=titles, xticks=[], xlim=(0, 1.1))
    axes.set_ylim(len(scores) - 0.5, -0.5)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.legend(ncols=len(series), loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    figure.savefig(path, dpi=100)


_COLOURS = ("#b0b6bd", "#1f6fb5", "#e08a2e")


def _share(row: Mapping[str, float | None], label: str) -> float:
    return (row[label] or 0.0) / (max(value or 0.0 for value in row.values()) or 1.0)


def _title(test: Test) -> str:
    return f"{test.title}, {test.unit}" if test.unit else test.title


def _shown(figure: float | None, otherwise: str) -> str:
    return otherwise if figure is None else f"{figure:.3g}" if figure >= 1 else f"{figure:.2g}"
