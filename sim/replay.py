"""cheetah-sim replay. The heavy imports wait until there is work."""

import dataclasses
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import click

from cheetah.files.errors import InputError
from cheetah.files.outputs import check_writable
from robot.log.options import FILE, finite, robot_option, run_option, span_options
from sim.window_process import WindowOptions, has_display

_VIDEOS, _PICTURES = (".mp4", ".mkv", ".mov", ".webm", ".gif"), (".png", ".jpg", ".jpeg", ".bmp")
_OF_RERUN = ("controller", "edits", "tolerance", "file")


@dataclasses.dataclass(frozen=True)
class Showing:
    """What the window's program is to show of a log, and where."""

    log: str
    run: int | None = None
    robot: str | None = None
    start: float | None = None  # [s]
    end: float | None = None
    speed: float = 1.0
    video: str | None = None  # a file to render to, in place of the window


def _size(_: click.Context, option: click.Parameter, given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    found = re.fullmatch(r"\s*(\d{3,4})\s*[x×*, ]\s*(\d{3,4})\s*", given, re.IGNORECASE)
    if not (found and 320 <= int(found[1]) <= 3840 and 200 <= int(found[2]) <= 2160):
        raise click.BadParameter(f"got {given!r}; expected from 320x200 to 3840x2160")
    return int(found[1]), int(found[2])


@click.command()
@click.argument("log", type=FILE)
@run_option
@robot_option
@span_options
@click.option("--speed", type=click.FloatRange(0.01, 100), callback=finite, help="0.25 is slow motion.")
@click.option("--video", type=FILE, help="Render it to an .mp4, .webm or .gif file.")
@click.option("--screenshot", type=FILE, help="Save the window as it is at --from, and exit.")
@click.option("--size", metavar="WxH", callback=_size, help="Of the window or the video.")
@click.option("--rerun", is_flag=True, help="Feed it to the controller, and compare the commands.")
@click.option("--controller", metavar="NAME|FILE.py:CLASS", help="For --rerun, if not installed.")
@click.option("--set", "edits", metavar="NAME=VALUE", multiple=True, help="For --rerun.")
@click.option("--tolerance", type=click.FloatRange(0), callback=finite, help="For --rerun.  [default: 0]")
@click.option("--json", "file", type=FILE, help="Write the outcome of --rerun here too.")
@click.pass_context
def replay(context: click.Context, log: Path, run: int | None, rerun: bool, **options: Any) -> None:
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
    check_writable(file, log)
    from robot.log.reader import Log
    from robot.log.rerun import rerun_log
    from robot.tools.param import read_edits

    outcome = rerun_log(Log(log), run, controller, read_edits(edits), tolerance)
    if file:
        file.write_text(json.dumps(outcome, indent=2) + "\n", encoding="utf-8")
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
    from robot.log.reader import check_log

    if video and screenshot:
        raise InputError("give --video or --screenshot, not both")
    for path, suffixes in ((video, _VIDEOS), (screenshot, _PICTURES)):
        if path and path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: expected a name that ends in {', '.join(suffixes)}")
        check_writable(path, log)
    check_log(log)
    if video and video.suffix.lower() != ".gif" and not shutil.which("ffmpeg"):
        raise InputError(
            f"{video}: that format needs ffmpeg on PATH. On Debian or Ubuntu: sudo apt install "
            "ffmpeg. A .gif needs nothing more"
        )
    showing = Showing(str(log), run, video=str(video) if video else None, **view)
    picture = str(screenshot) if screenshot else None
    command = WindowOptions(size, picture, replay=dataclasses.asdict(showing)).command()
    if not has_display():
        if not ((video or screenshot) and shutil.which("xvfb-run")):
            raise OSError(
                "there is no display: DISPLAY is not set. Run this on a desktop, or through "
                "`ssh -X`.\n--video and --screenshot need none if Xvfb is installed: "
                "sudo apt install xvfb xauth"
            )
        command = ["xvfb-run", "--auto-servernum", *command]
    os.execvp(command[0], command)
