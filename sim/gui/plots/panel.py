"""PlotPanel: any signals against time, beside the gait diagram."""

import html
from pathlib import Path

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from cheetah.files.errors import InputError
from cheetah.files.outputs import check_suffix
from sim.gui.colors import CURVES, INK
from sim.gui.connection import Connection
from sim.gui.file_dialog import ask_for_file
from sim.gui.plots.chart import Chart
from sim.gui.plots.files import Layout, store_layout, stored_layout, write_samples
from sim.gui.plots.gait_diagram import GaitDiagram
from sim.gui.plots.history import History
from sim.gui.screenshot import save_screenshot
from sim.gui.theme import button

FRAME_RATE = 30  # [Hz]
_AT_FIRST = ("v_world.x", "v_world.y", "position.z")
_STORE_AFTER = 300  # [ms] without a turn of the wheel
_FILES = "Samples (*.csv);;A picture (*.png)"
_HELP = "Wheel to zoom · drag to hold the plots and to move in time · point to read values"


class PlotPanel(QWidget):
    """The chosen signals head the list, in the colours of their curves."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self.history = History()
        self._connection = connection
        self.colors = dict[str, str]()  # of the chosen signals
        self._stale = False
        self.search = QLineEdit()
        self.names = QListWidget()
        self.search.setPlaceholderText("Find a signal")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._list_names)
        self.names.setFocusPolicy(Qt.NoFocus)
        self.names.setSelectionMode(QListWidget.NoSelection)
        self.names.setUniformItemSizes(True)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.names.setTextElideMode(Qt.ElideMiddle)
        self.names.itemClicked.connect(lambda item: self.toggle(item.text()))
        self.chart = Chart(self.history)
        self.hold = button("Hold", self._take_hold, f"Keep the last minute still. {_HELP}")
        self.hold.setCheckable(True)
        self._storing = QTimer(self, singleShot=True, interval=_STORE_AFTER, timeout=self._store)
        self.chart.zoomed.connect(self._storing.start)
        self.chart.dragged.connect(lambda: self.hold.isChecked() or self.hold.click())
        self._diagram = GaitDiagram(self.history, connection.has_truth)
        chooser = QVBoxLayout()
        row = QHBoxLayout(self)
        for part in (self.search, self.names):
            part.setFixedWidth(160)
            chooser.addWidget(part)
        actions = QHBoxLayout()
        actions.addWidget(self.hold)
        actions.addWidget(button("Export…", self._ask_to_export, "Save what is in view"))
        chooser.addLayout(actions)
        chooser.setSpacing(4)
        row.setContentsMargins(6, 6, 6, 6)
        row.addLayout(chooser)
        row.addWidget(self.chart, 5)
        row.addWidget(self._diagram, 2)
        connection.on("signals", lambda _: self._list_names())
        connection.on("world", self._forget)
        connection.on("samples", self._take_samples)
        usual = [f"{'true' if connection.has_truth else 'report'}.{name}" for name in _AT_FIRST]
        layout = stored_layout(connection.has_truth) or Layout(signals=usual)
        self.colors = dict(zip(layout.signals, CURVES, strict=False))
        self.chart.span = layout.span
        self._watch()

    def toggle(self, name: str) -> None:
        """Add a signal's curve, or take it away. When the colours run out, the oldest goes."""
        if name in self.colors:
            del self.colors[name]
        else:
            if len(self.colors) == len(CURVES):
                del self.colors[next(iter(self.colors))]
            self.colors[name] = next(color for color in CURVES if color not in self.colors.values())
        self._watch()
        self._store()

    def refresh(self) -> None:
        """Draw the samples that have come."""
        if self._stale:
            self._stale = False
            self.chart.redraw()
            self._diagram.update()

    def export(self, path: Path) -> None:
        """Save what is in view: every sample as CSV, or the picture."""
        try:
            check_suffix(
                path := path if path.suffix else path.with_suffix(".csv"), (".csv", ".png")
            )
            if path.suffix.lower() == ".png":
                save_screenshot(self.chart, path)
            else:
                write_samples(path, {name: self.chart.visible(name) for name in self.colors})
            said = f"Saved the plots in {path}."
        except (InputError, OSError) as error:
            said = f"The plots were not saved. {error}"
        self._connection.notified.emit(said, "info")

    def _ask_to_export(self) -> None:
        if not self.hold.isChecked():  # or the samples would move on while a name is chosen
            self.hold.click()
        ask_for_file(self, "Export", "plots.csv", _FILES, self.export, saving=True)

    def _watch(self) -> None:
        signals = [*self._diagram.signals, *self.colors]
        self._connection.ask("watch", rate=2 * FRAME_RATE, signals=signals, drawings=True)
        self.chart.arrange(self.colors)
        self._stale = True
        self._list_names()

    def _take_hold(self) -> None:
        chart = self.chart
        chart.held = self.hold.isChecked()
        chart.history = self._diagram.history = self.history.copy() if chart.held else self.history
        chart.end = 0.0
        self._stale = True

    def _store(self) -> None:
        layout = Layout(signals=list(self.colors), span=self.chart.span)
        store_layout(layout, self._connection.has_truth)

    def _forget(self, _: object) -> None:
        self.history.clear()
        self._stale = True

    def _take_samples(self, samples: dict[str, list[float]]) -> None:
        self.history.add(samples)
        self._stale |= not self.chart.held

    def _list_names(self) -> None:
        words = self.search.text().lower().split()
        known = self._connection.latest.get("signals", [])
        others = [n for n in known if n not in self.colors and all(w in n.lower() for w in words)]
        self.names.clear()
        for name in [*self.colors, *others]:
            item = QListWidgetItem(name, self.names)
            item.setFlags(Qt.ItemIsEnabled)
            item.setCheckState(Qt.Checked if name in self.colors else Qt.Unchecked)
            item.setForeground(QColor(self.colors.get(name, INK)))
            item.setToolTip(f"<p>{html.escape(name)}</p>")
