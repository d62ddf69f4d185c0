"""`cheetah-robot doctor`, `calibrate` and `hand-back`. Heavy imports wait until there is work."""

import itertools
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import json_results
from robot.bringup.doctor.findings import has_failure
from robot.cli.options import FILE, Number, json_option, write_json

if TYPE_CHECKING:
    from robot.bringup.passive_rig import PassiveRig

_FINDINGS = json_results("doctor", ["format", "findings"])
_EMULATED = "`cheetah-sim emulate`"  # in the title of a rig that it wrote


def _rig_options(command: Any) -> Any:
    robot = click.option(
        "--robot", metavar="NAME|FILE", help="[default: the rig's, or mini-cheetah]"
    )
    rig = click.option("--rig", metavar="NAME|FILE", help="[default: yours, or the shipped one]")
    return rig(robot(command))


@click.command()
@_rig_options
@click.option("--seconds", type=Number(0.1, 600), default=2, help="Time things for this long.")
@json_option(_FINDINGS)
def doctor(rig: str | None, robot: str | None, seconds: float, file: Path | None) -> None:
    """Check this computer and the rig, without enabling a motor.

    The robot must be still and level, with its legs alike on both sides.
    """
    passive = _passive_rig(rig, robot)
    findings = []
    from robot.bringup.doctor.computer import check_computer
    from robot.bringup.doctor.run import check_rig
    from robot.bringup.doctor.workload import check_workload

    print(f"Checking this computer and {passive.rig.path}. The motors stay off.", flush=True)
    computer = list(check_computer(passive.rig, passive.period, seconds))
    with passive:
        for finding in itertools.chain(
            computer, check_rig(passive), check_workload(passive, seconds)
        ):
            print(finding, flush=True)
            findings.append(finding)
    verdicts = [finding.verdict for finding in findings]
    print(f"\nFailures: {verdicts.count('failure')}. Warnings: {verdicts.count('warning')}.")
    write_json(
        file, _FINDINGS, {"format": 1, "findings": [finding._asdict() for finding in findings]}
    )
    sys.exit(int(has_failure(findings)))


@click.command()
@_rig_options
@click.option("--only", type=click.Choice(["joints", "imu"], case_sensitive=False))
@click.option(
    "--keep", type=Number(0, 45), default=2, help="Keep an offset within so many degrees."
)
@click.option("--out", type=FILE, help="Write here.  [default: over your rig, which is kept]")
def calibrate(
    rig: str | None, robot: str | None, only: str | None, keep: float, out: Path | None
) -> None:
    """Find the joints' order, signs and offsets, and the IMU's mounting.

    You move the limp robot by hand, on a stand. No motor is enabled.
    """
    passive = _passive_rig(rig, robot)
    from robot.bringup.calibration import run as steps
    from robot.bringup.calibration.prompts import AtTerminal

    path = steps.destination(passive.rig, passive.robot, out)
    person = AtTerminal(is_emulated=_EMULATED in steps.title_of(passive.rig))
    print(
        f"Calibrating {passive.rig.path}. The motors stay off. Ctrl-C leaves it as it is.",
        flush=True,
    )
    with passive:
        parts = [only] if only else steps.PARTS
        calibrated, findings = steps.calibrate(passive, person, parts, math.radians(keep))
    print("", *findings, "", sep="\n")
    if calibrated is None:
        raise click.ClickException("mend that, and calibrate again. Nothing was written")
    if path == passive.rig.path.resolve() and all(finding.verdict == "ok" for finding in findings):
        print(f"{path} is right as it is.")
        return
    backup = steps.write_rig(calibrated, passive.robot, path)
    print(f"Wrote {path}." + (f" The old one is kept as {backup.name}." if backup else ""))


@click.command("hand-back")
@click.option("--rig", metavar="NAME|FILE", help="[default: yours for the go2, or the shipped one]")
def hand_back(rig: str | None) -> None:
    """Give a Go2 back to its built-in controller, which may stand it up.

    End your own controller first. Take the robot off its stand, and stay clear of it.
    """
    passive = _passive_rig(rig, None if rig else "go2")
    from robot.bringup import hand_back as steps

    print("Asking the robot to start its built-in controller. It may stand up.", flush=True)
    print(f"The built-in controller {steps.hand_back(passive)!r} has the motors.")


def _passive_rig(rig_name: str | None, robot_name: str | None) -> "PassiveRig":
    if sys.platform != "linux":
        raise InputError("a robot's computer must run Linux")
    from cheetah.model.robot import load_robot
    from robot.bringup.passive_rig import PassiveRig
    from robot.rig.format import load_rig
    from robot.rig.lookup import rig_for

    if rig_name and not robot_name:
        rig = load_rig(rig_name)
        with located(f"{rig.path}: robot"):
            robot = load_robot(rig.robot, rig.folder)
        return PassiveRig(rig, robot)
    robot = load_robot(robot_name or "mini-cheetah")
    return PassiveRig(rig_for(robot, rig_name), robot)
