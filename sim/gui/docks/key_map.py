"""KeyMap: the driving keys, lit as they or the sticks are pressed."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtGui import QColor, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from sim.gui.colors import BLUE, INK, LINE, MUTED, PAPER

_KEYS = {
    "Q": "left",
    "W": "forward",
    "E": "right",
    "A": "turn left",
    "S": "back",
    "D": "turn right",
}


class KeyMap(QWidget):
    """Six keys, as they lie on the keyboard."""

    def __init__(self) -> None:
        super().__init__()
        self._pressed = dict.fromkeys(_KEYS, 0.0)
        self.setFixedHeight(84)

    def show_sticks(self, left: tuple[float, float], right: tuple[float, float]) -> None:
        """Light each key by how far a stick is pushed its way."""
        pushes = -left[0], left[1], left[0], -right[0], -left[1], right[0]
        self._pressed = {key: max(push, 0.0) for key, push in zip(_KEYS, pushes, strict=True)}
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / 3
        height = self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            bold = self.font()
            small = self.font()
            bold.setBold(True)
            small.setPixelSize(10)
            for i, (key, meaning) in enumerate(_KEYS.items()):
                cap = QRectF(i % 3 * width, i // 3 * height, width, height).adjusted(2, 2, -2, -2)
                glow = QColor(BLUE)
                lit = self._pressed[key] > 0.6
                glow.setAlphaF(self._pressed[key])
                painter.setPen(QColor(LINE))
                for fill in (QColor(PAPER), glow):
                    painter.setBrush(fill)
                    painter.drawRoundedRect(cap, 5, 5)
                for font, color, place, text in (
                    (bold, INK, Qt.AlignTop, key),
                    (small, MUTED, Qt.AlignBottom, meaning),
                ):
                    painter.setFont(font)
                    painter.setPen(QColor(PAPER if lit else color))
                    painter.drawText(cap.adjusted(0, 4, 0, -4), Qt.AlignHCenter | place, text)
