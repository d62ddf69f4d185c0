"""JointPanel: one row for each joint, for a controller such as mcspi-ctrl."""

import functools
import math
from typing import Any

from PyQt5.QtCore import QSignalBlocker, Qt
from PyQt5.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QSlider, QWidget

from robot.parameters.values import schemas_of
from robot.process.messages import Message
from sim.gui.connection import Connection
from sim.gui.theme import label

PARAMETERS = ("joint_enable", "joint_target", "joint_kp", "joint_kd")  # each has 12 entries
_JOINTS = [f"{leg} {kind}" for leg in ("FR", "FL", "HR", "HL") for kind in ("ab/ad", "hip", "knee")]
_NOTCH = 0.01  # [rad] of a slider


class JointPanel(QWidget):
    """Shows what is measured, and edits four ordinary user parameters."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._asked: Message = {}  # the values in force, with the edits that are on their way
        self._unanswered = 0
        self.editors: dict[str, list[Any]] = {
            "joint_enable": [QCheckBox(name) for name in _JOINTS],
            "joint_target": [QSlider(Qt.Horizontal) for _ in _JOINTS],
            "joint_kp": [_spin_box(1, 1.0) for _ in _JOINTS],
            "joint_kd": [_spin_box(2, 0.05) for _ in _JOINTS],
        }
        self._angles, self._rates, self._targets = ([label() for _ in _JOINTS] for _ in range(3))
        enable, target, kp, kd = self.editors.values()
        columns = {"Driven": enable, "q": self._angles, "q̇": self._rates, "Target [rad]": target}
        columns |= {"": self._targets, "Kp": kp, "Kd": kd}
        grid = QGridLayout(self)
        grid.setSpacing(4)
        for column, (title, cells) in enumerate(columns.items()):
            grid.addWidget(label(title, "heading"), 0, column)
            for row, cell in enumerate(cells, 1):
                grid.addWidget(cell, row, column)
        for column in (1, 2, 4):
            grid.setColumnMinimumWidth(column, 36)
        grid.setColumnStretch(3, 1)
        grid.setRowStretch(len(_JOINTS) + 1, 1)
        for name, editors in self.editors.items():
            for joint, editor in enumerate(editors):
                changed = editor.toggled if name == "joint_enable" else editor.valueChanged
                changed.connect(functools.partial(self._edit, name, joint))
        connection.on("values", lambda _: self._show_values())

    @staticmethod
    def suits(controller: Message) -> bool:
        """Return whether a controller has the parameters that it edits."""
        schemas = schemas_of(controller)
        return all(schemas.get(name, {}).get("maxItems") == len(_JOINTS) for name in PARAMETERS)

    def refresh(self) -> None:
        """Show the latest measurements."""
        if state := self._connection.latest.get("state"):
            for cells, field in ((self._angles, "q"), (self._rates, "qd")):
                for joint, cell in enumerate(cells):
                    cell.setText(f"{state[field][joint // 3][joint % 3]:.2f}")

    def _edit(self, name: str, joint: int, value: float) -> None:
        entries = self._asked[name] = list(self._asked[name])
        entries[joint] = round(value * _NOTCH, 6) if name == "joint_target" else value
        self._unanswered += 1
        self._connection.ask("set", self._answered, self._refused, values={name: entries})

    def _answered(self, _: object) -> None:
        self._unanswered -= 1
        self._show_values()

    def _refused(self, reason: str) -> None:
        self._connection.receive({"topic": "refusal", "data": reason})
        self._answered(None)

    def _show_values(self) -> None:
        latest = self._connection.latest
        if self._unanswered or not self.suits(latest["controller"]):
            return
        self._asked = dict(latest["values"])
        robot = latest["world"]["robot"]
        schemas = schemas_of(latest["controller"])
        for name, editors in self.editors.items():
            for joint, (editor, value) in enumerate(zip(editors, self._asked[name], strict=True)):
                with QSignalBlocker(editor):
                    if name == "joint_enable":
                        editor.setChecked(value)
                    elif name == "joint_target":
                        low, high = (
                            robot[end][joint // 3][joint % 3] for end in ("q_min", "q_max")
                        )
                        editor.setRange(*(round(_within_a_turn(q) / _NOTCH) for q in (low, high)))
                        editor.setValue(round(value / _NOTCH))
                        self._targets[joint].setText(f"{value:.2f}")
                    else:
                        editor.setMaximum(schemas[name]["items"].get("maximum", 1e4))
                        editor.setValue(value)


def _within_a_turn(angle: float) -> float:
    return min(max(angle, -math.tau), math.tau)


def _spin_box(decimals: int, step: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setDecimals(decimals)
    box.setSingleStep(step)
    box.setKeyboardTracking(False)  # 100 must not act as 1 and 10 on its way
    box.setFixedWidth(62)
    return box
