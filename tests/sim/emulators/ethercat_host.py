"""The real EtherCAT driver, as a program, so that it can run in the emulator's namespace."""

import time
from pathlib import Path

import numpy as np

from robot.drivers.base import MotorCommands
from robot.drivers.registry import build_drivers
from robot.rig.format import load_rig


def run_until(condition, knee=None):
    """Bend the knees to an angle, or else disable the motors."""
    targets = np.zeros((5, 12))
    targets[0, 2::3], targets[2], targets[3] = knee or 0, 200, 5
    legs.commands, deadline = MotorCommands(targets, knee is not None), time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, legs.readings
        legs.step(time.monotonic())
        time.sleep(0.002)


def bend(knee):
    run_until(lambda: np.allclose(legs.readings.q[2::3], knee, atol=0.1), knee)


legs = build_drivers(load_rig("emulated.yaml"), 0.002).buses["legs"]
legs.open()
bend(1.0)
Path("keyboard").write_text("fault motor_fault\n")
run_until(lambda: "slave 0 has left OP" in legs.readings.fault, knee=1.0)
Path("keyboard").write_text("mend\n")
run_until(lambda: not legs.readings.fault)
bend(2.0)
legs.close()
