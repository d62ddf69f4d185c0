"""DrivingPanel: the e-stop, modes and gaits, and the operator's keys and sticks."""

import dataclasses
import functools

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QSlider, QVBoxLayout, QWidget

from robot.parameters.values import choices_of, schemas_of
from robot.process.messages import Message
from sim.gui.connection import Connection
from sim.gui.docks.choices import Choices
from sim.gui.docks.key_map import KeyMap
from sim.gui.input.gamepad import Gamepad, PadState
from sim.gui.input.keyboard import Keyboard
from sim.gui.theme import button, label

_SIDEWAYS = 0.5  # top sideways speed ÷ top speed
_TURNING = 1.5  # [rad/s] the top yaw rate
_D_PAD = {"up": 1, "down": -1, "right": 1, "left": -1}
_PAD_HELP = (
    "Left stick walks, right stick turns. The d-pad picks a gait, or points at a mode "
    "for Start to enter. Back is the e-stop."
)


class DrivingPanel(QWidget):
    """Sends the operator's input only when it changes, so a script can drive while it is idle."""

    def __init__(self, connection: Connection, keyboard: Keyboard, gamepad: Gamepad) -> None:
        super().__init__()
        self._connection = connection
        self._keyboard = keyboard
        self._gamepad = gamepad
        self._pad = PadState()
        self.estop = button("", self._press_or_release, "Damp the legs at once (Space)", "estop")
        self.estop.setCheckable(True)
        self.modes = Choices(connection, "Mode", "control_mode", 2, 10)
        self.gaits = Choices(connection, "Gait", "gait", 3, 9)
        self._keys = KeyMap()
        self._command = label("", "hint")
        self.speed = QSlider(Qt.Horizontal)
        self._speed_text = label()
        self.speed.setFocusPolicy(Qt.NoFocus)
        self.speed.setRange(1, 40)  # [0.1 m/s]
        self.speed.setValue(8)
        self._pad_text = label("", "hint", wrap=True)
        column = QVBoxLayout(self)
        column.setSpacing(5)
        for part in (
            self.estop,
            self.modes,
            self.gaits,
            label("Keys, or the arrows", "heading"),
            self._keys,
        ):
            column.addWidget(part)
        for part in (self._speed_text, self.speed, self._command, self._pad_text):
            column.addWidget(part)
        column.addStretch()
        self._sent = self._input()
        keyboard.on_change = self.send
        keyboard.stop_key.pressed.connect(lambda: connection.ask("estop"))
        keyboard.actions["G"] = lambda: self.gaits.shift(1, wrap=True)
        for digit in range(10):
            keyboard.actions[str(digit)] = functools.partial(self.modes.choose, digit)
        connection.on("controller", self._take_controller)
        self.refresh()

    def poll(self) -> None:
        """Read the gamepad, and act on it."""
        before = self._pad
        self._pad = self._gamepad.read()
        for name in self._pad.buttons - before.buttons:
            if name == "back":
                self._connection.ask("estop")
            elif name in ("up", "down"):
                self.modes.point(_D_PAD[name])
            elif name == "start":
                self.modes.confirm()
            elif name in ("left", "right"):
                self.gaits.shift(_D_PAD[name])
        self.send()

    def send(self) -> None:
        """Say what the operator wants, if that has changed."""
        if (wanted := self._input()) != self._sent:
            self._sent = wanted
            self._connection.ask("drive", **wanted)
            self._keys.show_sticks(wanted["left_stick"], wanted["right_stick"])

    def refresh(self) -> None:
        """Bring its words up to date."""
        state = self._connection.latest.get("state", {})
        pad = self._gamepad
        self.estop.setChecked(bool(state.get("estop")))
        self.modes.set_in_force(not state.get("estop"))
        self.estop.setText("Release e-stop" if state.get("estop") else "E-STOP  (Space)")
        self._speed_text.setText(f"Top speed {self.speed.value() / 10:.1f} m/s")
        vx, vy, yaw = state.get("command", (0, 0, 0))
        self._command.setText(f"Asked: {vx:z.1f}, {vy:z.1f} m/s, {yaw:z.1f} rad/s")
        idle = pad.problem or "No gamepad. Plug one in at any time."
        self._pad_text.setText(f"{pad.name}. {_PAD_HELP}" if pad.name else idle)

    def _input(self) -> Message:
        keys = self._keyboard
        pad = self._pad
        top = self.speed.value() / 10
        right = keys.axis("E", "Q") or pad.left_stick[0]
        ahead = keys.axis("W", "S") or pad.left_stick[1]
        clockwise = keys.axis("D", "A") or pad.right_stick[0]
        return dataclasses.asdict(pad) | {
            "velocity": (top * ahead, 0.0 - _SIDEWAYS * top * right, 0.0 - _TURNING * clockwise),
            "left_stick": (right, ahead),
            "right_stick": (clockwise, pad.right_stick[1]),
            "buttons": sorted(pad.buttons - _D_PAD.keys()),
        }

    def _press_or_release(self) -> None:
        stopped = self._connection.latest.get("state", {}).get("estop")
        self._connection.ask("release" if stopped else "estop")

    def _take_controller(self, controller: Message) -> None:
        # A number that is shown is the mode's key.
        self.modes.offer({n: f"{n} {name}" if n < 10 else name for n, name in controller["modes"]})
        gaits = choices_of(schemas_of(controller).get("gait", {}))
        self.gaits.offer({name: str(name).replace("_", " ") for name in gaits})
