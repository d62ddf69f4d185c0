"""Tuning: a search by CMA-ES, and a check of its result on seeds that it has not seen."""

import json
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cheetah.extras import import_extra
from cheetah.files.errors import InputError, located, match_name
from cheetah.files.kinds import head
from cheetah.files.outputs import Kind
from cheetah.files.shipped import find_file
from robot.parameter_files import TUNED, read_parameter_file, save_parameter_file
from sim.experiments.grid import set_again
from sim.experiments.metrics import UNITS
from sim.experiments.objective import Score
from sim.experiments.overrides import Key, parameter_changes
from sim.experiments.report import markdown_table, progress
from sim.experiments.runs import DIED, Outcome, Run, check_run, perform
from sim.experiments.search_space import parse_variables
from sim.experiments.workers import Workers
from sim.scenario.file_bundle import FileBundle
from sim.scenario.format import Scenario

RESULT = Kind("a result of tuning", lambda path: head(path).startswith(f"# {TUNED}".encode()))
_FIRST_STEP = 0.25  # of each range
_SEED = Key.parse("seed")

Changes: TypeAlias = dict[str, Any]  # parameters, whole, by name


@dataclass(frozen=True)
class Effort:
    """How long to search, and how well to check."""

    generations: int
    population: int | None  # None leaves it to CMA-ES: 4 + 3 ln(variables)
    seeds: int  # of each scenario, to tune on
    check_seeds: int  # further ones
    search_seed: int


class Tuner:
    """Tunes some parameters over some scenarios. Making one checks all that it is given."""

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        options: Sequence[str],
        parameter_files: Sequence[str],
        weights: Mapping[str, float],
    ) -> None:
        self._cma = import_extra("cma", "tune")
        self.weights = weights
        self.bundle = FileBundle()
        files = [find_file("parameter", name).absolute() for name in parameter_files]
        runs = [Run.of(_laid_over(each, files), self.bundle) for each in scenarios]
        metrics = tuple(name for name in weights if name not in UNITS)
        self._runs = [replace(run, metrics=metrics) for run in runs]
        with located(scenarios[0].path):
            self._start = check_run(self.bundle, self._runs[0])
        self.variables = parse_variables(options, self._start)
        self._given: Changes = {}
        for file in files:
            self._given |= read_parameter_file(file, self._start.schemas)[0]
        first = self._changes([variable.first_place() for variable in self.variables])
        for scenario, run in zip(scenarios, self._runs, strict=True):
            with located(scenario.path):
                start = check_run(self.bundle, run.changed(_settings(first)))
            again = set_again(scenario, [variable.key for variable in self.variables])
            for notice in [*start.notices, *again, *_overrides(scenario, first)]:
                print(notice, file=sys.stderr)

    def tune(self, workers: Workers, effort: Effort, out: Path) -> dict[str, Any]:
        """Keep the best parameters so far in `out`, and return them with their scores."""
        seeds = range(effort.seeds)
        (before,) = self._scores(workers, [{}], seeds)
        best = {}
        after = before
        with progress("Tuning", effort.generations, "generation") as bar:
            for changes, score in self._search(workers, effort, seeds):
                if score < after:
                    best = changes
                    after = score
                    self._save(out, best, f"On the seeds of the search: {after}.")
                bar.set_postfix_str(str(after), refresh=False)
                bar.update()
        unseen = range(effort.seeds, effort.seeds + effort.check_seeds)
        was, now = self._scores(workers, [{}, best], unseen, "Checking")
        start = {
            variable.key.steps[0]: self._start.values[variable.key.steps[0]]
            for variable in self.variables
        }
        self._save(out, best or start, f"On seeds that it was not tuned on: {now}. Before: {was}.")
        return {
            "parameters": {"before": start, "after": best or start},
            "weights": dict(self.weights),
            "tuning_seeds": {"before": before, "after": after},
            "check_seeds": {"before": was, "after": now},
            "improved": now < was,
        }

    def _search(
        self, workers: Workers, effort: Effort, seeds: range
    ) -> Iterator[tuple[Changes, Score]]:
        """Yield the best of each generation."""
        generator = np.random.default_rng(effort.search_seed)
        options = {
            "bounds": [0, 1],
            "randn": lambda *shape: generator.standard_normal(shape),
            "seed": math.nan,  # leaves NumPy's global generator alone
            "verbose": -9,
            "verb_log": 0,
            "signals_filename": "",  # or it would take options from a file in the working folder
            **({"popsize": effort.population} if effort.population else {}),
        }
        first = [variable.first_place() for variable in self.variables]
        spare = [0.5] * (len(first) == 1)  # the library needs two dimensions
        strategy = self._cma.CMAEvolutionStrategy(first + spare, _FIRST_STEP, options)
        for _ in range(effort.generations):
            places = strategy.ask()
            candidates = [self._changes(each) for each in places]
            scores = self._scores(workers, candidates, seeds)
            ranked = sorted(scores)
            strategy.tell(places, [ranked.index(score) for score in scores])  # it needs only ranks
            yield candidates[scores.index(ranked[0])], ranked[0]

    def _changes(self, places: Sequence[float]) -> Changes:
        pairs = zip(self.variables, places, strict=False)
        return parameter_changes(self._start.values, [(k.key, k.value(p)) for k, p in pairs])

    def _scores(
        self, workers: Workers, candidates: Sequence[Changes], seeds: range, title: str = ""
    ) -> list[Score]:
        """Run each candidate on each scenario, with `seeds` added to that one's own."""
        jobs = [
            ((i, run), run.changed([(_SEED, run.content["seed"] + seed), *_settings(changes)]))
            for i, changes in enumerate(candidates)
            for run in self._runs
            for seed in seeds
        ]
        results: list[list[tuple[Run, Outcome]]] = [[] for _ in candidates]
        done = workers.run(perform, jobs)
        for (i, run), outcome in progress(
            title, len(jobs), "run", iterable=done, disable=not title
        ):
            results[i].append((run, outcome or DIED))
        scores = [Score.of(each, self.weights) for each in results]
        if not title and all(score.cost == math.inf for score in scores) and any(candidates):
            why = results[0][0][1].error or f"it has no {' or '.join(self.weights)}"
            raise InputError(f"no run of a whole generation could be scored. The first: {why}")
        return scores

    def _save(self, out: Path, changes: Changes, remark: str) -> None:
        given = {k: v for k, v in self._given.items() if k not in self._start.simulators}
        save_parameter_file(out, given | changes, comment=f"{TUNED}\n{remark}")


def summary(result: Mapping[str, Any], out: Path) -> str:
    """Return the values and the scores, before and after, and the verdict."""
    before, after = result["parameters"].values()
    rows = [[name, json.dumps(before[name]), json.dumps(after[name])] for name in after]
    for title, key in (("Tuning seeds", "tuning_seeds"), ("Unseen seeds", "check_seeds")):
        rows.append([title, *map(str, result[key].values())])
    verdict = "better" if result["improved"] else "NO BETTER"
    table = markdown_table([["", "Before", "After"], *rows])
    return f"{table}\nThe result is {verdict} on seeds that it was not tuned on. It is in {out}."


def _laid_over(scenario: Scenario, files: Sequence[Path]) -> Scenario:
    names = [*scenario.parameter_files, *map(str, files)]
    return scenario.model_copy(update={"parameter_files": names})


def _overrides(scenario: Scenario, changes: Changes) -> list[str]:
    """Warn where the scenario would hide the result, as its events outrank a parameter file."""
    at_start = [name for event in scenario.events if event.at == 0 for name in event.set]
    return [
        f"Warning: {scenario.path.name} sets {name}. Remove that before you use the result there."
        for name in changes
        if match_name(name, at_start)
    ]


def _settings(changes: Changes) -> list[tuple[Key, Any]]:
    return [(Key((name,), is_parameter=True), value) for name, value in changes.items()]
