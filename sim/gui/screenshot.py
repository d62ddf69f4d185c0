"""Saving a picture of a window."""

from pathlib import Path

from PyQt5.QtCore import QBuffer
from PyQt5.QtWidgets import QWidget

from cheetah.files.kinds import SCREENSHOT
from cheetah.files.outputs import replacing


def save_screenshot(window: QWidget, path: Path) -> None:
    """Write it in the format of the path's suffix, or else as PNG."""
    picture = QBuffer()  # Qt would not say why a file cannot be written
    with replacing(path, SCREENSHOT) as draft:
        if not window.grab().save(picture, path.suffix[1:].upper() or "PNG"):
            raise OSError("Qt lacks that format")
        draft.write_bytes(picture.data().data())
