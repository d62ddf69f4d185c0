"""python -m robot.precompile CONTROLLER FOLDER: compile all that a run on a robot will need.

Each network in FOLDER runs once, so that one which cannot shows now, and not on a standing robot.
"""

import importlib
import importlib.metadata
import sys
from pathlib import Path

from cheetah.jit import compile_kernels
from cheetah.policy import Network
from robot.cli.console import exit_statuses
from robot.core.loading import GROUP, load_controller

_MODULES = (
    "bringup.doctor.workload",
    "hardware.bridge",
    "hardware.driver_channels",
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
        for path in sorted(Path(sys.argv[2]).glob("*.onnx")):
            Network(path).try_out()
        compile_kernels()
