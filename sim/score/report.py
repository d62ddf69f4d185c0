"""Running the scorecard, and showing it beside the original's."""

import functools
import multiprocessing
import signal
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import TypeAlias

from tqdm import tqdm

from cheetah.files.errors import choose
from sim.run import simulate
from sim.score.card import TESTS, Test, find_limit
from sim.score.trials import Content

Scores: TypeAlias = dict[str, dict[str, float | None]]  # by test, then by physics


def score_locally(
    tests: Sequence[str], engines: Sequence[str], parameter_files: Sequence[str], jobs: int | None
) -> Scores:
    """Run the named tests, or all of them, on this machine's cores."""
    names = list(dict.fromkeys(choose("test", name, TESTS) for name in tests)) or list(TESTS)
    shared = {"parameter_files": list(parameter_files)}
    for physics in engines:  # compile, and meet any bad input, once and not in every worker
        simulate(shared | {"physics": physics, "duration": 0.01})
    ignore_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), ignore_ctrl_c) as executor:
        try:
            return run_card(executor, names, engines, shared)
        except BaseException:
            for worker in multiprocessing.active_children():  # or leaving would wait for them
                worker.terminate()
            raise


def run_card(
    executor: Executor, tests: Sequence[str], engines: Sequence[str], shared: Content
) -> Scores:
    """Find every limit in every physics, each as one job."""
    jobs = {
        executor.submit(find_limit, name, shared | {"physics": physics}): (name, physics)
        for name in reversed(tests)  # the slow ones first
        for physics in engines
    }
    scores: Scores = {name: dict.fromkeys(engines) for name in tests}
    with tqdm(as_completed(jobs), "Scoring", len(jobs), leave=False, unit="limit") as finished:
        for job in finished:
            name, physics = jobs[job]
            scores[name][physics] = job.result()
    return scores


def table(scores: Scores) -> str:
    """Return the scores as a Markdown table that also reads well in a terminal."""
    engines = list(next(iter(scores.values())))
    rows = [["Test", "Original", *engines]]
    for name, figures in scores.items():
        test = TESTS[name]
        original = ", ".join(filter(None, [_shown(test.original, ""), test.remark]))
        ours = [_shown(figures[physics], "fails") for physics in engines]
        rows.append([_title(test), original or "not measured", *ours])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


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
