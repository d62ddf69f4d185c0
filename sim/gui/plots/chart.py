"""Chart: a panel for each unit, over one axis of time."""

from typing import Any

import numpy as np
import pyqtgraph
from PyQt5.QtCore import QEvent, QPointF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QMouseEvent, QWheelEvent
from PyQt5.QtWidgets import QGraphicsRectItem, QGraphicsSimpleTextItem

from sim.gui.colors import INK, LINE, MUTED, PAPER
from sim.gui.plots.files import SHORTEST_SPAN
from sim.gui.plots.history import SPAN, History
from sim.gui.plots.units import panel_of, unit_of
from sim.gui.scene.solids import Array

_ZOOM = 0.8  # of the span, for a notch of the wheel
_AXIS_WIDTH = 48  # [px]
_MARGIN = 4.0  # [px] beside a caption
_HEADROOM = 15  # [px] above a panel's curves, for its legend


class _TimeAxis(pyqtgraph.AxisItem):
    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{value:z.7g} s".replace("-", "−") for value in np.round(values, 6)]


class _Panel:
    """The curves of one unit."""

    def __init__(self, plot: Any, colors: dict[str, str]) -> None:
        self.plot = plot
        self.curves = {
            name: pyqtgraph.PlotCurveItem(pen=color, antialias=False)
            for name, color in colors.items()
        }
        self.cursor = pyqtgraph.InfiniteLine(pen=MUTED)
        self._range = (0.0, 0.0)
        self._backing = QGraphicsRectItem(plot.vb)
        self._backing.setBrush(QColor(255, 255, 255, 210))
        self._backing.setPen(QColor(Qt.transparent))
        self.captions = {name: QGraphicsSimpleTextItem(self._backing) for name in colors}
        for name, caption in self.captions.items():
            caption.setBrush(QColor(colors[name]))
        for item in (*self.curves.values(), self.cursor):
            plot.addItem(item, ignoreBounds=True)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setYRange(0, 1)
        plot.vb.setBorder(LINE)
        for side in ("left", "bottom"):
            plot.getAxis(side).setPen(LINE)
            plot.getAxis(side).setTextPen(MUTED)
            plot.getAxis(side).setStyle(maxTickLevel=1)
        plot.getAxis("left").setWidth(_AXIS_WIDTH)

    def write(self, readings: dict[str, float]) -> None:
        """Name the curves, each with its unit and with its value if there is one."""
        x = _MARGIN
        y = 0.0
        for name, caption in self.captions.items():
            unit = unit_of(name)
            bare = f"{name} [{unit}]" if unit else name
            caption.setText(f"{name} = {readings[name]:.4g} {unit}" if name in readings else bare)
            width = caption.boundingRect().width()
            if x > _MARGIN and x + width > self.plot.vb.width():
                x = _MARGIN
                y += _HEADROOM
            caption.setPos(x, y)
            x += width + 2 * _MARGIN
        self._backing.setRect(self._backing.childrenBoundingRect().adjusted(-2, 1, 2, 0))

    def fit(self, values: Array, afresh: bool) -> None:
        """Rescale only when needed: a steady axis is easier to read, and cheaper to draw."""
        if not (values := values[np.abs(values) < 1e30]).size:
            return
        low = float(values.min())
        high = float(values.max())
        bottom, top = self._range
        span = max(high - low, 1e-3, 1e-6 * abs(high))
        if afresh or low < bottom or high > top or top - bottom > 3 * span:
            self._range = bottom, top = low - 0.12 * span, high + 0.12 * span
            room = _HEADROOM / max(self.plot.vb.height() - _HEADROOM, _HEADROOM)
            self.plot.setYRange(bottom, top + room * (top - bottom), padding=0)


class Chart(pyqtgraph.GraphicsLayoutWidget):
    """Shows `span` seconds up to `end`, which is 0 at the history's last sample."""

    zoomed = pyqtSignal()
    dragged = pyqtSignal()

    def __init__(self, history: History) -> None:
        super().__init__()
        self.history = history
        self.span = 5.0  # [s]
        self.end = 0.0  # [s]
        self.held = False  # so the wheel zooms about the cursor, and the axis shows the run's time
        self.panels: list[_Panel] = []
        self.readings: dict[str, float] = {}  # of the sample nearest to the cursor, and its "t"
        self._cursor: float | None = None  # a share of the width
        self._grip: float | None = None
        self._framed: tuple[object, ...] = ()
        self.setBackground(PAPER)
        self.setFocusPolicy(Qt.NoFocus)
        self.setMinimumSize(170, 100)
        self.ci.setContentsMargins(0, 4, 6, 0)
        self.ci.setSpacing(4)
        self._clock = QGraphicsSimpleTextItem()
        self._clock.setBrush(QColor(INK))
        self.scene().addItem(self._clock)

    def arrange(self, colors: dict[str, str]) -> None:
        """Make the panels for these signals, with their colours."""
        self.ci.clear()
        self.panels = []
        for row, kind in enumerate(dict.fromkeys(map(panel_of, colors))):
            own = {name: color for name, color in colors.items() if panel_of(name) == kind}
            axes = {"bottom": _TimeAxis("bottom")}
            self.panels.append(
                _Panel(self.ci.addPlot(row, 0, axisItems=axes, enableMenu=False), own)
            )
        for panel in self.panels[:-1]:
            panel.plot.hideAxis("bottom")
        self._framed = ()

    def visible(self, name: str) -> tuple[Array, Array]:
        """Return the times [s] and values of a signal that are in view."""
        t, values = self.history.series(name, self.span - self.end)
        return t[t <= self.end] + self.history.now, values[t <= self.end]

    def redraw(self) -> None:
        """Draw the history as it is now."""
        zero = 0.0 if self.held else self.history.now  # an axis that stands still is cheap to draw
        right = self.history.now + self.end - zero
        framing = right, self.span, self.size(), [panel.plot.vb.height() for panel in self.panels]
        afresh = framing != self._framed
        self._framed = framing
        pointed = None if self._cursor is None else right + (self._cursor - 1) * self.span
        self.readings = {}
        for panel in self.panels:
            if afresh:
                panel.plot.setXRange(right - self.span, right, padding=0)
            shown = []
            for name, curve in panel.curves.items():
                t, values = self.visible(name)
                if pointed is not None and len(t) and t[0] - self.span / 50 <= pointed + zero:
                    nearest = np.abs(t - zero - pointed).argmin()
                    self.readings |= {"t": t[nearest], name: values[nearest]}
                t, values = _envelope(t - zero, values, self.width() // 2)
                curve.setData(t, values, connect="finite")
                shown.append(values)
            panel.fit(np.concatenate(shown), afresh)
            panel.write(self.readings)
            panel.cursor.setVisible(pointed is not None)
            panel.cursor.setValue(pointed or 0.0)
        self._clock.setText(f"t = {self.readings['t']:.3f} s" if self.readings else "")
        self._clock.setPos(
            self.width() - self._clock.boundingRect().width() - 16, self.height() - 40
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        wanted = self.span * _ZOOM ** (event.angleDelta().y() / 120)
        span = min(max(wanted, SHORTEST_SPAN), SPAN)
        beyond = 1 - self._share(event.pos()) if self.held else 0.0
        self._show(span, self.end + beyond * (span - self.span))
        self.zoomed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = self._share(event.pos())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = self._share(event.pos())
        self._cursor = min(max(share, 0.0), 1.0)
        if self._grip is not None:
            self.dragged.emit()
            self.end += (self._grip - share) * self.span
            self._grip = share
        self._show(self.span, self.end)

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self.redraw()

    def _show(self, span: float, end: float) -> None:
        self.span = span
        self.end = min(max(end, span - SPAN), 0.0)
        self.redraw()

    def _share(self, position: QPointF) -> float:
        """Return how far across the panels a place in the widget is, from 0 to 1."""
        if not self.panels:
            return 1.0
        area = self.panels[0].plot.vb.sceneBoundingRect()
        return float((self.mapToScene(position).x() - area.left()) / max(area.width(), 1))


def _envelope(t: Array, values: Array, bins: int) -> tuple[Array, Array]:
    """Return the least and the greatest of each of about `bins` stretches, so no spike is lost."""
    size = len(t) // max(bins, 1)
    if size < 3:
        return t, values
    starts = np.arange(0, len(t), size)
    ends = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return np.repeat(t[starts], 2), np.column_stack(ends).ravel()
