"""The cheetah-robot command. The heavy imports wait until there is work, so help is instant."""

from pathlib import Path
from typing import Any

import click

from robot.cli.console import exit_statuses
from robot.cli.identify import identify
from robot.cli.log import log
from robot.cli.motor import motor
from robot.cli.options import FILE, lcm_option, original_option
from robot.cli.rig import calibrate, doctor, hand_back

_robot_option = click.option(
    "--robot", metavar="NAME|FILE", default="mini-cheetah", show_default=True, help="The robot."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.pass_context
def main(context: click.Context) -> None:
    """Tools for a robot, its logs and its files."""
    context.with_resource(exit_statuses())


@main.command(context_settings={"ignore_unknown_options": True})  # such as -0.5
@click.argument(
    "action", type=click.Choice(["list", "get", "set", "load", "save"], case_sensitive=False)
)
@click.argument("words", nargs=-1)
@lcm_option("Ask a robot, not the simulator.")
@original_option
def param(action: str, words: tuple[str, ...], lcm: str | None, original: str | None) -> None:
    """List, get, set, load and save the parameters of a simulator or a robot.

    \b
    list [WORD]...      all, or those whose name or help has these words
    get NAME...         each value on a line
    set NAME=VALUE...   all or none. A list is 1,2,3
    load FILE...        set the values in parameter files
    save [FILE]         where the controller's `f` loads them, or in a file here
    """
    from robot.cli.param import run_param

    run_param(action, list(words), lcm, original)


@main.command()
@click.argument("robot")
def pair(robot: str) -> None:
    """Let this computer command a robot, by copying the robot's key.

    ROBOT is user@host, reached with ssh, or user@host:FOLDER for a deployment in another folder.
    It may also be a deployment's folder or a key's file on this computer.
    """
    from robot.panel.lcm import pairing

    print(f"Paired. The robot's key is in {' and '.join(map(str, pairing.pair(robot)))}.")


@main.command()
@click.argument("motion", type=click.Choice(["backflip", "jump"], case_sensitive=False))
@_robot_option
@click.option("--distance", type=float, help="Of a jump, in metres.  [default: 1]")
@click.option("--out", type=FILE, required=True, help="The YAML file to write.")
def plan(motion: Any, robot: str, distance: float | None, out: Path) -> None:
    """Optimise a backflip or a jump within a robot's limits."""
    from robot.cli.plan import make_plan

    make_plan(motion, robot, distance, out)


@main.command()
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(["gait", "joints"], case_sensitive=False),
    default="gait",
    show_default=True,
    help="A way of walking, or a controller that commands the joints itself.",
)
@_robot_option
def new(name: str, kind: str, robot: str) -> None:
    """Write a working controller, with a scenario and a test, into the folder NAME."""
    from robot.cli.new import make_controller

    make_controller(name, kind, robot)


@main.command("import")
@click.argument("file")
@click.option("--out", "-o", type=FILE, help="The file to write.  [default: FILE's name, .yaml]")
@click.option("--arg", "arguments", metavar="NAME=VALUE", multiple=True, help="Of a xacro file.")
@click.option("--lock", metavar="JOINT=ANGLE", multiple=True, help="Where an arm's joint is held.")
@click.option("--meshes", metavar="FILE", help="Draw it as this file of the same robot is drawn.")
def import_(file: str, **options: Any) -> None:
    """Turn a URDF, xacro or MJCF file into a robot file to edit, and say what was inferred.

    A xacro file is a program, and this runs it. With --meshes, FILE may be a shipped robot.
    """
    from robot.cli.import_robot import import_robot

    import_robot(file, **options)


@main.command()
@click.argument("robot")
@click.option("--out", "-o", type=FILE, required=True, help="NAME.urdf, or NAME.xml for MJCF.")
def export(robot: str, out: Path) -> None:
    """Write a robot, shipped or from any file, as a URDF or as MJCF."""
    from robot.cli.export_robot import export_robot

    export_robot(robot, out)


for _command in (doctor, calibrate, hand_back, identify, motor, log):
    main.add_command(_command)
