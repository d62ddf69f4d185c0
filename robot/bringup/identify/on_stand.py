"""Running the Excitation on a robot, behind its watchdog."""

import contextlib
import signal
from pathlib import Path

from cheetah.model.robot import Robot
from robot.bringup.identify.motion import Excitation
from robot.core.observer import Observer
from robot.core.runner import RobotRunner
from robot.hardware.bridge import HardwareBridge
from robot.process.messages import LinkError
from robot.process.realtime import ENDING_SIGNALS, drop_priority
from robot.rig.format import Rig


class _Ending(Observer):
    """Ends the program's run as Ctrl-C does, once the motion is over."""

    def __init__(self, motion: Excitation) -> None:
        self._motion = motion

    def end_tick(self) -> None:
        if self._motion.finished:
            raise KeyboardInterrupt


def record_motion(robot: Robot, rig: Rig, log: Path, lcm: str | None) -> None:
    """Wait for the operator to enable the motors, swing the legs, and switch the motors off."""
    motion = Excitation()
    runner = RobotRunner(motion, robot)
    runner.observers.append(_Ending(motion))
    with contextlib.suppress(KeyboardInterrupt):
        HardwareBridge(runner, rig, lcm, log=log).run()
    drop_priority()
    for number in ENDING_SIGNALS:  # which the bridge ignored while the motors went off
        signal.signal(number, signal.default_int_handler)
    if not motion.finished:
        raise LinkError(f"the motion was cut short. What there is of it is in {log}")
