"""RobotWindow: the same window, on a real robot."""

import signal
import sys
import time

from PyQt5.QtWidgets import QApplication

from robot.panel.connect import Attachment
from sim.gui.application import open_window, prepare
from sim.gui.robot_mode.connection import RobotConnection
from sim.gui.robot_mode.status import RobotStatusLine, RobotToolbar
from sim.gui.scene import annotations as layer
from sim.gui.scene.renderer import Renderer
from sim.gui.window import MainWindow
from sim.server.window_process import WindowOptions

_GENTLE = 3  # [0.1 m/s] top speed at first
_PLOTTED = 2.0  # [s] of samples that a screenshot waits for
_SEARCH = 5.0  # [s] after which a screenshot gives up on the robot


class RobotWindow(MainWindow):
    """Draws the estimate as the solid robot, and has no control over time or the world."""

    layers = (layer.ROBOT, layer.SHAPES, layer.FLOOR, layer.FORCES, layer.SUPPORT, layer.PLAN)

    def __init__(self, connection: RobotConnection, renderer: Renderer) -> None:
        super().__init__(connection, renderer)
        self.setWindowTitle("Cheetah robot")
        self.view.captions = {layer.FORCES: "Planned forces"}
        self.driving.speed.setValue(_GENTLE)
        self.parameters.setEnabled(False)
        connection.on("controller", lambda _: self.parameters.setEnabled(True))

    def _make_bars(self) -> tuple[RobotToolbar, RobotStatusLine]:
        return RobotToolbar(self._connection), RobotStatusLine(self._connection)


def run_robot_window(application: QApplication, renderer: Renderer, options: WindowOptions) -> int:
    """Show the window until it is closed, and return an exit status."""
    prepare(application)
    link = Attachment(**options.attachment or {}).open(drives=not options.screenshot)
    window = RobotWindow(connection := RobotConnection(link), renderer)
    open_window(application, window, options)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: application.quit())

    def finish_if_due() -> None:
        status, (t, _) = connection.latest.get("status"), window.plots.history.series("t")
        if window.view.image and len(t) and t[0] < -_PLOTTED:
            window.clock.stop()
            application.exit(window.save_picture(options.screenshot or ""))
        elif time.monotonic() > deadline and status and status["phase"] != "running":
            window.clock.stop()
            print(f"Error: no robot answers on {status['url']}", file=sys.stderr)
            application.exit(1)

    if options.screenshot:
        deadline = time.monotonic() + _SEARCH
        window.clock.timeout.connect(finish_if_due)
    status = application.exec()
    link.close()
    return status
