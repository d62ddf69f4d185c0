"""Starting one of the project's modules as a process."""

import json
import subprocess
import sys
from typing import Any

from robot.process.messages import json_default


def module_command(module: str, *arguments: object) -> list[str]:
    """Return the command that runs a module. An argument that is not text is passed as JSON."""
    words = [a if isinstance(a, str) else json.dumps(a, default=json_default) for a in arguments]
    # -P: a robot.py or a sim/ in the user's folder must not take the place of our packages.
    return [sys.executable, "-Pm", module, *words]


def spawn(
    module: str, *arguments: object, detached: bool = True, **options: Any
) -> "subprocess.Popen[Any]":
    """Start a module, with Popen's `options`. Ctrl-C does not reach one that is `detached`."""
    command = module_command(module, *arguments)
    return subprocess.Popen(command, start_new_session=detached, **options)
