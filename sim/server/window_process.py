"""The window as the simulator sees it: another program, so that Qt never holds up a tick."""

import contextlib
import dataclasses
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from cheetah.files.errors import InputError
from cheetah.files.kinds import SCREENSHOT
from cheetah.files.outputs import check_output, check_suffix
from robot.process.messages import LinkError
from robot.process.spawn import module_command, spawn

if TYPE_CHECKING:
    from sim.scenario.format import Scenario

PICTURES = ("", ".png", ".jpg", ".jpeg", ".bmp")
_LATEST_SCREENSHOT = 5.0  # [s] into a scenario, unless a time is given
HEADLESS_ADVICE = "Or run without a window: add --headless, or try `cheetah-sim run demo`."


@dataclasses.dataclass(frozen=True)
class WindowOptions:
    """How the window opens."""

    size: tuple[int, int] | None = None  # [px]; by default it suits the screen
    screenshot: str | None = None  # a file to save the window to, before it closes
    screenshot_at: float | None = None  # [s] of simulated time; None for as soon as it is drawn
    attachment: dict[str, Any] | None = None  # an Attachment's fields, for a real robot
    replay: dict[str, Any] | None = None  # a ReplayOptions's fields, for a log

    def command(self) -> list[str]:
        """Return the command that opens this window."""
        return module_command("sim.gui", dataclasses.asdict(self))


def window_options(
    headless: bool,
    size: tuple[int, int] | None,
    screenshot: Path | None,
    at: float | None,
    playing: "Scenario | None",
) -> WindowOptions | None:
    """Return the window that the command line asks for, if any, or say why there can be none."""
    if headless and (screenshot or size):
        raise InputError("--screenshot and --size need the window, so leave out --headless")
    check_suffix(screenshot, PICTURES)
    check_output(screenshot, SCREENSHOT)
    if screenshot and playing:
        at = min(playing.duration / 2, _LATEST_SCREENSHOT) if at is None else at
        if not 0 <= at <= playing.duration:
            raise InputError(f"--at: got {at}; expected from 0 to {playing.duration:g} (s)")
    elif at is not None:
        raise InputError("--at needs --screenshot, and --demo or --scenario")
    if headless:
        return None
    _require_display()
    return WindowOptions(size, str(screenshot) if screenshot else None, at)


def has_display() -> bool:
    """Return whether Qt has been told of a screen."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, screens))


def _require_display() -> None:
    if not has_display():
        raise OSError(
            "there is no display for the window: DISPLAY is not set.\n"
            "Run this on a desktop, through `ssh -X`, or under `xvfb-run` for a --screenshot.\n"
            + HEADLESS_ADVICE
        )


class WindowProcess:
    """Starts the window, notices when it closes, and never leaves it behind."""

    def __init__(self, options: WindowOptions | None, endless: bool) -> None:
        self.closed = False  # so the run should end
        self._options = options
        self._dispensable = not (endless or (options and options.screenshot))
        self._outlived = False  # whether the run would go on if the window crashed
        self._process: subprocess.Popen[bytes] | None = None
        self._run_over = threading.Event()

    def __enter__(self) -> Self:
        return self

    def open(self) -> None:
        """Start it, unless the run is headless."""
        if self._options:
            job = dataclasses.asdict(self._options)
            self._process = spawn("sim.gui", job, detached=False, stdout=subprocess.PIPE)
            threading.Thread(target=self._watch, args=[self._process], daemon=True).start()

    def wait_until_shown(self) -> None:
        """Return once it is on the screen, or has failed to get there."""
        if self._process and self._process.stdout and not self._process.stdout.readline():
            self.closed = True
        self._outlived = self._dispensable and not self.closed

    @contextlib.contextmanager
    def ending_the_run(self) -> Iterator[None]:
        """Mark the run's end, after which the window's closing interrupts nothing."""
        try:
            yield
        finally:
            self._run_over.set()

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> bool:
        self._run_over.set()
        if not self._process:
            return False
        try:
            report, _ = self._process.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            report, _ = self._process.communicate()
        interrupted = self.closed and kind is KeyboardInterrupt
        if kind is None or interrupted:
            print(report.decode().lstrip(), end="")
            if (status := self._process.returncode) < 0 and not self._outlived:
                raise LinkError(f"the window was ended by {signal.Signals(-status).name}")
            if status and not self._outlived:
                sys.exit(status)  # it has said why
        return interrupted

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        if process.wait() and self._outlived:
            print("The window has died. The scenario goes on without it.", file=sys.stderr)
            return
        self.closed = True
        if not self._run_over.wait(1.0):  # held up by the compiler, or a controller in a debugger
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


@dataclasses.dataclass(frozen=True)
class ReplayOptions:
    """What the window's program is to show of a log, and where."""

    log: str
    run: int | None = None
    robot: str | None = None
    start: float | None = None  # [s]
    end: float | None = None
    speed: float = 1.0
    camera: str | None = None
    layers: str | None = None
    video: str | None = None  # a file to render to, in place of the window
