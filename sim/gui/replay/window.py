"""ReplayWindow: the picture, the plots and a log's events, over a time slider."""

import functools
import sys
import time

from PyQt5.QtCore import QSize, Qt, QTimer
from PyQt5.QtGui import QMouseEvent
from PyQt5.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QShortcut,
    QSlider,
    QSplitter,
    QStyle,
    QVBoxLayout,
    QWidget,
)

from sim.gui.colors import RED
from sim.gui.plots.panel import FRAME_RATE, PlotPanel
from sim.gui.replay.playback import Playback
from sim.gui.scene.annotations import FORCES, GHOST, SHAPES
from sim.gui.scene.renderer import Renderer
from sim.gui.scene.view import View
from sim.gui.theme import button, label

_SPEEDS = (0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 20.0)
_MAX_EVENTS = 2000  # that are listed: the last ones


def make_view(playback: Playback, renderer: Renderer) -> View:
    """Return the picture. Without the truth, the robot is drawn at the estimate."""
    view = View(playback, renderer)
    playback.notified.connect(lambda text, _: print(text, file=sys.stderr))
    if not playback.has_truth:
        view.layers.discard(GHOST)
        view.captions[FORCES] = "Planned forces"
    return view


class _Slider(QSlider):
    """Jumps to where it is clicked."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        ends = self.minimum(), self.maximum()
        self.setValue(QStyle.sliderValueFromPosition(*ends, event.x(), self.width()))
        super().mousePressEvent(event)


class ReplayWindow(QWidget):
    """Plays at once. `view` may be drawn by anyone."""

    def __init__(self, playback: Playback, renderer: Renderer, title: str, speed: float) -> None:
        super().__init__()
        self.setWindowTitle(f"{title} – Cheetah replay")
        self.playback = playback
        self.playing = True
        self.view = make_view(playback, renderer)
        self.plots = PlotPanel(playback)
        self.slider = _Slider(Qt.Horizontal)
        self.speed = QComboBox()
        self.events = QListWidget()
        self._play = button("Pause", self.toggle, "Space", "primary")
        self.readout = label()
        self.slider.setRange(playback.rows[0], playback.rows[-1])
        self.slider.valueChanged.connect(playback.seek)
        for each in sorted({*_SPEEDS, speed}):
            self.speed.addItem(f"{each:g}×", each)
        self.speed.setCurrentIndex(self.speed.findData(speed))
        self._list_events()
        self._lay_out()
        self._bind_keys()
        playback.on("jump", lambda _: self.plots.history.clear())
        playback.announce()
        self._last_frame = time.perf_counter()
        self.clock = QTimer(self)
        self.clock.timeout.connect(self._next_frame)
        self.clock.start(1000 // FRAME_RATE)

    def open(self, size: QSize) -> None:
        """Appear, with the parts in proportion."""
        self.resize(size)
        self.show()
        self._across.setSizes([size.width() - 280, 280])
        self._down.setSizes([7 * size.height() // 10, size.height() // 4])
        self.view.setFocus()
        self._last_frame = time.perf_counter()

    def toggle(self) -> None:
        """Play or pause. From the end, play starts again."""
        self.playing = not self.playing
        if self.playing and self.playback.finished:
            self.playback.seek(0)

    def step(self, rows: int) -> None:
        """Pause, and move by some ticks."""
        self.playing = False
        self.playback.seek(self.playback.row + rows)

    def refresh(self, elapsed: float) -> None:
        """Show the playback's row, `elapsed` seconds after the last call."""
        playback = self.playback
        header = self.playback.recording.header
        state = playback.latest["state"]
        self.view.advance(elapsed)
        self.view.show_banner(f"E-stop: {state['estop']}" if state["estop"] else "", RED)
        playback.send_samples()
        self.plots.refresh()
        self.slider.blockSignals(True)
        self.slider.setValue(playback.row)
        self.slider.blockSignals(False)
        self._play.setText("Pause" if self.playing else "Play")
        mode = header.controller.modes.get(state["mode"], "") if header else ""
        end = playback.recording.times[playback.rows[-1]]
        self.readout.setText(f"{state['time']:.3f} of {end:.1f} s   {mode}")

    def _next_frame(self) -> None:
        now = time.perf_counter()
        elapsed = now - self._last_frame
        self._last_frame = now
        if self.playing and not self.slider.isSliderDown():
            self.playback.advance(elapsed * self.speed.currentData())
            self.playing = not self.playback.finished
        self.refresh(elapsed)

    def _list_events(self) -> None:
        notes = [(n.time, text) for n in self.playback.recording.notes if (text := str(n.content))]
        for when, text in notes[-_MAX_EVENTS:]:
            item = QListWidgetItem(f"{when:.3f} s   {text.splitlines()[-1]}", self.events)
            item.setData(Qt.UserRole, when)
        self.events.setWordWrap(True)
        self.events.setSpacing(2)
        self.events.itemClicked.connect(self._go_to_event)

    def _go_to_event(self, item: QListWidgetItem) -> None:
        self.playing = False
        self.playback.advance(item.data(Qt.UserRole) - self.playback.clock)

    def _lay_out(self) -> None:
        side = QWidget()
        self._across = QSplitter()
        self._down = QSplitter(Qt.Vertical)
        listing = QVBoxLayout(side)
        bar = QHBoxLayout()
        whole = QVBoxLayout(self)
        listing.addWidget(label("Events: click to go there", "title"))
        listing.addWidget(self.events)
        self._across.addWidget(self.view)
        self._across.addWidget(side)
        side.setVisible(self.events.count() > 0)
        self._down.addWidget(self._across)
        self._down.addWidget(self.plots)
        back = button("◀", lambda: self.step(-1), "One tick back: ←. With Shift, one second")
        ahead = button("▶", lambda: self.step(1), "One tick on: →. With Shift, one second")
        for part in (self._play, back, ahead, self.speed, self.slider, self.readout):
            bar.addWidget(part, part is self.slider)
        for part in (self.slider, self.speed, self.events):
            part.setFocusPolicy(Qt.NoFocus)
        self._play.setFixedWidth(64)
        self.readout.setFixedWidth(220)
        for layout in (listing, whole):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
        bar.setContentsMargins(6, 4, 6, 6)
        bar.setSpacing(6)
        whole.addWidget(self._down, 1)
        whole.addLayout(bar)

    def _bind_keys(self) -> None:
        playback = self.playback
        for key, action in {
            "Space": self.toggle,
            "Left": functools.partial(self.step, -1),
            "Right": functools.partial(self.step, 1),
            "Shift+Left": functools.partial(playback.advance, -1.0),
            "Shift+Right": functools.partial(playback.advance, 1.0),
            "Home": functools.partial(playback.seek, playback.rows[0]),
            "End": functools.partial(playback.seek, playback.rows[-1]),
            "C": lambda: setattr(self.view.camera, "following", not self.view.camera.following),
            "V": self.view.reset_camera,
            "X": lambda: self.view.layers.symmetric_difference_update({SHAPES}),
            "Esc": self.view.setFocus,
            "Ctrl+Q": self.close,
        }.items():
            QShortcut(key, self, action)
