"""cheetah-sim attach: the window, on a real robot."""

import dataclasses
import os
from pathlib import Path
from typing import NoReturn

from robot.panel.connect import Attachment
from sim.server.window_process import window_options


def become_window(
    attachment: Attachment, size: tuple[int, int] | None, screenshot: Path | None
) -> NoReturn:
    """Check what was given, then become the window."""
    attachment.open(drives=False)
    options = window_options(False, size, screenshot, None, None)
    assert options
    command = dataclasses.replace(options, attachment=dataclasses.asdict(attachment)).command()
    os.execv(command[0], command)
