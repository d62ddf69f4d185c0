"""python -m sim.gui [OPTIONS AS JSON]: open the window, or say what is missing for it."""

import json
import os
import signal
import sys
from typing import Any, NoReturn

from sim.server.window_process import HEADLESS_ADVICE, WindowOptions

_QT_PACKAGES = (
    "libdbus-1-3 libfontconfig1 libgl1 libglib2.0-0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xfixes0 libxcb-xinerama0 "
    "libxkbcommon-x11-0"
)
_GET_QT_LIBRARIES = f"On Debian or Ubuntu: sudo apt install {_QT_PACKAGES}"
_GET_QT = (
    'Install it with: pip install "PyQt5!=5.15.12" pyqtgraph PyOpenGL\n'
    "On Arm Linux, where pip has no PyQt5: sudo apt install python3-pyqt5, and make the "
    "environment with --system-site-packages."
)
_GET_OPENGL = "On Debian or Ubuntu, this draws in software: sudo apt install libgl1 libgl1-mesa-dri"


def main(options: WindowOptions) -> NoReturn:
    """Run the window to its end."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the simulator, and that ends this
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would spin on its cores
    application = _start_qt()
    try:
        from sim.gui.application import run_window
        from sim.gui.replay.application import run_replay
        from sim.gui.robot_mode.window import run_robot_window
        from sim.gui.scene.renderer import NoOpenGLError, Renderer
    except (ImportError, AttributeError) as error:  # PyOpenGL raises either without libGL
        _give_up(f"a library of the window does not load: {error}", f"{_GET_QT}\n{_GET_OPENGL}")
    try:
        renderer = Renderer()
    except NoOpenGLError as error:
        _give_up(f"the window needs OpenGL 2.1, and {error}", _GET_OPENGL)
    run = run_replay if options.replay else run_robot_window if options.attachment else run_window
    status = run(application, renderer, options)
    os._exit(status)  # Qt's and OpenGL's objects can crash when Python frees them in its own order


def _start_qt() -> Any:
    try:
        from PyQt5.QtCore import Qt, QtMsgType, qInstallMessageHandler
        from PyQt5.QtWidgets import QApplication
    except ModuleNotFoundError:
        _give_up("the window needs PyQt5, which is not installed", _GET_QT)
    except ImportError as error:
        _give_up(f"Qt lacks a system library: {error}", _GET_QT_LIBRARIES)
    said: list[str] = []

    def before_abort(kind: QtMsgType, _: object, text: str | None) -> None:
        if kind != QtMsgType.QtFatalMsg:
            said[:] = [*said[-5:], text or ""]
        elif any("could not connect to display" in line for line in said):
            _give_up(
                f"there is no display at DISPLAY={os.environ.get('DISPLAY', '')}",
                "Run this on a desktop, through `ssh -X`, or under `xvfb-run` for a --screenshot.",
            )
        elif "GL" in (text or ""):
            _give_up(f"the window needs OpenGL 2.1, and Qt says: {text}", _GET_OPENGL)
        else:
            _give_up(f"Qt cannot run: {said[-1] if said else text}", _GET_QT_LIBRARIES)

    qInstallMessageHandler(before_abort)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    return QApplication(["cheetah-sim"])


def _give_up(problem: str, remedy: str) -> NoReturn:
    print(f"Error: {problem.rstrip('.')}.\n{remedy}\n{HEADLESS_ADVICE}", file=sys.stderr)
    os._exit(1)


main(WindowOptions(**json.loads(sys.argv[1]) if sys.argv[1:] else {}))
