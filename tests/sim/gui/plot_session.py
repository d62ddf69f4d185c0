"""Use the plots of a replay with the X server's own mouse, and print what they show, as JSON."""

import json
import os
import sys
from pathlib import Path

from PyQt5.QtCore import QPoint, QSize, Qt
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication

from robot.log.read.reader import open_recording
from sim.gui.replay.playback import Playback
from sim.gui.replay.window import ReplayWindow
from sim.gui.scene.renderer import Renderer
from tests.programs import until, xdotool

log, signal, export = sys.argv[1:]
application = QApplication([])
playback = Playback(open_recording(Path(log), None, None), None, None)
window = ReplayWindow(playback, Renderer(), "plots", 1.0)
window.playing = False
playback.seek(playback.rows[-1])
window.open(QSize(1024, 700))
QTest.qWaitForWindowExposed(window)
plots, chart = window.plots, window.plots.chart


def use(widget, place, *action, done):
    at = widget.mapToGlobal(place)
    xdotool("mousemove", str(at.x()), str(at.y()), *action)
    until(lambda: QTest.qWait(20) or done())


plots.search.setText(signal)
row = plots.names.visualItemRect(plots.names.findItems(signal, Qt.MatchExactly)[0])
use(plots.names.viewport(), row.center(), "click", "1", done=lambda: signal in plots.colors)
middle = chart.rect().center()
use(chart, middle, "click", "--repeat", "6", "--delay", "5", "4", done=lambda: chart.span < 1.4)
use(chart, middle + QPoint(30, 0), done=lambda: signal in chart.readings)
plots.export(Path(export))
shown = {
    "panels": [list(panel.curves) for panel in chart.panels],
    "ranges": [panel.plot.viewRange() for panel in chart.panels],
    "readings": chart.readings,
    "captions": [each.text() for panel in chart.panels for each in panel.captions.values()],
}
print(json.dumps(shown), flush=True)
os._exit(0)
