"""The cheetah-sim command. The heavy imports wait until there is work, so that help is instant."""

import sys
from pathlib import Path

import click

from cheetah.files.errors import InputError
from cheetah.files.kinds import SCREENSHOT, json_content, json_results
from cheetah.files.outputs import Kind
from robot.cli.console import exit_statuses
from robot.cli.options import (
    FILE,
    Number,
    json_option,
    lcm_option,
    log_option,
    original_option,
    plot_option,
    size_option,
    write_json,
)
from sim.cli.emulate import emulate
from sim.cli.experiments import sweep, tune, worker_options
from sim.cli.replay import replay
from sim.cli.train import train

_trace_option = click.option("--trace", type=FILE, help="Write a CSV row for every tick.")
_CONDITION = "healthy, worn, ideal, or a mapping such as '{like: worn, latency: 0.02}'."
_condition_option = click.option("--condition", metavar="NAME", help=f"Of the robot: {_CONDITION}")
_lcm_option = lcm_option("Publish every tick on LCM.")
_size_option = size_option((1024, 576), (7680, 4320), "Of the window, such as 1280x720.")
_TIMES = json_results(
    "bench", ["repeats", "stages"], ["resident_mb"], ["rig", "period_us"], ["steps_per_core"]
)


def _is_scores(path: Path) -> bool:
    from sim.score.card import TESTS

    content = json_content(path)
    return isinstance(content, dict) and bool(content) and content.keys() <= TESTS.keys()


_SCORES = Kind("the JSON of `score`", _is_scores)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--robot", metavar="NAME|FILE", help="The robot.  [default: mini-cheetah]")
@click.option(
    "--terrain", metavar="NAME|FILE", help="The ground, such as stairs.  [default: a plane]"
)
@_condition_option
@click.option("--headless", is_flag=True, help="Run without a window.")
@click.option("--demo", is_flag=True, help="Start a controller too, and show it off.")
@click.option("--scenario", metavar="NAME|FILE", help="Play this once a controller attaches.")
@click.option("--screenshot", type=FILE, help="Save a picture of the window, and exit.")
@click.option("--at", type=float, metavar="SECONDS", help="When in the scenario to take it.")
@_size_option
@_trace_option
@log_option
@_lcm_option
@click.pass_context
def main(
    context: click.Context,
    robot: str | None,
    terrain: str | None,
    condition: str | None,
    headless: bool,
    demo: bool,
    scenario: str | None,
    screenshot: Path | None,
    at: float | None,
    size: tuple[int, int] | None,
    trace: Path | None,
    log: Path | None,
    lcm: str | None,
) -> None:
    """The simulator. Alone, it opens its window and waits for a controller: mit-ctrl m s."""
    context.with_resource(exit_statuses(interrupted=1 if context.invoked_subcommand else 0))
    if context.invoked_subcommand:
        given = (robot, terrain, condition, scenario, trace, log, screenshot, at, size, lcm)
        if demo or any(option is not None for option in given):
            raise InputError(f"the options of `{context.invoked_subcommand}` go after that word")
        return
    from sim.engine.run import logging_to
    from sim.engine.simulation import Simulation
    from sim.recording.outputs import check_recordings
    from sim.scenario.format import Scenario, load_scenario, with_world
    from sim.server.loop import serve
    from sim.server.window_process import window_options

    chosen = load_scenario(scenario or "demo") if scenario or demo else Scenario()
    chosen = with_world(chosen, robot, terrain, condition)
    check_recordings(trace, log, chosen, (screenshot, SCREENSHOT))
    simulation = Simulation(chosen, lcm=lcm)
    playing = bool(scenario or demo)
    window = window_options(headless, size, screenshot, at, chosen if playing else None)
    endless = not (scenario or (demo and (headless or screenshot)))
    own_controller = demo or bool(scenario and screenshot)
    with logging_to(simulation, log):
        simulation = serve(simulation, endless, own_controller, trace, window)
    sys.exit(int(simulation.controller_failed))


@main.command()
@click.argument("scenario", metavar="NAME|FILE")
@click.option("--robot", metavar="NAME|FILE", help="In place of the scenario's.")
@click.option("--terrain", metavar="NAME|FILE", help="In place of the scenario's.")
@_condition_option
@_trace_option
@log_option
@_lcm_option
def run(
    scenario: str,
    robot: str | None,
    terrain: str | None,
    condition: str | None,
    trace: Path | None,
    log: Path | None,
    lcm: str | None,
) -> None:
    """Run a scenario, such as `demo`, headless and as fast as possible."""
    from sim.recording.outputs import check_recordings
    from sim.scenario.format import load_scenario, with_world

    chosen = with_world(load_scenario(scenario), robot, terrain, condition)
    check_recordings(trace, log, chosen)  # bad input is answered before the rest has loaded

    from sim.engine.run import run_scenario

    sys.exit(int(run_scenario(chosen, trace, lcm, log).controller_failed))


@main.command()
@lcm_option("Where the robot is.  [default: udpm://239.255.76.67:7667?ttl=1]")
@original_option
@click.option("--robot", metavar="NAME|FILE", help="With --original: the robot to draw.")
@click.option("--parameters", multiple=True, metavar="FILE", help="With --original: its files.")
@click.option("--screenshot", type=FILE, help="Save a picture of the window, and exit.")
@_size_option
def attach(
    lcm: str | None,
    original: str | None,
    robot: str | None,
    parameters: tuple[str, ...],
    screenshot: Path | None,
    size: tuple[int, int] | None,
) -> None:
    """Robot mode: watch, tune and drive a real robot from the window."""
    from robot.panel.connect import Attachment
    from sim.cli.attach import become_window

    become_window(Attachment(lcm, original, robot, parameters), size, screenshot)


@main.command()
@click.option("--repeats", type=click.IntRange(1, 1000), default=50, show_default=True)
@click.option("--start-up/--no-start-up", default=True, help="Time a first run, and later ones.")
@click.option("--memory", is_flag=True, help="Measure memory over 10 simulated minutes instead.")
@click.option("--real-time", "rig", metavar="RIG", help="Time the bridge on emulated hardware.")
@click.option("--onboard", metavar="RIG", help="Measure the CPU time of a robot's processes.")
@click.option("--seconds", type=click.IntRange(1, 3000), help="Of either.  [default: 60; 10]")
@click.option(
    "--timeout",
    type=Number(0.001, 1),
    default=0.1,
    show_default=True,
    help="With --onboard: the least of the rig's time-outs, in seconds.",
)
@lcm_option("With --onboard: publish there, and not in memory only.")
@click.option("--learning", is_flag=True, help="Time the vector environment beside MuJoCo instead.")
@click.option("--mjcf", type=FILE, help="For that, MuJoCo's model of a Go2.  [default: ours]")
@json_option(_TIMES)
def bench(
    repeats: int,
    learning: bool,
    mjcf: Path | None,
    start_up: bool,
    memory: bool,
    rig: str | None,
    onboard: str | None,
    seconds: int | None,
    timeout: float,
    lcm: str | None,
    file: Path | None,
) -> None:
    """Time each stage of a trot, beside Pinocchio, MuJoCo and the C++ original."""
    from sim.bench.memory import format_memory, measure_memory
    from sim.bench.timing import format_times, measure_times

    if sum(map(bool, (memory, rig, onboard, learning or mjcf))) > 1:
        raise InputError("give only one of --memory, --learning, --real-time and --onboard")
    if onboard:
        from robot.telemetry.feed import lcm_url
        from sim.bench.onboard import format_onboard, measure_onboard

        url = "memq://" if lcm is None else lcm_url(lcm)
        print(format_onboard(result := measure_onboard(onboard, seconds or 10, timeout, url)))
    elif rig:
        from sim.bench.real_time import format_real_time, measure_real_time

        print(format_real_time(result := measure_real_time(rig, seconds or 60)))
    elif learning or mjcf:
        from sim.bench.learning import format_learning, measure_learning

        print(format_learning(result := measure_learning(repeats, mjcf)))
    elif memory:
        print(format_memory(result := measure_memory()))
    else:
        print(format_times(result := measure_times(repeats, start_up)))
    write_json(file, _TIMES, result)


@main.command()
@click.argument("tests", metavar="[TEST]...", nargs=-1)
@click.option(
    "--physics",
    "engines",
    type=click.Choice(["native", "mujoco"], case_sensitive=False),
    multiple=True,
    default=["native"],
    show_default=True,
    help="Give it twice for both.",
)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    default=["healthy"],
    metavar="NAME",
    help=f"{_CONDITION} Each gets its own columns.  [default: healthy]",
)
@click.option("--robot", metavar="NAME|FILE", help="The robot.  [default: mini-cheetah]")
@click.option("--true-robot", metavar="NAME|FILE", help="What the physics simulates instead.")
@click.option("--controller", metavar="NAME|FILE.py:CLASS", help="[default: mit]")
@click.option("--parameters", multiple=True, metavar="FILE", help="Lay a file over the defaults.")
@worker_options
@plot_option(default="scorecard.png", show_default=True)
@json_option(_SCORES)
def score(
    tests: tuple[str, ...],
    engines: tuple[str, ...],
    conditions: tuple[str, ...],
    parameters: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    plot: Path,
    file: Path | None,
    **keys: str | None,
) -> None:
    """Find the robot's limits, and show them beside the C++ original's. It takes minutes."""
    from sim.scenario.condition import parse_condition
    from sim.score.report import draw, table
    from sim.score.run import run_card

    chosen = [parse_condition(text) for text in conditions]
    shared = {key: name for key, name in keys.items() if name} | {"parameter_files": [*parameters]}
    card = run_card(tests, list(dict.fromkeys(engines)), chosen, shared, jobs, scheduler)
    print(table(card))
    write_json(file, _SCORES, card.scores)
    draw(card, plot)
    print(f"Drawn in {plot}.")


for _command in (emulate, replay, sweep, train, tune):
    main.add_command(_command)
