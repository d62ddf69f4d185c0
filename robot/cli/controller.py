"""The command line of every controller: PROGRAM m|3|ROBOT s|r [f]."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import LOG
from cheetah.files.outputs import check_output
from robot.cli.console import exit_statuses
from robot.cli.options import lcm_option, log_option, output_option
from robot.hardware.results import RUN_RESULTS

if TYPE_CHECKING:
    from robot.core.controller import RobotController
    from robot.core.runner import RobotRunner
    from robot.hardware.bridge import HardwareBridge
    from robot.link.bridge import SimulationBridge


def main(controller: "type[RobotController] | str", arguments: Sequence[str] | None = None) -> None:
    """Run a controller as a program, with the command line of `mit-ctrl`.

    Args:
        controller: Its class, or the name of its entry point.
        arguments: The command line, such as ["m", "s"]. By default, the program's own.
    """

    @click.command(context_settings={"help_option_names": ["-h", "--help"]})
    @click.argument("robot")
    @click.argument("target", type=click.Choice(["s", "r"], case_sensitive=False))
    @click.argument("saved", type=click.Choice(["f"], case_sensitive=False), required=False)
    @click.option("--set", "edits", metavar="NAME=VALUE", multiple=True, help="Set a parameter.")
    @log_option
    @click.option("--rig", metavar="NAME|FILE", help="On a robot: what is wired where.")
    @click.option("--dry-run", is_flag=True, help="On a robot: read all, and enable nothing.")
    @click.option("--torque-limit", type=float, metavar="N·m", help="On a robot: cap every joint.")
    @output_option(
        "--json", "results", RUN_RESULTS, help="On a robot: write stops and timing here."
    )
    @lcm_option("On a robot: where telemetry goes, and a panel attaches.")
    @click.option(
        "--allow-unsigned",
        type=click.Choice(["panel", "channels", "all"], case_sensitive=False),
        is_flag=False,
        flag_value="all",
        help="On a robot: obey what anyone on its network can send. That is Cheetah-Software's "
        "panel, the channels that the controller subscribes to, such as maps, or by itself both.",
    )
    @click.option("--parent", type=int, hidden=True)  # see SimulationBridge
    def command(
        robot: str,
        target: str,
        saved: str | None,
        edits: tuple[str, ...],
        log: Path | None,
        parent: int | None,
        **on_robot: Any,
    ) -> None:
        """Run this controller.

        \b
        ROBOT  m for the Mini Cheetah, 3 for Cheetah 3, go1, a URDF or a robot file
        s      attach to the simulator, which may start before or after
        r      drive a real robot
        f      load the parameter files that you saved
        """
        with exit_statuses():
            given = [name for name, value in on_robot.items() if value not in (None, False)]
            if given and target == "s":
                flag = "json" if given[0] == "results" else given[0].replace("_", "-")
                raise InputError(f"--{flag} is for a robot (r), not for s")
            check_output(log, LOG)
            runner = _runner(controller, robot, bool(saved), edits)
            bridge = (
                _to_robot(runner, log=log, **on_robot)
                if target == "r"
                else _to_sim(runner, parent, log)
            )
            bridge.run()
            sys.exit(int(bridge.controller_failed))

    command(arguments)


def _runner(
    controller: "type[RobotController] | str", robot: str, saved: bool, edits: Sequence[str]
) -> "RobotRunner":
    from robot.core.loading import load_controller
    from robot.core.runner import RobotRunner
    from robot.parameters.text import read_pairs, typed_edits

    runner = RobotRunner(
        load_controller(controller) if isinstance(controller, str) else controller, robot
    )
    if saved:
        _load_saved(runner)
    if edits:
        with located("--set"):
            runner.set_parameters(typed_edits(read_pairs(edits), runner.parameters))
    return runner


def _to_sim(runner: "RobotRunner", parent: int | None, log: Path | None) -> "SimulationBridge":
    from robot.link.bridge import SimulationBridge

    return SimulationBridge(runner, parent, log)


def _to_robot(runner: "RobotRunner", rig: str | None, **options: Any) -> "HardwareBridge":
    if sys.platform != "linux":
        raise InputError("a robot's computer must run Linux")
    from robot.hardware.bridge import HardwareBridge
    from robot.rig.lookup import rig_for

    return HardwareBridge(runner, rig_for(runner.robot, rig), **options)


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
