"""MainWindow: the picture in the middle, the docks around it, and the clock that redraws them."""

import collections
import functools
import sys
import time
from pathlib import Path
from typing import Any

from PyQt5.QtCore import QSize, Qt, QTimer
from PyQt5.QtGui import QFontDatabase, QTextCursor
from PyQt5.QtWidgets import (
    QApplication,
    QDockWidget,
    QFrame,
    QMainWindow,
    QPlainTextEdit,
    QScrollArea,
    QShortcut,
    QTabWidget,
    QWidget,
)

from cheetah.files.errors import InputError
from robot.process.messages import Message
from sim.gui.connection import Connection
from sim.gui.docks.driving import DrivingPanel
from sim.gui.docks.joints import JointPanel
from sim.gui.docks.parameters import ParameterPanel
from sim.gui.input.gamepad import Gamepad
from sim.gui.input.keyboard import Keyboard
from sim.gui.plots.panel import FRAME_RATE, PlotPanel
from sim.gui.scene.annotations import LAYERS, OFF_AT_FIRST
from sim.gui.scene.renderer import Renderer
from sim.gui.scene.view import View
from sim.gui.screenshot import save_screenshot
from sim.gui.status import StatusLine
from sim.gui.theme import label
from sim.gui.toolbar import Toolbar

_PANEL_FRAMES = 3  # frames for each update of the plots and of the words
_WIDE_SCREEN = 1600  # [px]
_TALL_SCREEN = 950  # [px]


class MainWindow(QMainWindow):
    """Knows the simulator only through a Connection."""

    layers: tuple[str, ...] = LAYERS  # that it offers

    def __init__(self, connection: Connection, renderer: Renderer) -> None:
        super().__init__()
        self.setWindowTitle("Cheetah simulator")
        self._connection = connection
        self._renderer = renderer
        self.keyboard = Keyboard()
        self.view = View(connection, renderer)
        self.view.layers = set(self.layers) - OFF_AT_FIRST
        self.toolbar, self.status = self._make_bars()
        self.driving = DrivingPanel(connection, self.keyboard, Gamepad())
        self.parameters = ParameterPanel(connection, self.view)
        self.joints = JointPanel(connection)
        self.plots = PlotPanel(connection)
        self.messages = QPlainTextEdit()
        self.messages.setReadOnly(True)
        self.messages.setMaximumBlockCount(2000)
        self.messages.setFont(QFontDatabase.systemFont(QFontDatabase.FixedFont))
        self._usual_width = 0  # [px] of the dock that the joints widen
        self._lay_out()
        self._make_view_menu()
        QShortcut("Ctrl+F", self, self._search)
        QShortcut("Ctrl+Q", self, self.close)
        QShortcut("Esc", self, self.view.setFocus)
        self.keyboard.actions["C"] = self._toggle_camera
        self.keyboard.actions["V"] = self.view.reset_camera
        connection.notified.connect(self._log)
        connection.on("refusal", self.messages.appendPlainText)
        connection.on("controller", self._take_controller)
        self._frames = 0
        self._last_frame = time.perf_counter()
        self._recent = collections.deque[float](maxlen=FRAME_RATE)  # [s] between frames
        # While a scenario ran:
        self._played_frames = 0
        self._played_time = 0.0
        self.clock = QTimer(self)
        self.clock.setTimerType(Qt.PreciseTimer)
        self.clock.timeout.connect(self._next_frame)
        self.clock.start(1000 // FRAME_RATE)

    def open(self, size: QSize) -> None:
        """Appear, with the docks in proportion."""
        self.resize(size)
        self.show()
        self.windowHandle().installEventFilter(self.keyboard)
        QApplication.instance().installEventFilter(self.keyboard.stop_key)
        docks = self.docks
        wide = size.width() >= _WIDE_SCREEN
        if size.height() >= _TALL_SCREEN:  # the driving panel can spare its foot
            self.setCorner(Qt.BottomLeftCorner, Qt.BottomDockWidgetArea)
        sides = [docks["Drive"], docks["Parameters"]]
        self.resizeDocks(sides, [270, 420] if wide else [248, 330], Qt.Horizontal)
        self.resizeDocks([docks["Plots"]], [3 * size.height() // 10], Qt.Vertical)
        self.view.setFocus()

    def save_picture(self, path: str) -> int:
        """Save the whole window at its best quality, and return an exit status."""
        self.view.draw_best()
        self._refresh_panels()
        QApplication.sendPostedEvents()  # labels that have just changed need their room
        try:
            save_screenshot(self, Path(path))
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            return 2
        return 0

    def frame_report(self) -> str:
        """Return a line about the frame rate, if a scenario was played."""
        if self._played_time < 1:
            return ""
        return (
            f"The window drew {self._played_frames / self._played_time:.1f} frames a second at "
            f"{self.width()} × {self.height()}, with {self._renderer.name}.\n"
        )

    def _make_bars(self) -> tuple[Any, StatusLine]:
        """Return a MenuToolbar that has a `refresh`, and the status line."""
        toolbar = Toolbar(self._connection, self.keyboard)
        QShortcut("Ctrl+Return", self, toolbar.start.click)
        return toolbar, StatusLine(self._connection)

    def _lay_out(self) -> None:
        self.setCentralWidget(self.view)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setContextMenuPolicy(Qt.NoContextMenu)
        self.setCorner(Qt.BottomLeftCorner, Qt.LeftDockWidgetArea)
        self.setCorner(Qt.BottomRightCorner, Qt.RightDockWidgetArea)
        self.setTabPosition(Qt.AllDockWidgetAreas, QTabWidget.South)
        self.docks: dict[str, QDockWidget] = {}
        for title, content, area in (
            ("Drive", _scrolling(self.driving), Qt.LeftDockWidgetArea),
            ("Parameters", self.parameters, Qt.RightDockWidgetArea),
            ("Joints", _scrolling(self.joints), Qt.RightDockWidgetArea),
            ("Plots", self.plots, Qt.BottomDockWidgetArea),
            ("Messages", self.messages, Qt.BottomDockWidgetArea),
        ):
            dock = self.docks[title] = QDockWidget(title)
            dock.setFeatures(QDockWidget.DockWidgetMovable | QDockWidget.DockWidgetClosable)
            dock.setTitleBarWidget(label(title, "title"))
            dock.setWidget(content)
            self.addDockWidget(area, dock)
        self.tabifyDockWidget(self.docks["Parameters"], self.docks["Joints"])
        self.tabifyDockWidget(self.docks["Plots"], self.docks["Messages"])
        for title in ("Joints", "Messages"):
            self.docks[title].hide()

    def _make_view_menu(self) -> None:
        menu = self.toolbar.add_menu("View", "Cameras, layers and docks")
        menu.addAction("Follow or free camera\tC", self._toggle_camera)
        menu.addAction("Reset the camera\tV", self.view.reset_camera)
        menu.addSeparator()
        for name in self.layers:
            action = menu.addAction(name)
            action.setCheckable(True)
            action.setChecked(name in self.view.layers)
            action.toggled.connect(functools.partial(self._show_layer, name))
        menu.addSeparator()
        menu.addActions([dock.toggleViewAction() for dock in self.docks.values()])

    def _show_layer(self, name: str, shown: bool) -> None:
        (self.view.layers.add if shown else self.view.layers.discard)(name)

    def _toggle_camera(self) -> None:
        self.view.camera.following ^= True
        self.view.update()

    def _bring_up(self, title: str) -> None:
        self.docks[title].show()
        self.docks[title].raise_()

    def _search(self) -> None:
        self._bring_up("Parameters")
        self.parameters.start_search()

    def _log(self, text: str, kind: str = "info") -> None:
        self.messages.appendPlainText(text)
        if "\n" in text:  # too long for the banner, as a traceback is
            self._bring_up("Messages")
            QTimer.singleShot(0, lambda: self.messages.moveCursor(QTextCursor.End))
        elif kind == "info":  # the status line shows the other kinds
            self.status.mention(text)

    def _take_controller(self, controller: Message) -> None:
        dock = self.docks["Joints"]
        suited = JointPanel.suits(controller)
        dock.toggleViewAction().setEnabled(suited)
        if suited and dock.isHidden():
            self._usual_width = self.docks["Parameters"].width()
            self._bring_up("Joints")
            self.resizeDocks([dock], [max(self._usual_width, 460)], Qt.Horizontal)
        elif not suited and not dock.isHidden():
            dock.hide()
            self.resizeDocks([self.docks["Parameters"]], [self._usual_width], Qt.Horizontal)

    def _next_frame(self) -> None:
        now = time.perf_counter()
        keys = self.keyboard
        elapsed = now - self._last_frame
        self._last_frame = now
        self.driving.poll()
        if any(flight := (keys.axis("I", "K"), keys.axis("J", "L"), keys.axis("O", "U"))):
            self.view.camera.move(*(elapsed * way for way in flight))
        self.view.advance(elapsed)
        self._recent.append(elapsed)
        latest = self._connection.latest
        if latest.get("status", {}).get("playing") and latest.get("state", {}).get("time"):
            self._played_frames += not self.view.resting
            self._played_time += elapsed
        self._frames += 1
        if self._frames % _PANEL_FRAMES == 0:
            self._refresh_panels()

    def _refresh_panels(self) -> None:
        moving = self._recent and not self.view.resting
        self.view.show_banner(
            *self.status.refresh(len(self._recent) / sum(self._recent) if moving else None)
        )
        self.toolbar.refresh()
        for panel in (self.driving, self.plots, self.joints):
            if not panel.visibleRegion().isEmpty():
                panel.refresh()


def _scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.NoFrame)
    area.setFocusPolicy(Qt.NoFocus)
    return area
