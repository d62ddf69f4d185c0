"""The command line of every controller: PROGRAM m|3|ROBOT s|r [f]."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cheetah.files.errors import InputError, located
from robot.console import exit_statuses

if TYPE_CHECKING:
    from robot.controller import RobotController
    from robot.runner import RobotRunner


def main(controller: "type[RobotController] | str", arguments: Sequence[str] | None = None) -> None:
    """Run a controller, given as its class or its entry point's name, as a program."""

    @click.command(context_settings={"help_option_names": ["-h", "--help"]})
    @click.argument("robot")
    @click.argument("target", type=click.Choice(["s", "r"], case_sensitive=False))
    @click.argument("saved", type=click.Choice(["f"], case_sensitive=False), required=False)
    @click.option("--parent", type=int, hidden=True)  # see SimulationBridge
    def command(robot: str, target: str, saved: str | None, parent: int | None) -> None:
        """Run this controller.

        \b
        ROBOT  m for the Mini Cheetah, 3 for Cheetah 3, or a robot file
        s      attach to the simulator, which may start before or after
        r      drive a real robot
        f      load the parameter files that you saved
        """
        with exit_statuses():
            if target == "r":
                raise InputError("this version has no hardware drivers. Use s for the simulator")
            _run(controller, robot, bool(saved), parent)

    command(arguments)


def _run(
    controller: "type[RobotController] | str", robot: str, saved: bool, parent: int | None
) -> None:
    from robot.loading import load_controller
    from robot.runner import RobotRunner
    from robot.simulation_bridge import SimulationBridge

    runner = RobotRunner(
        load_controller(controller) if isinstance(controller, str) else controller, robot
    )
    if saved:
        _load_saved(runner)
    bridge = SimulationBridge(runner, parent)
    bridge.run()
    sys.exit(int(bridge.controller_failed))


def _load_saved(runner: "RobotRunner") -> None:
    from robot.parameter_files import NEVER_SAVED, read_parameter_file, saved_files

    sets = runner.parameters.describe().values()
    schemas = {k: v for each in sets for k, v in each["schema"]["properties"].items()}
    for path in saved_files(runner.robot.name, type(runner.controller).__name__):
        if not path.exists():
            print(f"Nothing is saved in {path}; using the defaults.", file=sys.stderr)
            continue
        values, warning = read_parameter_file(path, schemas)
        values = {name: values[name] for name in values if name not in NEVER_SAVED}
        if warning:
            print(f"Warning: {warning}", file=sys.stderr)
        with located(path):
            runner.set_parameters(values)
