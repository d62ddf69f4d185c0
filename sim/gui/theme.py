"""The window's style, and the few widgets that all its parts use."""

from collections.abc import Callable

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor, QFont, QPalette
from PyQt5.QtWidgets import QApplication, QLabel, QLayout, QPushButton

from sim.gui.colors import BLUE, INK, LINE, MUTED, PANEL, PAPER, RED

_STYLE = f"""
QMainWindow::separator {{ background: {LINE}; width: 1px; height: 1px; }}
QToolBar {{ background: {PANEL}; border: 0; border-bottom: 1px solid {LINE};
    spacing: 4px; padding: 4px 6px; }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 4px 5px; }}
QStatusBar {{ border-top: 1px solid {LINE}; }}
QStatusBar::item {{ border: 0; }}
QLabel#title {{ background: #e6eaef; padding: 4px; font-weight: bold; }}
QPushButton {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 4px;
    padding: 4px 9px; }}
QPushButton:hover {{ border-color: {BLUE}; }}
QPushButton:pressed {{ background: #dde7f5; }}
QPushButton:checked, QPushButton#primary {{ background: {BLUE}; border-color: {BLUE};
    color: white; }}
QPushButton:disabled, QPushButton#primary:disabled {{ background: {PANEL}; color: #a3acb8;
    border-color: {LINE}; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; right: 3px; }}
QPushButton#menu {{ padding-right: 18px; }}
QPushButton#arrow {{ padding: 4px 0; min-width: 16px; max-width: 16px; }}
QPushButton#choice {{ padding: 4px 2px; }}
QPushButton#estop {{ background: {RED}; border: 2px solid #a82c27; border-radius: 8px;
    color: white; font-size: 18px; font-weight: bold; min-height: 48px; }}
QPushButton#estop:checked {{ background: #fbe3b4; border-color: #d79a2b; color: {INK}; }}
QLabel#heading {{ color: {MUTED}; font-weight: bold; padding-top: 4px; }}
QLabel#hint {{ color: {MUTED}; }}
QLabel#error {{ color: {RED}; }}
QLineEdit {{ border: 1px solid {LINE}; border-radius: 4px; padding: 3px 5px; }}
QLineEdit:focus {{ border-color: {BLUE}; }}
QTreeWidget QLineEdit, QAbstractSpinBox QLineEdit {{ padding: 0; border-radius: 0; }}
QTreeWidget, QListWidget, QPlainTextEdit {{ border: 1px solid {LINE}; }}
QTreeWidget::item {{ padding: 2px 0; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: 0;
    border-bottom: 1px solid {LINE}; padding: 3px; }}
"""


def apply_theme(application: QApplication) -> None:
    """Look the same on every desktop."""
    application.setStyle("Fusion")
    palette = QPalette(QColor(PANEL), QColor(PANEL))
    for role, color in {
        QPalette.WindowText: INK,
        QPalette.Text: INK,
        QPalette.ButtonText: INK,
        QPalette.Base: PAPER,
        QPalette.AlternateBase: "#f7f9fb",
        QPalette.Highlight: "#d5e4f7",
        QPalette.HighlightedText: INK,
    }.items():
        palette.setColor(role, QColor(color))
    application.setPalette(palette)
    font = QFont(application.font())
    font.setPixelSize(12)
    application.setFont(font)
    application.setStyleSheet(_STYLE)


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Return a label that never takes its text for markup."""
    made = QLabel()
    made.setTextFormat(Qt.PlainText)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    made.setText(text)
    return made


def button(text: str, action: Callable[[], object], tip: str = "", style: str = "") -> QPushButton:
    """Return a button that leaves the keyboard to the driving."""
    made = QPushButton(text.replace("&", "&&"))
    made.setFocusPolicy(Qt.NoFocus)
    made.setObjectName(style)
    made.setToolTip(tip)
    made.clicked.connect(lambda: action())
    return made


def empty(layout: QLayout) -> None:
    """Remove a layout's widgets."""
    while item := layout.takeAt(0):
        item.widget().hide()
        item.widget().deleteLater()
