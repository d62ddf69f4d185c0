"""cheetah-sim replay. The heavy imports wait until there is work."""

import dataclasses
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from cheetah.files.errors import InputError
from cheetah.files.kinds import SCREENSHOT, VIDEO, json_results
from cheetah.files.outputs import check_output, check_suffix
from cheetah.files.shipped import missing_file
from robot.cli.options import (
    FILE,
    Number,
    robot_option,
    run_option,
    size_option,
    span_options,
    write_json,
)
from sim.server.window_process import PICTURES, ReplayOptions, WindowOptions, has_display

_VIDEOS = (".mp4", ".mkv", ".mov", ".webm", ".gif", ".png")
_WITHOUT_FFMPEG = (".gif", ".png")
_OF_RERUN = ("controller", "edits", "tolerance", "file")
_OUTCOME = json_results("replay", ["same", "ticks"], ["same", "signal"])


@click.command()
@click.argument("log", type=FILE)
@run_option
@robot_option
@span_options
@click.option("--speed", type=Number(0.01, 100), help="0.25 is slow motion.")
@click.option("--video", type=FILE, help="Render it to .mp4, .webm or .gif; or --from to .png.")
@click.option(
    "--camera",
    metavar="NAME|AZIMUTH,ELEVATION[,DISTANCE]",
    help="usual, quarter, side, front, back or top; or degrees, and metres.",
)
@click.option(
    "--layers",
    metavar="NAME,...",
    help="Only these of robot, shapes, floor, estimate, forces, support, plan and clock.",
)
@click.option("--screenshot", type=FILE, help="Save the window as it is at --from, and exit.")
@size_option((320, 200), (3840, 2160), "Of the window or the video.")
@click.option("--rerun", is_flag=True, help="Feed it to the controller, and compare the commands.")
@click.option("--controller", metavar="NAME|FILE.py:CLASS", help="For --rerun, if not installed.")
@click.option("--set", "edits", metavar="NAME=VALUE", multiple=True, help="For --rerun.")
@click.option("--tolerance", type=Number(0), help="For --rerun.  [default: 0]")
@click.option("--json", "file", type=FILE, help="Write the outcome of --rerun here too.")
@click.pass_context
def replay(
    context: click.Context, /, log: Path, run: int | None, rerun: bool, **options: Any
) -> None:
    """Show a log in the window, render it, or run it through the controller again.

    With --rerun, the exit status is 0 if the commands are the same, and 1 if not.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    for option in context.command.params:
        if option.name in given and (option.name in _OF_RERUN) != rerun:
            raise InputError(f"{option.opts[0]} {'does not go with' if rerun else 'needs'} --rerun")
    if rerun:
        _rerun(log, run, **given)
    else:
        _show(log, run, **given)


def _rerun(
    log: Path,
    run: int | None,
    controller: str | None = None,
    edits: tuple[str, ...] = (),
    tolerance: float = 0.0,
    file: Path | None = None,
) -> None:
    check_output(file, _OUTCOME, [log])
    from robot.log.analysis.rerun import rerun_log
    from robot.log.read.reader import Log
    from robot.parameters.text import read_pairs

    outcome = rerun_log(Log(log), run, controller, dict(read_pairs(edits)), tolerance)
    write_json(file, _OUTCOME, outcome)
    sys.exit(0 if outcome["same"] else 1)


def _show(
    log: Path,
    run: int | None,
    video: Path | None = None,
    screenshot: Path | None = None,
    size: tuple[int, int] | None = None,
    **view: Any,
) -> None:
    """Become the window's program, once all is checked that can be without Qt."""
    if video and screenshot:
        raise InputError("give --video or --screenshot, not both")
    rendered = SCREENSHOT if video and video.suffix.lower() == ".png" else VIDEO
    for path, kind, suffixes in ((video, rendered, _VIDEOS), (screenshot, SCREENSHOT, PICTURES)):
        check_suffix(path, suffixes)
        check_output(path, kind, [log])
    if not log.is_file():
        raise InputError(missing_file("log", log))
    if video and video.suffix.lower() not in _WITHOUT_FFMPEG and not shutil.which("ffmpeg"):
        raise InputError(
            f"{video}: that format needs ffmpeg on PATH. On Debian or Ubuntu: sudo apt install "
            "ffmpeg. A .gif needs nothing more"
        )
    replay = ReplayOptions(str(log), run, video=str(video) if video else None, **view)
    picture = str(screenshot) if screenshot else None
    command = WindowOptions(size, picture, replay=dataclasses.asdict(replay)).command()
    if not has_display():
        if not ((video or screenshot) and shutil.which("xvfb-run")):
            raise OSError(
                "there is no display: DISPLAY is not set. Run this on a desktop, or through "
                "`ssh -X`.\n--video and --screenshot need none if Xvfb is installed: "
                "sudo apt install xvfb xauth"
            )
        command = ["xvfb-run", "--auto-servernum", *command]
    os.execvp(command[0], command)
