"""Asking for a file, with the e-stop still in reach."""

from collections.abc import Callable
from pathlib import Path

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QFileDialog, QWidget


def ask_for_file(
    parent: QWidget,
    title: str,
    start: str,
    pattern: str,
    chosen: Callable[[Path], object],
    saving: bool = False,
) -> None:
    """Show a dialog, and call `chosen` when the user has picked a file.

    A modal dialog would block the e-stop's button, and the desktop's own would keep its key.
    """
    dialog = QFileDialog(parent, title, start, pattern)
    dialog.setOption(QFileDialog.DontUseNativeDialog)
    dialog.setAttribute(Qt.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptSave if saving else QFileDialog.AcceptOpen)
    dialog.setFileMode(QFileDialog.AnyFile if saving else QFileDialog.ExistingFile)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.show()
