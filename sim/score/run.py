"""Running the scorecard."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from cheetah.files.errors import InputError, choose
from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.experiments.report import progress
from sim.experiments.workers import started_workers
from sim.scenario.condition import Condition
from sim.scenario.file_bundle import FileBundle, named_file
from sim.scenario.format import make_scenario
from sim.score.card import TESTS, find_limit
from sim.score.size import Size
from sim.score.trials import Content, robot_of, walking_parameters

Scores: TypeAlias = dict[str, dict[str, float | None]]  # by test, then by column
_USUAL_ROBOT = "mini-cheetah"  # the one that the original's figures are of
_OPTIONS = Path("the options")  # in place of a scenario's file, in messages


@dataclass(frozen=True)
class Card:
    """The limits that were found."""

    scores: Scores
    size: Size
    usual_robot: bool


def run_card(
    tests: Sequence[str],
    engines: Sequence[str],
    conditions: Sequence[Condition],
    shared: Content,
    processes: int | None = None,
    scheduler: str | None = None,
) -> Card:
    """Find the named limits, or all that apply, in each physics and condition, each as one job.

    `shared` has a scenario's other keys. A column is named by its physics, and by its condition
    if there are several.
    """
    named = list(dict.fromkeys(choose("test", name, TESTS) for name in tests))
    columns = {
        f"{physics}, {condition}" if len(set(conditions)) > 1 else physics: {
            "physics": physics,
            "condition": condition.model_dump(exclude_none=True),
        }
        for condition in conditions
        for physics in engines
    }
    # Compile, and meet any bad input, once and not in every worker.
    for physics in engines:
        has_gaits = _rehearse(shared | {"physics": physics})
    robot = robot_of(shared)
    usual = robot.name == _USUAL_ROBOT
    possible = [name for name, test in TESTS.items() if has_gaits or test.gait == "trot"]
    if impossible := [name for name in named if name not in possible]:
        raise InputError(f"the test {impossible[0]} needs a controller with the parameter `gait`")
    names = named or [name for name in possible if name != "cheetah_3" or (usual and has_gaits)]
    bundle = FileBundle()
    folder = Path.cwd()
    packed, _ = bundle.pack(shared, folder)
    jobs = {
        (name, column): (name, packed, own, folder)
        for name in reversed(names)  # the slow ones first
        for column, own in columns.items()
    }
    scores: Scores = {name: dict.fromkeys(columns) for name in names}
    with started_workers(bundle, processes, scheduler) as workers:
        finished = workers.run(_find_limit, jobs.items())
        for (name, column), found in progress("Scoring", len(jobs), "limit", iterable=finished):
            if found is None:
                raise ChildProcessError(f"the workers that ran the test {name} died")
            scores[name][column] = found["limit"]
    return Card(scores, Size.of(robot), usual)


def _rehearse(content: Content) -> bool:
    """Start a run, and return whether its controller has gaits to choose from."""
    simulation = Simulation(make_scenario(content, _OPTIONS))
    with started_controller(simulation) as link:
        simulation.attach(link)
        return "gait" in walking_parameters(simulation.controller, "trot")


def _find_limit(
    bundle: FileBundle, job: tuple[str, Content, Content, Path]
) -> dict[str, float | None]:
    name, packed, own, folder = job
    with bundle.opened(folder) as here:
        return {"limit": find_limit(name, _in_full(packed, here) | own)}


def _in_full(value: Any, folder: Path) -> Any:
    """Return a value in which each file of `folder` has its full path."""
    if isinstance(value, dict):
        return {key: _in_full(entry, folder) for key, entry in value.items()}
    if isinstance(value, list):
        return [_in_full(entry, folder) for entry in value]
    found = named_file(value, folder) if isinstance(value, str) else None
    return f"{found[0]}{found[1]}" if found else value
