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
from robot.parameters.groups import GROUPS, OTHER, OWN
from robot.parameters.values import defaults_of, help_text, schemas_of, written
from robot.process.messages import Message
from sim.gui.colors import INK, MUTED, ORANGE, RED
from sim.gui.connection import Connection
from sim.gui.docks.sliders import Sliders
from sim.gui.docks.value_editor import ValueEditor
from sim.gui.file_dialog import ask_for_file
from sim.gui.theme import button, label

_OWNERS = ("user", "robot", "simulator")
_VALUE = 1  # its column
_SHORT = 30  # rows of a table whose groups all begin open
_NO_SPACES = " Type a list as 1,2,3: Space is the e-stop."
_FILES = "Parameter files (*.yaml *.yml);;All files (*)"


class ParameterPanel(QWidget):
    """A cell only ever shows the value in force: an edit is a request to its owner."""

    def __init__(self, connection: Connection, view: QWidget) -> None:
        super().__init__()
        self.schemas: dict[str, Message] = {}
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.groups: dict[str, QTreeWidgetItem] = {}
        self.sliders = Sliders(self.edit)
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
        actions.addWidget(button("Save…", self._ask_to_save, "Save what you changed in this table"))
        column = QVBoxLayout(self)
        column.setSpacing(5)
        for part in (self.search, self.tabs, self.table, self.sliders, self.help):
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
            self._refused,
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
        """Save what differs from the defaults in the table that is in front."""
        owner = _OWNERS[self.tabs.currentIndex()]
        values = self._connection.latest["values"]
        names = [name for name in values if self.schemas[name]["owner"] == owner]
        try:
            own = {name: values[name] for name in names}
            save_parameter_file(path, own, owner, others=values, defaults=defaults_of(self.schemas))
            self._say(f"Saved the {owner} parameters that are not at their defaults in {path}.")
        except InputError as error:
            self._say(str(error), RED)

    def resizeEvent(self, event: object) -> None:
        self.table.setColumnWidth(_VALUE, int(0.29 * self.width()))
        self.table.setColumnWidth(2, int(0.17 * self.width()))

    def _make_table(self) -> QTreeWidget:
        table = QTreeWidget()
        table.setHeaderLabels(["Name", "Value", "Unit"])
        table.setIndentation(12)
        table.setExpandsOnDoubleClick(False)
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
        table.itemClicked.connect(self._click)
        return table

    def _click(self, row: QTreeWidgetItem, column: int) -> None:
        if row.childCount():
            row.setExpanded(not row.isExpanded())
        elif column == _VALUE:
            self._edit_current()

    def _refused(self, reason: str) -> None:
        self._say(f"Refused. {reason}", RED)
        self._place_sliders()

    def _place_sliders(self) -> None:
        if self.sliders.name in (values := self._connection.latest.get("values", {})):
            self.sliders.show_value(values[self.sliders.name])

    def _add_group(self, title: str) -> QTreeWidgetItem:
        heading = QTreeWidgetItem(self.table, [title])
        heading.setFlags(Qt.ItemIsEnabled)
        font = self.table.font()
        font.setBold(True)
        heading.setFont(0, font)
        heading.setFirstColumnSpanned(True)
        return heading

    def _take_schemas(self, controller: Message) -> None:
        had_users = any(schema["owner"] == "user" for schema in self.schemas.values())
        self.table.setCurrentItem(None)
        self.table.clear()
        self.schemas = schemas_of(controller)
        self.rows = {}
        self.groups = {title: self._add_group(title) for title in GROUPS}
        for name, schema in sorted(self.schemas.items(), key=lambda pair: pair[0].lower()):
            group = self.groups.get(schema.get("group", OTHER), self.groups[OTHER])
            row = self.rows[name] = QTreeWidgetItem(group, [name, "", schema.get("unit", "")])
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
        self._mark_groups()
        self._place_sliders()

    def _mark_groups(self) -> None:
        """A closed group still shows that something in it has been changed."""
        for title, group in self.groups.items():
            changed = any(row.text(0).startswith("●") for row in _shown_in(group))
            group.setText(0, f"{title}  ●" if changed else title)

    def _filter(self) -> None:
        words = self.search.text().lower().split()
        owner = _OWNERS[self.tabs.currentIndex()]
        shown = []
        for name, row in self.rows.items():
            text = f"{name} {self.schemas[name].get('description', '')}".lower()
            found = all(w in text for w in words) if words else self.schemas[name]["owner"] == owner
            row.setHidden(not found)
            shown += [name] * found
        filled = [group for group in self.groups.values() if _shown_in(group)]
        for group in self.groups.values():
            group.setHidden(group not in filled)
            first = group in filled[:1] or group is self.groups[OWN]
            group.setExpanded(bool(words) or len(shown) <= _SHORT or first)
        self._mark_groups()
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
        self.sliders.offer(self._chosen(), self.schemas.get(self._chosen() or "", {}))
        self._place_sliders()
        if name := self._chosen():
            is_list = isinstance(self.schemas[name].get("default"), list)
            self._say(help_text(name, self.schemas[name]) + _NO_SPACES * is_list)
        elif self.search.text().strip():
            self._say("No parameter matches.", MUTED)
        elif self.tabs.isTabEnabled(1):
            self._say(
                "Click a value to type it, or a name for its slider.\n● marks a change.",
                MUTED,
            )
        else:
            self._say("The user and robot tables come with the controller.", MUTED)

    def _say(self, text: str, color: str = INK) -> None:
        self.help.setStyleSheet(f"color: {color}")
        self.help.setText(text)

    def _edit_current(self) -> None:
        if self._chosen():
            self.table.editItem(self.table.currentItem(), _VALUE)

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


def _shown_in(group: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [row for row in map(group.child, range(group.childCount())) if not row.isHidden()]
