"""The window's life: it opens on a simulator, and ends with it or with its screenshot."""

import sys
import traceback
from typing import Any

from PyQt5.QtCore import QSize
from PyQt5.QtWidgets import QApplication, QWidget

from robot.process.local_socket import simulator_name
from sim.gui.connection import LocalConnection
from sim.gui.scene.renderer import Renderer
from sim.gui.theme import apply_theme
from sim.gui.window import MainWindow
from sim.server.window_process import WindowOptions

_LARGEST = QSize(1920, 1080)  # unless a size is asked for


def prepare(application: QApplication) -> None:
    """Do what must come before any window is made."""
    sys.excepthook = _fail  # PyQt would abort
    apply_theme(application)


def open_window(application: QApplication, window: QWidget, options: WindowOptions) -> None:
    """Show a window at the size asked for, or at one that suits the screen."""
    screen = application.primaryScreen().availableSize().boundedTo(_LARGEST)
    window.open(QSize(*options.size) if options.size else screen)


def run_window(application: QApplication, renderer: Renderer, options: WindowOptions) -> int:
    """Show the window until it or the simulator ends, and return an exit status."""
    prepare(application)
    connection = LocalConnection(simulator_name())
    if not connection.connected:
        return 0  # the simulator has ended already, and has said why
    window = MainWindow(connection, renderer)
    open_window(application, window, options)

    def finish() -> None:
        window.clock.stop()
        connection.closed.disconnect()
        drawn = options.screenshot and window.view.image
        application.exit(window.save_picture(options.screenshot or "") if drawn else 0)

    def finish_if_due() -> None:
        latest = connection.latest
        at = options.screenshot_at
        if window.view.image and (
            latest["status"]["phase"] in ("waiting", "running")
            if at is None
            else latest["state"]["time"] >= at and latest["status"]["phase"] == "running"
        ):
            finish()

    connection.closed.connect(finish)
    if options.screenshot:
        window.clock.timeout.connect(finish_if_due)
    print(flush=True)  # the simulator waits for this line
    status = application.exec()
    print(window.frame_report(), end="", flush=True)
    return status


def _fail(*error: Any) -> None:
    traceback.print_exception(*error)
    QApplication.exit(1)
