"""Space stops the robot, whatever has the focus. Keys go in where the system's do: at a window."""

import pytest

pytest.importorskip("PyQt5.QtWidgets", reason="the window needs PyQt5", exc_type=ImportError)

from PyQt5 import QtWidgets
from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest

from sim.gui.file_dialog import ask_for_file
from sim.gui.input.keyboard import StopKey


@pytest.fixture
def stops(application):
    key, stops = StopKey(), []
    key.pressed.connect(lambda: stops.append(True))
    application.installEventFilter(key)
    yield stops
    application.removeEventFilter(key)
    application.closeAllWindows()


def focused(widget):
    widget.show()
    widget.activateWindow()
    assert QTest.qWaitForWindowActive(widget)
    return widget


def press(widget, key=Qt.Key_Space, modifier=Qt.NoModifier):
    QTest.keyClick(widget.window().windowHandle(), key, modifier)


@pytest.mark.parametrize(
    "kind", ["QLineEdit", "QPlainTextEdit", "QDoubleSpinBox", "QComboBox", "QTreeWidget", "QDialog"]
)
def test_in_any_widget(stops, kind):
    press(focused(getattr(QtWidgets, kind)()))
    assert len(stops) == 1


def test_in_the_menu_of_a_text_box(stops):
    box = focused(QtWidgets.QLineEdit())
    menu = box.createStandardContextMenu()
    menu.popup(box.pos())
    press(box)
    press(menu)
    assert len(stops) == 2


def test_it_presses_no_button_and_wipes_no_value(stops):
    press(check := focused(QtWidgets.QCheckBox()))
    box = focused(QtWidgets.QLineEdit("0.25"))
    box.selectAll()
    press(box)
    assert len(stops) == 2 and not check.isChecked() and box.text() == "0.25"


def test_a_value_can_be_typed(stops):
    box = focused(QtWidgets.QLineEdit())
    for key in (Qt.Key_1, Qt.Key_Comma, Qt.Key_2):
        press(box, key)
    press(box, modifier=Qt.ShiftModifier)
    assert box.text() == "1,2 " and not stops
    press(box)
    assert box.text() == "1,2  " and stops


def test_in_a_file_dialog_and_in_the_window_behind_it(stops, tmp_path):
    window, chosen = focused(QtWidgets.QWidget()), []
    ask_for_file(window, "Save", str(tmp_path / "a.yaml"), "*.yaml", chosen.append, saving=True)
    dialog = focused(window.findChild(QtWidgets.QFileDialog))
    press(dialog)
    press(focused(window))
    assert len(stops) == 2 and not QtWidgets.QApplication.activeModalWidget()
    QTest.keyPress(focused(dialog).windowHandle(), Qt.Key_Return)  # it is gone by the release
    assert chosen == [tmp_path / "a.yaml"]
