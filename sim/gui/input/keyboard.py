"""Keyboard: which keys are held, wherever the focus is, unless the user is typing."""

from collections.abc import Callable

from PyQt5.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QAbstractItemView, QAbstractSpinBox, QApplication, QLineEdit

_ARROWS = {Qt.Key_Up: "W", Qt.Key_Down: "S", Qt.Key_Left: "A", Qt.Key_Right: "D"}
_COMMAND = Qt.ControlModifier | Qt.AltModifier | Qt.MetaModifier


class StopKey(QObject):
    """An event filter for the whole application, so that no widget, menu or dialog hides Space.

    Only Shift+Space in a text box stops nothing.
    """

    pressed = pyqtSignal()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() != Qt.Key_Space:
            return False
        if watched.isWindowType() and isinstance(QApplication.focusWidget(), QLineEdit):
            return False  # it comes here again, on its way to the box or to the box's popup
        if isinstance(watched, QLineEdit) and event.modifiers() == Qt.ShiftModifier:
            return False
        if event.type() == QEvent.KeyPress and not event.isAutoRepeat():
            self.pressed.emit()
        event.accept()  # so that no shortcut takes it either
        # A box gets its space too, or "1 5" would become 15. But it must not replace a value.
        return not isinstance(watched, QLineEdit) or watched.hasSelectedText()


class Keyboard(QObject):
    """An event filter for a window's handle. Keys go by their capitals, and the arrows as WASD."""

    def __init__(self) -> None:
        super().__init__()
        self.actions: dict[str, Callable[[], object]] = {}  # done when a key goes down
        self.on_change: Callable[[], object] = lambda: None
        self._held: dict[int, str] = {}
        self.stop_key = StopKey()

    @property
    def held(self) -> set[str]:
        """The keys that are down."""
        if QApplication.activePopupWidget() or QApplication.activeModalWidget():
            self._held.clear()  # their release will go elsewhere
        return set(self._held.values())

    def axis(self, plus: str, minus: str) -> int:
        """Return 1, −1 or 0, for a pair of keys."""
        held = self.held
        return (plus in held) - (minus in held)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.FocusOut:
            self._held.clear()
            self.on_change()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.ShortcutOverride:
            return False
        if event.type() == QEvent.KeyRelease:
            if not event.isAutoRepeat() and self._held.pop(event.key(), ""):
                self.on_change()
            return False
        if not (key := _name(event)):
            return False
        if not event.isAutoRepeat():
            self._held[event.key()] = key
            self.on_change()
        if key in self.actions and (key == "N" or not event.isAutoRepeat()):
            self.actions[key]()
        return True


def _name(event: QKeyEvent) -> str | None:
    """Return a pressed key's name, or None if it is meant for a widget."""
    focus = QApplication.focusWidget()
    code = event.key()
    typing = isinstance(focus, QLineEdit | QAbstractSpinBox) or QApplication.activePopupWidget()
    if typing or int(event.modifiers() & _COMMAND):
        return None
    if code in _ARROWS:
        return None if isinstance(focus, QAbstractItemView) else _ARROWS[code]
    return chr(code) if Qt.Key_Space < code <= Qt.Key_Z else None
