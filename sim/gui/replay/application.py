"""The life of a replay: its window, its screenshot or its video."""

import signal
import sys
from pathlib import Path

from PyQt5.QtWidgets import QApplication

from robot.cli.console import exit_statuses
from robot.log.read.reader import open_recording
from sim.gui.application import open_window, prepare
from sim.gui.replay.framing import frame
from sim.gui.replay.playback import Playback
from sim.gui.replay.video import render
from sim.gui.replay.window import ReplayWindow, make_view
from sim.gui.scene.renderer import Renderer
from sim.gui.screenshot import save_screenshot
from sim.server.window_process import ReplayOptions, WindowOptions


def run_replay(application: QApplication, renderer: Renderer, options: WindowOptions) -> int:
    """Do what `cheetah-sim replay` has asked for, and return an exit status."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # no simulator will end this one
    prepare(application)
    try:
        with exit_statuses(interrupted=1):
            return _show(application, renderer, options, ReplayOptions(**options.replay or {}))
    except SystemExit as ending:
        return int(ending.code or 0)
    finally:
        sys.stdout.flush()


def _show(
    application: QApplication, renderer: Renderer, options: WindowOptions, replay: ReplayOptions
) -> int:
    recording = open_recording(Path(replay.log), replay.run, replay.robot)
    if replay.video:
        playback = Playback(recording, replay.start, replay.end)
        view = make_view(playback, renderer)
        playback.announce()
        frame(view, replay.camera, replay.layers)
        render(playback, view, Path(replay.video), options.size, replay.speed)
        return 0
    playback = Playback(recording, None, replay.end)  # the slider may go back before the start
    playback.seek(Playback(recording, replay.start, replay.end).row)
    window = ReplayWindow(playback, renderer, Path(replay.log).name, replay.speed)
    frame(window.view, replay.camera, replay.layers)
    open_window(application, window, options)
    if not options.screenshot:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: application.quit())
        return application.exec()
    window.playing = False
    for _ in range(2):  # the parts take their sizes, and then draw at them
        application.processEvents()
        window.refresh(0.0)
    window.view.draw_best()
    save_screenshot(window, Path(options.screenshot))
    return 0
