"""ParameterPanel: the three tables, made from their owners' schemas."""

import contextlib
from pathlib import Path
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTabBar,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from cheetah.files.errors import InputError
from robot.parameter_files import NEVER_SAVED, read_parameter_file, save_parameter_file, saved_files
from robot.parameters.values import help_text, schemas_of, written
from robot.process.messages import Message
from sim.gui.colors import INK, MUTED, ORANGE, RED
from sim.gui.connection import Connection
from sim.gui.docks.value_editor import ValueEditor
from sim.gui.file_dialog import ask_for_file
from sim.gui.theme import button, label

_OWNERS = ("user", "robot", "simulator")
_VALUE = 1  # its column
_NO_SPACES = " Type a list as 1,2,3: Space is the e-stop."
_FILES = "Parameter files (*.yaml *.yml);;All files (*)"


class ParameterPanel(QWidget):
    """A cell only ever shows the value in force: an edit is a request to its owner."""

    def __init__(self, connection: Connection, view: QWidget) -> None:
        super().__init__()
        self.schemas: dict[str, Message] = {}
        self.rows: dict[str, QTreeWidgetItem] = {}
        self._connection = connection
        self._view = view
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search all parameters (Ctrl+F)")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._edit_current)
        self.tabs = QTabBar()
        self.tabs.setFocusPolicy(Qt.NoFocus)
        self.tabs.setDrawBase(False)
        for owner in _OWNERS:
            self.tabs.addTab(owner.capitalize())
        self.tabs.setTabVisible(_OWNERS.index("simulator"), connection.has_truth)
        self.tabs.tabBarClicked.connect(self.search.clear)
        self.tabs.currentChanged.connect(self._filter)
        self.table = self._make_table()
        self.help = label(wrap=True)
        self.help.setAlignment(Qt.AlignTop)
        self.help.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 4)
        self.help.setMinimumWidth(200)
        actions = QHBoxLayout()
        actions.addWidget(button("Default", self._restore, "Put back the chosen one's default"))
        actions.addStretch()
        actions.addWidget(button("Load…", self._ask_to_load, "Apply a parameter file"))
        actions.addWidget(button("Save…", self._ask_to_save, "Save this table"))
        column = QVBoxLayout(self)
        column.setSpacing(5)
        for part in (self.search, self.tabs, self.table, self.help):
            column.addWidget(part)
        column.addLayout(actions)
        connection.on("controller", self._take_schemas)
        connection.on("values", self._take_values)

    def start_search(self) -> None:
        """Put the cursor in the search box."""
        self.search.setFocus()
        self.search.selectAll()

    def edit(self, name: str, value: Any) -> None:
        """Ask for a change, and say what came of it."""
        self._connection.ask(
            "set",
            lambda values: self._say(f"{name} is now {written(values[name])}."),
            lambda reason: self._say(f"Refused. {reason}", RED),
            values={name: value},
        )

    def load(self, path: Path) -> None:
        """Apply a file, whole or not at all. It never starts a motion."""
        try:
            values, warning = read_parameter_file(path, self.schemas)
        except InputError as error:
            self._say(str(error), RED)
            return
        values = {name: value for name, value in values.items() if name not in NEVER_SAVED}
        self._connection.ask(
            "set",
            lambda done: self._say(f"Loaded {len(done)} values from {path.name}. {warning}"),
            lambda reason: self._say(f"Nothing was loaded. {path.name}: {reason}", RED),
            values=values,
        )

    def save(self, path: Path) -> None:
        """Save the table that is in front."""
        owner = _OWNERS[self.tabs.currentIndex()]
        values = self._connection.latest["values"]
        names = [name for name in values if self.schemas[name]["owner"] == owner]
        try:
            save_parameter_file(path, {name: values[name] for name in names}, owner, others=values)
            self._say(f"Saved the {owner} parameters in {path}.")
        except InputError as error:
            self._say(str(error), RED)

    def resizeEvent(self, event: object) -> None:
        self.table.setColumnWidth(_VALUE, int(0.29 * self.width()))
        self.table.setColumnWidth(2, int(0.17 * self.width()))

    def _make_table(self) -> QTreeWidget:
        table = QTreeWidget()
        table.setHeaderLabels(["Name", "Value", "Unit"])
        table.setRootIsDecorated(False)
        table.setAlternatingRowColors(True)
        table.setUniformRowHeights(True)
        table.setEditTriggers(QTreeWidget.NoEditTriggers)
        table.setItemDelegateForColumn(
            _VALUE, ValueEditor(self, lambda name: self.schemas[name], self.edit)
        )
        table.itemDelegateForColumn(_VALUE).closeEditor.connect(lambda *_: self._view.setFocus())
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(0, QHeaderView.Stretch)
        table.currentItemChanged.connect(self._explain)
        table.itemActivated.connect(self._edit_current)
        table.itemClicked.connect(lambda _, at: self._edit_current() if at == _VALUE else None)
        return table

    def _take_schemas(self, controller: Message) -> None:
        had_users = any(schema["owner"] == "user" for schema in self.schemas.values())
        self.table.clear()
        self.schemas = schemas_of(controller)
        self.rows = {}
        for name, schema in sorted(self.schemas.items(), key=lambda pair: pair[0].lower()):
            row = self.rows[name] = QTreeWidgetItem(self.table, [name, "", schema.get("unit", "")])
            row.setData(_VALUE, Qt.UserRole, name)
            row.setFlags(row.flags() | Qt.ItemIsEditable)
            row.setForeground(2, QColor(MUTED))
        owners = [schema["owner"] for schema in self.schemas.values()]
        for i, owner in enumerate(_OWNERS):
            self.tabs.setTabEnabled(i, owner in owners)
        if "user" in owners and not had_users:
            self.tabs.setCurrentIndex(0)
        self._filter()

    def _take_values(self, values: Message) -> None:
        for name in self.rows.keys() & values.keys():
            row = self.rows[name]
            changed = values[name] != self.schemas[name].get("default")
            row.setText(0, f"● {name}" if changed else name)
            row.setText(_VALUE, written(values[name]))
            for column in (0, _VALUE):
                row.setForeground(column, QColor(ORANGE if changed else INK))

    def _filter(self) -> None:
        words = self.search.text().lower().split()
        owner = _OWNERS[self.tabs.currentIndex()]
        shown = []
        for name, row in self.rows.items():
            text = f"{name} {self.schemas[name].get('description', '')}".lower()
            found = all(w in text for w in words) if words else self.schemas[name]["owner"] == owner
            row.setHidden(not found)
            shown += [name] * found
        if words and shown:
            best = min(shown, key=lambda n: (n.lower() != words[0], words[0] not in n.lower()))
            self.table.setCurrentItem(self.rows[best], _VALUE)
        else:
            self.table.setCurrentItem(None)
        self._explain()

    def _chosen(self) -> str | None:
        row = self.table.currentItem()
        return row.data(_VALUE, Qt.UserRole) if row else None

    def _explain(self) -> None:
        if name := self._chosen():
            is_list = isinstance(self.schemas[name].get("default"), list)
            self._say(help_text(name, self.schemas[name]) + _NO_SPACES * is_list)
        elif self.search.text().strip():
            self._say("No parameter matches.", MUTED)
        elif self.tabs.isTabEnabled(1):
            self._say("Click a value to change it. ● marks those not at their default.", MUTED)
        else:
            self._say("The user and robot tables come with the controller.", MUTED)

    def _say(self, text: str, color: str = INK) -> None:
        self.help.setStyleSheet(f"color: {color}")
        self.help.setText(text)

    def _edit_current(self) -> None:
        if row := self.table.currentItem():
            self.table.editItem(row, _VALUE)

    def _restore(self) -> None:
        if name := self._chosen():
            self.edit(name, self.schemas[name].get("default"))

    def _usual_file(self) -> Path:
        """Return where a controller started with `f` looks for the table in front."""
        latest = self._connection.latest
        robot, user = saved_files(latest["world"]["robot"]["name"], latest["controller"]["name"])
        return (user, robot, robot.with_name("simulator.yaml"))[self.tabs.currentIndex()]

    def _ask_to_load(self) -> None:
        ask_for_file(self, "Load", str(self._usual_file()), _FILES, self.load)

    def _ask_to_save(self) -> None:
        usual = self._usual_file()
        with contextlib.suppress(OSError):  # the dialog can only offer a folder that exists
            usual.parent.mkdir(parents=True, exist_ok=True)
        ask_for_file(self, "Save", str(usual), _FILES, self.save, saving=True)
