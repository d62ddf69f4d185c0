"""Sliders: one for each number of the chosen parameter, if those have a range."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QWheelEvent
from PyQt5.QtWidgets import QGridLayout, QSlider, QWidget

from robot.process.messages import Message
from sim.gui.scene.solids import Array
from sim.gui.theme import empty, label

_STEPS = 200
_MOST = 3  # entries of a list
_WIDEST = 200  # × the default: a bound beyond that only keeps out nonsense
_LOGARITHMIC = 10  # the ratio of its ends from which a slider's steps are factors


def slider_values(schema: Message, default: Any) -> Array | None:
    """Return what a number's slider gives at each step, or None if it has no useful range."""
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if schema.get("type") != "number" or low is None or high is None or low >= high:
        return None
    if high - low > _WIDEST * (abs(default) or 0.1):
        return None
    spaced = np.geomspace if low > 0 and high > _LOGARITHMIC * low else np.linspace
    values = np.array([float(f"{x:.3g}") for x in spaced(low, high, _STEPS + 1).round(12)])
    inside = (values > schema.get("exclusiveMinimum", -np.inf)) & (
        values < schema.get("exclusiveMaximum", np.inf)
    )
    return values[inside].clip(low, high)


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the table must never change a gain."""
        event.ignore()


class Sliders(QWidget):
    """A value is asked for when its handle is let go, so the robot gets none of those between."""

    def __init__(self, edit: Callable[[str, Any], None]) -> None:
        super().__init__()
        self.sliders: list[QSlider] = []
        self.name: str | None = None
        self._edit = edit
        self._scales: list[Array] = []
        self._readouts: list[Any] = []
        self._value: Any = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(2, 0, 2, 0)
        self._grid.setVerticalSpacing(2)
        self.hide()

    def offer(self, name: str | None, schema: Message) -> None:
        """Make the sliders of a parameter, or with none, take them away."""
        empty(self._grid)
        self.name = name
        self._scales = _scales(schema)
        self.sliders = [_Slider(Qt.Horizontal) for _ in self._scales]
        self._readouts = [label() for _ in self._scales]
        for row, (slider, scale) in enumerate(zip(self.sliders, self._scales, strict=True)):
            slider.setRange(0, len(scale) - 1)
            slider.setPageStep(_STEPS // 50)
            slider.setTracking(False)
            slider.setFocusPolicy(Qt.NoFocus)
            slider.sliderMoved.connect(functools.partial(self._preview, row))
            slider.valueChanged.connect(functools.partial(self._ask, row))
            self._readouts[row].setMinimumWidth(48)
            self._readouts[row].setAlignment(Qt.AlignRight | Qt.AlignVCenter)
            ends = (label(f"{end:g}", "hint") for end in scale[[0, -1]])
            for column, part in enumerate((next(ends), slider, next(ends), self._readouts[row])):
                self._grid.addWidget(part, row, column)
        self.setVisible(bool(self.sliders))

    def show_value(self, value: Any) -> None:
        """Put the handles at the value in force."""
        self._value = value
        for row, (slider, number) in enumerate(zip(self.sliders, np.ravel(value), strict=False)):
            if not slider.isSliderDown():
                slider.blockSignals(True)
                slider.setValue(int(np.abs(self._scales[row] - number).argmin()))
                slider.blockSignals(False)
                self._readouts[row].setText(f"{number:.4g}")

    def _preview(self, row: int, step: int) -> None:
        self._readouts[row].setText(f"{self._scales[row][step]:.4g}")

    def _ask(self, row: int, step: int) -> None:
        number = float(self._scales[row][step])
        is_list = isinstance(self._value, list)
        value = [*self._value[:row], number, *self._value[row + 1 :]] if is_list else number
        self._edit(self.name or "", value)


def _scales(schema: Message) -> list[Array]:
    default = schema.get("default")
    entries = schema.get("prefixItems", [schema])
    defaults = default if isinstance(default, list) else [default]
    if schema.get("at_start") or None in defaults or not len(entries) == len(defaults) <= _MOST:
        return []
    scales = [slider_values(*pair) for pair in zip(entries, defaults, strict=True)]
    found = [scale for scale in scales if scale is not None]
    return found if len(found) == len(scales) else []
