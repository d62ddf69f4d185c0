"""Toolbar: the controller, time, disturbances, and the choice of robot, condition and terrain."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import cast

from PyQt5.QtWidgets import (
    QDoubleSpinBox,
    QGridLayout,
    QMenu,
    QPushButton,
    QToolBar,
    QWidget,
    QWidgetAction,
)

from robot.panel.protocol import Arguments, Op
from robot.process.messages import Message
from sim.gui.connection import Connection
from sim.gui.file_dialog import ask_for_file
from sim.gui.input.keyboard import Keyboard
from sim.gui.theme import button, label

_SPEEDS = (0.02, 0.1, 0.25, 0.5, 1, 2, 5, 100)


class MenuToolbar(QToolBar):
    """What the window needs of any toolbar."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setMovable(False)

    def add_menu(self, text: str, tip: str) -> QMenu:
        """Add a button that drops a menu, and return the menu."""
        made = button(text, lambda: None, tip, "menu" if text else "arrow")
        made.setMenu(QMenu(made))
        self.addWidget(made)
        return made.menu()


class Toolbar(MenuToolbar):
    """Its buttons show what the simulator says, not what was last clicked."""

    def __init__(self, connection: Connection, keyboard: Keyboard) -> None:
        super().__init__("Simulation")
        self._connection = connection
        self._keyboard = keyboard
        ask = connection.ask
        self._usual_speed: float | None = None  # while a key holds another
        self.start = self._button("Start controller", self._start_or_stop, "", "Ctrl+Enter")
        self.start.setObjectName("primary")
        self._controllers = self.add_menu("", "Start another controller")
        self.addSeparator()
        self.pause = self._button("Pause", self._toggle_pause, "Stop time, or let it run", "P")
        step = self._button("Step", lambda: ask("step"), "Run one tick", "N")
        self._speeds = self.add_menu("1×", "Speed of time. Hold T to hurry, Y to slow down")
        for speed in _SPEEDS:
            _add(self._speeds, f"{speed:g}×", functools.partial(self._set, simulation_speed=speed))
        self._button("Reset", lambda: ask("reset"), "Start again, with the same parameters", "R")
        self.addSeparator()
        kick = self._button("Kick", self._kick, "Add a velocity to the trunk", "X")
        self._kick_fields = _kick_fields(self.add_menu("", "Choose the kick"))
        home = self._button("Go home", lambda: ask("go_home"), "Put the robot back, upright", "H")
        self.stand = self._button(
            "Test stand", self._toggle_stand, "Hold the trunk in the air", "B"
        )
        self._needing_time = step, kick, home
        self.addSeparator()
        self._robots = self.add_menu("Robot", "Change the robot")
        self._conditions = self.add_menu("Condition", "Change how worn the robot is")
        self._terrains = self.add_menu("Terrain", "Change the terrain")
        self.addSeparator()
        for each in (self.pause, self.stand):
            each.setCheckable(True)
        connection.on("world", self._take_world)

    def refresh(self) -> None:
        """Show how things stand, and act on the keys that hold a speed."""
        latest = self._connection.latest
        status = latest.get("status", {})
        values = latest.get("values", {})
        self.start.setText("Stop controller" if self._has_controller() else "Start controller")
        style = "" if self._has_controller() else "primary"
        if self.start.objectName() != style:
            self.start.setObjectName(style)
            self.start.style().polish(self.start)
        self._controllers.parent().setEnabled(not self._has_controller())
        self.pause.setChecked(status.get("paused", False))
        self.stand.setChecked(bool(values.get("go_home")))
        for each in self._needing_time:
            each.setEnabled(
                status.get("phase") == "running" or latest.get("state", {}).get("time", 0) > 0
            )
        speed = values.get("simulation_speed", 1)
        factor = self._keyboard.axis("T", "Y")
        self._speeds.parent().setText(f"{speed:g}×")
        if factor and self._usual_speed is None:
            self._usual_speed = speed
            self._set(simulation_speed=_SPEEDS[-1] if factor > 0 else max(speed / 10, 0.001))
        elif not factor and self._usual_speed is not None:
            self._set(simulation_speed=self._usual_speed)
            self._usual_speed = None

    def _button(self, text: str, action: Callable[[], object], tip: str, key: str) -> QPushButton:
        made = button(text, action, f"{tip or text} ({key})")
        self.addWidget(made)
        if len(key) == 1:
            self._keyboard.actions[key] = made.click
        return made

    def _set(self, **values: object) -> None:
        self._connection.ask("set", values=values)

    def _has_controller(self) -> bool:
        return self._connection.latest.get("status", {}).get("phase") in ("starting", "running")

    def _start_or_stop(self) -> None:
        self._connection.ask("stop_controller" if self._has_controller() else "start_controller")

    def _toggle_pause(self) -> None:
        self._connection.ask("pause", paused=self.pause.isChecked())

    def _toggle_stand(self) -> None:
        self._set(go_home=self.stand.isChecked())

    def _kick(self) -> None:
        velocity = [field.value() for field in self._kick_fields]
        self._connection.ask("kick", linear=velocity[:3], angular=velocity[3:])

    def _take_world(self, world: Message) -> None:
        self._controllers.clear()
        for name in world["controllers"]:
            start = functools.partial(self._connection.ask, "start_controller", controller=name)
            _add(self._controllers, name, start)
        browse = functools.partial(self._open, "start_controller", "controller", "*.py")
        _add(self._controllers, "From a file…", browse)
        for kind, menu in (("robot", self._robots), ("terrain", self._terrains)):
            menu.clear()
            menu.parent().setText(f"{kind.title()}: {world[kind]['name'][:20]}".replace("&", "&&"))
            for name in world[f"{kind}s"]:
                _add(menu, name, functools.partial(self._connection.ask, "reset", **{kind: name}))
            _add(menu, "From a file…", functools.partial(self._open, "reset", kind, "*"))
        self._conditions.clear()
        shown = world["condition"]["name"]
        self._conditions.parent().setText(
            shown.title() if shown in world["conditions"] else "Custom"
        )
        self._conditions.parent().setToolTip(f"The robot's condition is {shown}. Change it")
        for name in world["conditions"]:
            _add(
                self._conditions,
                name,
                functools.partial(self._connection.ask, "reset", condition=name),
            )

    def _open(self, op: Op, kind: str, pattern: str) -> None:
        def chosen(path: Path) -> None:
            self._connection.ask(op, **cast(Arguments, {kind: str(path)}))

        ask_for_file(self, f"Open a {kind}", "", pattern, chosen)


def _add(menu: QMenu, text: str, action: Callable[[], object]) -> None:
    menu.addAction(text).triggered.connect(lambda: action())


def _kick_fields(menu: QMenu) -> list[QDoubleSpinBox]:
    form = QWidget()
    fields = [QDoubleSpinBox() for _ in range(6)]
    grid = QGridLayout(form)
    for column, title in enumerate(("In trunk axes", "x", "y", "z")):
        grid.addWidget(label(title, "heading"), 0, column)
    for row, title in enumerate(("Velocity [m/s]", "Spin [rad/s]"), 1):
        grid.addWidget(label(title), row, 0)
    for i, field in enumerate(fields):
        field.setRange(-50, 50)
        field.setSingleStep(0.25)
        grid.addWidget(field, 1 + i // 3, 1 + i % 3)
    fields[1].setValue(0.5)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(form)
    menu.addAction(holder)
    return fields
