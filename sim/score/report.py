"""Showing the scorecard beside the original's."""

import itertools
from collections.abc import Mapping
from pathlib import Path

from cheetah.files.kinds import PLOT
from cheetah.files.outputs import replacing
from sim.experiments.report import markdown_table
from sim.score.card import TESTS, Test
from sim.score.crossings import STAIR_RUN
from sim.score.run import Card
from sim.score.size import Size
from sim.score.trials import MOST_SAG

_GREY = "#b0b6bd"
_COLOURS = ("#1f6fb5", "#e08a2e", "#7db7e8", "#f3c48b", "#2e8b57", "#9467bd")


def table(card: Card) -> str:
    """Return the scores as a Markdown table that also reads well in a terminal."""
    columns = list(next(iter(card.scores.values())))
    rows = [["Test", "Original", *columns]]
    for name, figures in card.scores.items():
        test = TESTS[name]
        original = ", ".join(filter(None, [_shown(test.original, ""), test.remark]))
        ours = [_shown(figures[column], "fails") for column in columns]
        rows.append([_title(test, card.size), original or "not measured", *ours])
    return markdown_table(rows if card.usual_robot else [[row[0], *row[2:]] for row in rows])


def draw(card: Card, path: Path) -> None:
    """Save a bar chart, with each test scaled to its own longest bar."""
    from matplotlib.figure import Figure

    scores = card.scores
    series = {"original": _GREY} if card.usual_robot else {}
    series |= zip(next(iter(scores.values())), itertools.cycle(_COLOURS))
    figure = Figure(figsize=(8, 0.8 + 0.14 * len(scores) * (len(series) + 0.5)), layout="tight")
    axes = figure.add_subplot()
    thickness = 0.85 / len(series)
    everything = [{"original": TESTS[name].original} | ours for name, ours in scores.items()]
    rows = [{label: row[label] for label in series} for row in everything]
    for i, (label, colour) in enumerate(series.items()):
        places = [row + (i + 0.5) * thickness - 0.425 for row in range(len(rows))]
        lengths = [_share(row, label) for row in rows]
        bars = axes.barh(places, lengths, thickness, color=colour, label=label)
        axes.bar_label(bars, [_shown(row[label], "–") for row in rows], padding=3, fontsize=7)
    tests = [TESTS[name] for name in scores]
    titles = [
        _title(test, card.size) + " (less is better)" * test.lower_is_better for test in tests
    ]
    axes.set(yticks=range(len(scores)), yticklabels=titles, xticks=[], xlim=(0, 1.1))
    axes.set_ylim(len(scores) - 0.5, -0.5)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.legend(
        ncols=min(len(series), 3), loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False
    )
    with replacing(path, PLOT) as draft:
        figure.savefig(draft, dpi=100)


def _share(row: Mapping[str, float | None], label: str) -> float:
    return (row[label] or 0.0) / (max(value or 0.0 for value in row.values()) or 1.0)


def _title(test: Test, size: Size) -> str:
    run, sag = (f"{100 * size.length * metres:.3g}" for metres in (STAIR_RUN, MOST_SAG))
    title = test.title.format(run=run, sag=sag)
    return f"{title}, {test.unit}" if test.unit else title


def _shown(figure: float | None, otherwise: str) -> str:
    return otherwise if figure is None else f"{figure:.3g}" if figure >= 1 else f"{figure:.2g}"
