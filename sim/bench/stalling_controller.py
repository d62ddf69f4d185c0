"""A controller that stops answering when it is told to, for timing the watchdog."""

import ctypes
import signal

from robot import RobotController


def _spin(*_: object) -> None:
    while True:
        pass


def _call_c(*_: object) -> None:
    ctypes.PyDLL(None).sleep(1)  # which keeps the GIL


class StallingController(RobotController):
    """Holds its pose. It spins on SIGUSR1, and makes a long C call on SIGUSR2."""

    def initialize(self) -> None:
        self._pose = self.legs.data.q.copy()
        signal.signal(signal.SIGUSR1, _spin)
        signal.signal(signal.SIGUSR2, _call_c)

    def run(self) -> None:
        command = self.legs.command
        command.q_des[:] = self._pose
        command.kp_joint[:] = 20.0
        command.kd_joint[:] = 0.5
