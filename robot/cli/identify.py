"""`cheetah-robot identify`. The heavy imports wait until there is work."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import LOG, head, json_results
from cheetah.files.outputs import Kind, check_outputs, check_suffix, write_text
from robot.cli.options import FILE, Number, json_option, lcm_option, run_option, write_json

if TYPE_CHECKING:
    from cheetah.model.robot import Robot

_TITLE = "Identified from"
_IDENTIFIED = Kind(
    "a robot file that `identify` wrote",
    lambda path: head(path).startswith(f"# {_TITLE}".encode()),
    kept=True,
)
_RESULTS = json_results("identify", ["format", "delay", "joints"])
_PREPARE = """Hang the robot in a stand that holds its trunk level and still. Its legs must be free:
they will swing up to 0.5 rad about a wide stance, for half a minute. Keep clear of them.
Enable the motors as for any controller. The stop key and Ctrl-C end the motion."""


@click.command()
@click.argument("source", metavar="[FILE]", type=FILE, required=False)
@click.option("--robot", metavar="NAME|FILE", help="To start from.  [default: the log's or rig's]")
@click.option("--out", "-o", type=FILE, required=True, help="The robot file to write.")
@click.option("--kp", type=Number(0, 1e5), help="Of a recording that has only targets, N·m/rad.")
@click.option("--kd", type=Number(0, 1e4), help="The same, N·m·s/rad.")
@run_option
@click.option("--rig", metavar="NAME|FILE", help="With no FILE: what is wired where.")
@lcm_option("With no FILE: where a panel attaches.")
@json_option(_RESULTS)
def identify(
    source: Path | None,
    robot: str | None,
    out: Path,
    kp: float | None,
    kd: float | None,
    run: int | None,
    rig: str | None,
    lcm: str | None,
    file: Path | None,
) -> None:
    """Fit rotor inertia, friction and delay, and write a robot file.

    FILE is a log or a CSV recording of legs that swing in the air. Without it, the robot on its
    stand makes such a motion, which is logged beside the robot file.
    """
    check_suffix(out, (".yaml", ".yml"))
    others = {"rig": rig, "lcm": lcm} if source else {"kp": kp, "kd": kd, "run": run}
    if wrong := [name for name, value in others.items() if value is not None]:
        raise InputError(f"--{wrong[0]} {'does not go with' if source else 'needs'} a FILE")
    from cheetah.model.robot import load_robot
    from cheetah.model.writer import description_text
    from robot.bringup.identify import fit, report
    from robot.bringup.identify.samples import read_samples

    given = load_robot(robot) if robot else None
    outputs = [(out, _IDENTIFIED), (file, _RESULTS)]
    inputs = [path for path in (source, given and given.path) if path]
    if source is None:
        source = out.with_suffix(".lcmlog")
        check_outputs([*outputs, (source, LOG)], inputs)
        _move(given, rig, source, lcm)
    check_outputs(outputs, inputs)
    samples, logged = read_samples(source, kp, kd, run)
    if (start := given or logged) is None:
        raise InputError(f"{source} does not say which robot it is of. Give --robot")
    with located(source):
        found = fit.identify(samples, start)
    print(*report.report_lines(found), sep="\n")
    write_json(file, _RESULTS, report.results(found))
    if all(found.remarks):
        raise click.ClickException("no joint could be fitted, so no robot file was written")
    title = f"{_TITLE} {source.name}. SI units; an inertia is xx, yy, zz, xy, xz, yz."
    comments = [title, report.delay_text(found)]
    write_text(out, _IDENTIFIED, description_text(found.robot.description, comments, out.parent))
    print(f"Wrote {out}.")


def _move(robot: "Robot | None", rig_name: str | None, log: Path, lcm: str | None) -> None:
    from cheetah.model.robot import load_robot
    from robot.bringup.identify.on_stand import record_motion
    from robot.rig.format import load_rig
    from robot.rig.lookup import rig_for

    if sys.platform != "linux":
        raise InputError("a robot's computer must run Linux")
    if robot is None:
        if rig_name is None:
            raise InputError("give a FILE to fit, or --robot or --rig for the robot to move")
        named = load_rig(rig_name)
        robot = load_robot(named.robot, named.folder)
    rig = rig_for(robot, rig_name)
    print(_PREPARE, flush=True)
    record_motion(robot, rig, log, lcm)
