"""Choices: a button for each value of a parameter, such as the mode or the gait."""

import functools
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QGridLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from sim.gui.connection import Connection
from sim.gui.theme import button, empty, label


class Choices(QWidget):
    """The value in force is lit. Past `most` buttons, the last one drops a menu of the rest."""

    def __init__(
        self, connection: Connection, title: str, parameter: str, columns: int, most: int
    ) -> None:
        super().__init__()
        self.names: dict[Any, str] = {}  # of the values on offer
        self.buttons: dict[Any, QPushButton] = {}
        self._connection = connection
        self._parameter = parameter
        self._columns = columns
        self._most = most
        self._grid, column = QGridLayout(), QVBoxLayout(self)
        self._grid.setSpacing(4)
        self._more: QPushButton | None = None
        self._pointed: Any = None
        self._in_force = True
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(label(title, "heading"))
        column.addLayout(self._grid)
        connection.on("values", lambda _: self._light())
        self.hide()

    def offer(self, names: dict[Any, str]) -> None:
        """Show these values, under these names."""
        empty(self._grid)
        values = list(names)
        own = len(values) if len(values) <= self._most else self._most - 1
        self.names = names
        self._more = None
        self.buttons = {value: self._add(names[value], value) for value in values[:own]}
        if values[own:]:
            self._more = self._add("", None)
            self._more.setMenu(menu := QMenu(self._more))
            for value in values[own:]:
                action = menu.addAction(names[value].replace("&", "&&"))
                action.triggered.connect(lambda _, value=value: self.choose(value))
        self.setVisible(bool(names))
        self._light()

    def set_in_force(self, in_force: bool) -> None:
        """Light no value while none is obeyed, as in an e-stop."""
        if in_force != self._in_force:
            self._in_force = in_force
            self._light()

    def choose(self, value: Any) -> None:
        """Ask for a value, if it is on offer."""
        if value in self.names:
            self._connection.ask("set", values={self._parameter: value})
        self._light()

    def shift(self, step: int, wrap: bool = False) -> None:
        """Ask for the next value, or the one before."""
        values = list(self.names)
        current = self._current()
        if current in values:
            index = values.index(current) + step
            if wrap or 0 <= index < len(values):
                self.choose(values[index % len(values)])

    def point(self, step: int) -> None:
        """Move a mark without asking for anything, so that the way to a mode starts no other."""
        values = list(self.names)
        start = self._current() if self._pointed is None else self._pointed
        if start in values:
            self._pointed = values[min(max(values.index(start) + step, 0), len(values) - 1)]
            self._light()

    def confirm(self) -> None:
        """Ask for the marked value."""
        value = self._pointed
        self._pointed = None
        self.choose(value)

    def _add(self, text: str, value: Any) -> QPushButton:
        made = button(text, functools.partial(self.choose, value), style="choice")
        made.setCheckable(True)
        made.setMinimumWidth(40)
        row, column = divmod(self._grid.count(), self._columns)
        self._grid.addWidget(made, row, column)
        self._grid.setColumnStretch(column, 1)
        return made

    def _current(self) -> Any:
        return self._connection.latest.get("values", {}).get(self._parameter)

    def _light(self) -> None:
        current = self._current() if self._in_force else None
        for value, each in self.buttons.items():
            each.setChecked(value == current)
            each.setDown(value == self._pointed)
        if self._more:
            inside = current in self.names and current not in self.buttons
            text = (
                self.fontMetrics().elidedText(self.names[current], Qt.ElideRight, 54)
                if inside
                else "more"
            )
            self._more.setChecked(inside)
            self._more.setText(text.replace("&", "&&"))
