"""python -m robot.precompile CONTROLLER: compile all that a run on a robot will need."""

import importlib
import importlib.metadata
import sys

from cheetah.jit import compile_kernels
from robot.cli.console import exit_statuses
from robot.core.loading import GROUP, load_controller

_MODULES = (
    "hardware.bridge",
    "hardware.watchdog",
    "log.write.tick_writer",
    "telemetry.controller_channels",
)

if __name__ == "__main__":
    with exit_statuses(interrupted=1):
        for name in (sys.argv[1], *importlib.metadata.entry_points(group=GROUP).names):
            load_controller(name)
        for name in _MODULES:
            importlib.import_module(f"robot.{name}")
        compile_kernels()
