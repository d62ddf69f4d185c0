"""CallerLink: the program that steps the simulator stands in the controller's place."""

import numpy as np

from cheetah.control.leg_controller import ESTOP_DAMPING, write_damping
from cheetah.files.errors import InputError
from cheetah.model.robot import Robot
from cheetah.records import LegCommands, Sensors, StopCause
from robot.core.controller import RobotController
from robot.core.events import Event
from robot.core.runner import RobotRunner
from robot.link.direct import DirectLink

_LARGEST = 1e6  # of any number in a command


class CallerLink(DirectLink):
    """Sends `wanted` to the boards as it is. Its runner never steps, and only has parameters."""

    def __init__(self, robot: Robot, sensors: Sensors, wanted: LegCommands) -> None:
        super().__init__(RobotRunner(RobotController, robot))
        self.sensors = sensors
        self._wanted = wanted
        self._damping = ESTOP_DAMPING * robot.working_torques

    def check(self) -> None:
        """Raise InputError for commands that no board would take."""
        wanted = self._wanted
        for name in ("q_des", "qd_des", "kp", "kd", "tau_ff"):
            least = 0 if name in ("kp", "kd") else -_LARGEST
            values = getattr(wanted, name)
            if not (least <= values.min() and values.max() <= _LARGEST):
                raise InputError(
                    f"commands.{name}: got {np.ravel(values).tolist()}; "
                    f"expected finite numbers from {least:g} to {_LARGEST:g}"
                )

    def tick(self) -> list[Event]:
        self.report.stop_cause = StopCause.OPERATOR if self.operator.estop else StopCause.NONE
        if self.operator.estop:
            write_damping(self.commands, self._damping)
        else:
            self.commands.assign(self._wanted)
        return []
