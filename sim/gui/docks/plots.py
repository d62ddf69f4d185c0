"""PlotPanel: any signals against time, beside the gait diagram."""

import html

import numpy as np
import pyqtgraph
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from sim.gui.colors import CURVES, INK, LINE, MUTED, PAPER
from sim.gui.connection import Connection
from sim.gui.docks.gait_diagram import GaitDiagram
from sim.gui.docks.history import SPAN, History
from sim.gui.scene.solids import Array

FRAME_RATE = 30  # [Hz]
_AT_FIRST = ("v_world.x", "v_world.y", "position.z")


class PlotPanel(QWidget):
    """The chosen signals head the list, in the colours of their curves."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self.history = History()
        self.curves: dict[str, pyqtgraph.PlotCurveItem] = {}
        self._connection = connection
        self._colors = dict[str, str]()
        self._range = (0.0, 0.0)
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
        self._plot = _make_plot()
        self._diagram = GaitDiagram(self.history, connection.has_truth)
        chooser = QVBoxLayout()
        row = QHBoxLayout(self)
        for part in (self.search, self.names):
            part.setFixedWidth(190)
            chooser.addWidget(part)
        row.setContentsMargins(6, 6, 6, 6)
        row.addLayout(chooser)
        row.addWidget(self._plot, 3)
        row.addWidget(self._diagram, 2)
        connection.on("signals", lambda _: self._list_names())
        connection.on("world", self._forget)
        connection.on("samples", self._take_samples)
        for name in _AT_FIRST:
            self.toggle(f"{'true' if connection.has_truth else 'report'}.{name}")

    def toggle(self, name: str) -> None:
        """Add a signal's curve, or take it away. When the colours run out, the oldest goes."""
        if name in self.curves or len(self.curves) == len(CURVES):
            leaving = name if name in self.curves else next(iter(self.curves))
            self._plot.removeItem(self.curves.pop(leaving))
            del self._colors[leaving]
        else:
            leaving = None
        if leaving != name:
            color = self._colors[name] = next(c for c in CURVES if c not in self._colors.values())
            self.curves[name] = pyqtgraph.PlotCurveItem(pen=color, antialias=False)
            self._plot.addItem(self.curves[name])
        signals = [*self._diagram.signals, *self.curves]
        self._connection.ask("watch", rate=2 * FRAME_RATE, signals=signals, drawings=True)
        self._stale = True
        self._list_names()

    def refresh(self) -> None:
        """Draw the samples that have come."""
        if not self._stale:
            return
        self._stale = False
        shown = [np.zeros(1)]
        for name, curve in self.curves.items():
            t, values = _envelope(*self.history.series(name), self._plot.width() // 2)
            curve.setData(t, values, connect="finite")
            shown.append(values[np.isfinite(values)])
        if (values := np.concatenate(shown)[1:]).size:
            self._fit(float(values.min()), float(values.max()))
        self._diagram.update()

    def _fit(self, low: float, high: float) -> None:
        """Rescale only when needed: a steady axis is easier to read, and cheaper to draw."""
        (bottom, top), span = self._range, max(high - low, 1e-3)
        if low < bottom or high > top or top - bottom > 3 * span:
            self._range = low - 0.25 * span, high + 0.25 * span
            self._plot.setYRange(*self._range, padding=0)

    def _forget(self, _: object) -> None:
        self.history.clear()
        self._stale = True

    def _take_samples(self, samples: dict[str, list[float]]) -> None:
        self.history.add(samples)
        self._stale = True

    def _list_names(self) -> None:
        words = self.search.text().lower().split()
        known = self._connection.latest.get("signals", [])
        others = [n for n in known if n not in self.curves and all(w in n.lower() for w in words)]
        self.names.clear()
        for name in [*self.curves, *others]:
            item = QListWidgetItem(name, self.names)
            item.setFlags(Qt.ItemIsEnabled)
            item.setCheckState(Qt.Checked if name in self.curves else Qt.Unchecked)
            item.setForeground(QColor(self._colors.get(name, INK)))
            item.setToolTip(f"<p>{html.escape(name)}</p>")


def _make_plot() -> pyqtgraph.PlotWidget:
    plot = pyqtgraph.PlotWidget(background=PAPER, enableMenu=False)
    plot.setFocusPolicy(Qt.NoFocus)
    plot.setMinimumSize(170, 100)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setXRange(-SPAN, 0, padding=0.04)
    plot.setYRange(0, 1)
    for side in ("left", "bottom"):
        plot.getAxis(side).setPen(LINE)
        plot.getAxis(side).setTextPen(MUTED)
    seconds = [(-s, f"−{s} s" if s else "now") for s in range(int(SPAN) + 1)]
    plot.getAxis("bottom").setTicks([seconds])
    plot.getAxis("left").setStyle(maxTickLevel=1)
    plot.getAxis("left").setWidth(44)
    return plot


def _envelope(t: Array, values: Array, bins: int) -> tuple[Array, Array]:
    """Return the least and the greatest of each of about `bins` stretches, so no spike is lost."""
    size = len(t) // max(bins, 1)
    if size < 3:
        return t, values
    starts = np.arange(0, len(t), size)
    ends = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return np.repeat(t[starts], 2), np.column_stack(ends).ravel()
