"""StatusLine: what the simulator is doing or waiting for, and how fast it and the window run."""

import time

from PyQt5.QtWidgets import QSizePolicy, QStatusBar

from cheetah.jit.compiler import is_compiling
from robot.process.messages import Message
from sim.gui.colors import GREEN, INK, ORANGE, RED
from sim.gui.connection import Connection
from sim.gui.theme import label

_SILENCE = 1.5  # [s] without a state, after which the simulator counts as held up
_REMARK_SHOWN = 5.0  # [s]


class StatusLine(QStatusBar):
    """Also words the banner over the picture, for what needs the user."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._connection = connection
        self._heard = time.monotonic()
        self._remark = ("", INK)
        self._remark_until = 0.0
        self._light = label(" ●")
        self._color = ""
        self.text = label()
        self.figures = label("", "hint")
        self.text.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self.addWidget(self._light)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.figures)
        connection.on("state", lambda _: setattr(self, "_heard", time.monotonic()))
        connection.on("refusal", lambda reason: self.mention(f"Refused: {reason}", RED))

    def refresh(self, frame_rate: float | None) -> tuple[str, str]:
        """Show how things stand, and return the banner's text and colour."""
        latest = self._connection.latest
        status = latest.get("status", {})
        state = latest.get("state", {})
        text, color = self._situation(status, state)
        self.text.setText(text)
        if color != self._color:
            self._color = color
            self._light.setStyleSheet(f"color: {color}")
        figures = self._figures(status, state)
        if frame_rate:
            figures.append(f"{frame_rate:.0f} frames/s")
        self.figures.setText("   ·   ".join(figures) + " ")
        if time.monotonic() < self._remark_until and color != RED:
            return self._remark
        if color == GREEN:
            return self._hint(state), INK
        return text, RED if color == RED else INK

    def mention(self, text: str, color: str = INK) -> None:
        """Put a remark on the banner for a few seconds."""
        self._remark = (text, color)
        self._remark_until = time.monotonic() + _REMARK_SHOWN

    def _figures(self, status: Message, state: Message) -> list[str]:
        figures = [f"{state.get('time', 0):.{3 if status.get('paused') else 1}f} s"]
        if (
            state.get("time")
            and status["real_time_factor"]
            and not (status["paused"] or self._held_up())
        ):
            figures.append(f"{status['real_time_factor']:.2f}× real time")
        return figures

    def _held_up(self) -> bool:
        return time.monotonic() > self._heard + _SILENCE

    def _situation(self, status: Message, state: Message) -> tuple[str, str]:
        phase = status.get("phase", "compiling")
        if phase == "compiling":
            return "Getting ready. The first run compiles for up to a minute.", ORANGE
        if phase == "starting":
            return "The controller is starting. The first run compiles for up to a minute.", ORANGE
        if phase == "waiting":
            command = status["command"]
            return f"Waiting for a controller. Press Start controller, or run: {command}", ORANGE
        controller = self._connection.latest["controller"]
        if self._held_up() and is_compiling():
            return "Compiling. The first run takes up to a minute.", ORANGE
        if self._held_up():
            return f"Waiting for {controller['name']} to answer. Is it in a debugger?", ORANGE
        if state["estop"]:
            return f"E-stop: {state['estop']}. The legs are damping.", RED
        if status["paused"]:
            return "Paused. P resumes, and N runs one tick.", ORANGE
        mode = dict(controller["modes"]).get((state["report"] or {}).get("control_mode"))
        parts = [controller["name"] or "", mode]
        if status["playing"]:
            parts.append(f"playing a scenario of {status['playing']:g} s")
        return "  ·  ".join(filter(None, parts)), GREEN

    def _hint(self, state: Message) -> str:
        """Say why the robot does not walk, when it is asked to."""
        latest = self._connection.latest
        walking = {name: number for number, name in latest["controller"]["modes"]}.get("Locomotion")
        if walking is None or not any(state["command"]) or latest["status"].get("playing"):
            return ""
        if latest["values"].get("control_mode") != walking:
            return f"To walk, choose the mode Locomotion: press {walking}."
        return "To walk, choose a gait." if latest["values"].get("gait") == "stand" else ""
