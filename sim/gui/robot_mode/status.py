"""What the window says of a robot and of the link to it."""

from robot.panel.lcm.keys import HOW_TO_PAIR
from robot.process.messages import Message
from sim.gui.colors import GREEN, INK, MUTED, ORANGE, RED
from sim.gui.connection import Connection
from sim.gui.status import StatusLine
from sim.gui.theme import button, label
from sim.gui.toolbar import MenuToolbar

_POOR_LOSS = 0.1  # share of messages
_POOR_ROUND_TRIP = 0.15  # [s]
_MOTORS = {"off": MUTED, "on": GREEN, "damping": RED}


class RobotToolbar(MenuToolbar):
    """The motors, who is in charge, and the link's health. Old data are never shown as current."""

    def __init__(self, connection: Connection) -> None:
        super().__init__("Robot")
        self._connection = connection
        self.chips = {name: label() for name in ("motors", "charge", "radio", "link", "timing")}
        self._shown: dict[str, tuple[str, str]] = {}
        self._chips = {name: self.addWidget(chip) for name, chip in self.chips.items()}
        self.addSeparator()
        tip = "Save the parameters where the controller's `f` loads them"
        self.save = button("Save on the robot", self._save, tip)
        self._save_action = self.addWidget(self.save)

    def refresh(self) -> None:
        """Show how things stand."""
        status = self._connection.latest.get("status", {})
        heard = status.get("phase") == "running"
        chips = {"link": _link(status)} | (_robot(status) if heard and "motors" in status else {})
        self.save.setEnabled(heard)
        self._save_action.setVisible(not status.get("original"))
        for name, chip in self.chips.items():
            self._chips[name].setVisible(name in chips)
            if name in chips and chips[name] != self._shown.get(name):
                text, color = self._shown[name] = chips[name]
                chip.setText(text)
                chip.setStyleSheet(f"color: {color}; font-weight: bold; padding: 0 8px")

    def _save(self) -> None:
        def saved(paths: list[str]) -> None:
            text = f"Saved on the robot, in {' and '.join(paths)}."
            self._connection.receive({"topic": "notice", "data": text})

        self._connection.ask("save", saved)


class RobotStatusLine(StatusLine):
    """Says first what is most urgent."""

    def _figures(self, status: Message, state: Message) -> list[str]:
        return [status.get("url", ""), f"{state.get('time', 0):.1f} s"]

    def _situation(self, status: Message, state: Message) -> tuple[str, str]:
        if status.get("phase", "searching") == "searching":
            return _searching(status), ORANGE
        if status["phase"] == "silent":
            return _silent(status), RED
        if state.get("estop"):
            if status.get("original"):
                return f"E-stop: {state['estop']}. With use_rc on, only the radio counts.", RED
            if status["motors"] == "off":
                return f"The motors cannot go on: {state['estop']}.", RED
            return f"E-stop: {state['estop']}. The legs are damping.", RED
        if status.get("warning"):
            return f"{status['warning']}.", ORANGE
        if status.get("paired") is False:
            return HOW_TO_PAIR[0].upper() + HOW_TO_PAIR[1:], ORANGE
        if status.get("dry_run"):
            return "A dry run: the motors stay off.", ORANGE
        if status.get("motors") == "off":
            return "The motors are off. Choose a mode to switch them on.", ORANGE
        latest = self._connection.latest
        mode = (state.get("report") or {}).get("control_mode")
        name = None if status.get("original") else dict(latest["controller"]["modes"]).get(mode)
        parts = latest["world"]["robot"]["name"], latest["controller"]["name"], name
        return "  ·  ".join(filter(None, parts)), GREEN

    def _hint(self, state: Message) -> str:
        driving = self._connection.latest["status"].get("driving")
        return super()._hint(state) if state and driving else ""


def _searching(status: Message) -> str:
    if status.get("warning"):
        return f"{status['warning']}."
    if status.get("unsent"):
        return f"Sending parameters to Cheetah-Software: {status['unsent']} to go."
    if status.get("original"):
        return "Waiting for Cheetah-Software. It starts once it has all its parameters."
    return "Looking for a robot. Start its controller: sudo ./run_mc.sh"


def _silent(status: Message) -> str:
    text = f"No message from the robot for {status['silence']:.0f} s."
    if status["stopping"]:
        text += " It has not confirmed the e-stop."
    if status.get("original"):
        return f"{text} Cheetah-Software goes on with the last sticks. Use the radio."
    return f"{text} If this window was in charge, the robot damps its legs by itself."


def _link(status: Message) -> tuple[str, str]:
    if status.get("phase") != "running":
        return "● No link", RED
    trip = status["round_trip"]
    loss = status.get("loss")
    words = ["● Link"]
    words += [] if trip is None else [f"{1000 * trip:.0f} ms"]
    words += [] if loss is None else [f"{loss:.0%} lost"]
    poor = (trip or 0) > _POOR_ROUND_TRIP or (loss or 0) > _POOR_LOSS
    return "  ".join(words), ORANGE if poor else GREEN


def _robot(status: Message) -> dict[str, tuple[str, str]]:
    panel = "This window" if status["driving"] else "Another panel"
    who = {"radio": "The radio", "": "Nobody"}.get(status["in_charge"], panel)
    timing = status["timing"].values()
    late = status["timing"].get("controller", {}).get("missed", 0)
    bad = sum(each.get("bad", 0) for each in timing)
    return {
        "motors": (f"● Motors {status['motors']}", _MOTORS[status["motors"]]),
        "charge": (f"{who} is in charge", INK),
        "radio": ("Radio heard", GREEN) if status["radio"] else ("No radio", MUTED),
        "timing": (f"{late} late ticks, {bad} bad frames", MUTED),
    }
