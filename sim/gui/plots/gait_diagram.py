"""GaitDiagram: when each foot was meant to be down, and when it truly was."""

import numpy as np
from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from robot.panel.topics import IN_CONTACT
from sim.gui.colors import BLUE, MUTED, PAPER
from sim.gui.plots.history import History

_LEGS = ("FL", "FR", "HL", "HR")
_PLANNED = "report.planned_contact.{}"
_TRUE = ("true.foot_touched.{}", "true contact")
_TRUSTED = ("report.contact.{}", "trusted")
_SPAN = 2.0  # [s]
_PALE = "#c6d9f1"


def stances(history: History, signal: str) -> list[tuple[float, float]]:
    """Return when a contact signal went on and off [s], in the diagram's span before now."""
    t, values = history.series(signal, _SPAN)
    down = values > IN_CONTACT
    edges = np.flatnonzero(np.diff(down, prepend=False, append=False))
    return [(on, off) for on, off in np.append(t, 0.0)[edges].reshape(-1, 2)]


class GaitDiagram(QWidget):
    """A pale bar for the plan, and a dark one within it for the truth, or the estimator's trust."""

    def __init__(self, history: History, has_truth: bool) -> None:
        super().__init__()
        self._down, self._caption = _TRUE if has_truth else _TRUSTED
        self.signals = [name.format(leg) for name in (_PLANNED, self._down) for leg in _LEGS]
        self.history = history
        self.setMinimumSize(196, 100)
        self.setAttribute(Qt.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(28, 24, -8, -20)
        lane = area.height() / len(_LEGS)
        per_second = area.width() / _SPAN
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(PAPER))
            painter.setPen(QColor(MUTED))
            for x, color, text in ((28, _PALE, "planned"), (104, BLUE, self._caption)):
                painter.fillRect(x, 8, 10, 10, QColor(color))
                painter.drawText(x + 14, 17, text)
            axis = QRectF(area.left(), area.bottom(), area.width(), 20)
            painter.drawText(axis, Qt.AlignVCenter | Qt.AlignLeft, f"−{_SPAN:g} s")
            painter.drawText(axis, Qt.AlignVCenter | Qt.AlignRight, "now")
            for row, leg in enumerate(_LEGS):
                top = area.top() + row * lane
                painter.drawText(QRectF(4, top, 24, lane), Qt.AlignVCenter, leg)
                for signal, color, inset in ((_PLANNED, _PALE, 0.1), (self._down, BLUE, 0.34)):
                    for on, off in stances(self.history, signal.format(leg)):
                        left = area.right() + on * per_second
                        width = (off - on) * per_second
                        bar = QRectF(
                            left, top + inset * lane, max(width, 1), (1 - 2 * inset) * lane
                        )
                        painter.fillRect(bar, QColor(color))
