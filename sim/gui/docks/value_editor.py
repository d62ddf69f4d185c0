"""ValueEditor: the editor of a cell whose user data is a parameter's name."""

from collections.abc import Callable
from typing import Any

from PyQt5.QtCore import QModelIndex, Qt
from PyQt5.QtWidgets import QComboBox, QLineEdit, QStyledItemDelegate, QWidget

from robot.parameters.values import choices_of, typed, written
from robot.process.messages import Message


class ValueEditor(QStyledItemDelegate):
    """Offers a list where there is one, and hands what was entered to `edit`, not the table."""

    def __init__(
        self, parent: QWidget, schema: Callable[[str], Message], edit: Callable[[str, Any], None]
    ) -> None:
        super().__init__(parent)
        self._schema = schema
        self._edit = edit

    def createEditor(self, parent: QWidget, option: object, index: QModelIndex) -> QWidget:
        choices = choices_of(self._schema(index.data(Qt.UserRole)))
        if not choices:
            return QLineEdit(index.data(), parent)
        box = QComboBox(parent)
        for choice in choices:
            box.addItem(written(choice), choice)
        box.setCurrentText(index.data())
        box.activated.connect(lambda: (self.commitData.emit(box), self.closeEditor.emit(box)))
        return box

    def setEditorData(self, editor: QWidget, index: QModelIndex) -> None:
        """Leave what is being typed alone, when new values come."""

    def setModelData(self, editor: QWidget, model: object, index: QModelIndex) -> None:
        name = index.data(Qt.UserRole)
        if isinstance(editor, QComboBox) and editor.currentText() != index.data():
            self._edit(name, editor.currentData())
        elif isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            self._edit(name, typed(editor.text(), self._schema(name)))
