"""Diagnostics: the robot's health, and what went wrong, on `diagnostics` and in the log."""

import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from cheetah_ros.clock import RobotClock
from cheetah_ros.link import Link, Message
from cheetah_ros.outputs import DEPTH

_PERIOD = 0.5  # [s] between messages, and at once when the level changes
_SILENCE = 1.0  # [s] without a reading, after which the robot's health is not known
_SHOWN = 5.0  # [s] for which a refusal is the summary
_REPEAT = 1.0  # [s] at least, between warnings in the log about one topic


class Diagnostics:
    """Publishes one DiagnosticStatus, which is named after the node."""

    def __init__(self, node: Node, link: Link, clock: RobotClock) -> None:
        self._link = link
        self._clock = clock
        self._logger = node.get_logger()
        self._name = f"{node.get_namespace()}/{node.get_name()}".strip("/")
        self._publisher = node.create_publisher(DiagnosticArray, "diagnostics", DEPTH)
        self._summary = DiagnosticStatus.OK, ""
        self._due = 0.0  # [s]
        self._readings: Message | None = None
        self._heard = -math.inf  # [s] when those came
        self._notice = ""
        self._warning = ""
        self._warned = -math.inf  # [s]
        self._logged: dict[str, float] = {}  # [s] when each subject last was

    def warn(self, subject: str, text: str) -> None:
        """Tell the user what became of a message, whose sender gets no answer."""
        self._warning = f"{subject}: {text}"
        self._warned = time.monotonic()
        if self._warned > self._logged.get(subject, -math.inf) + _REPEAT:
            self._logged[subject] = self._warned
            self._logger.warning(self._warning)

    def update(self) -> None:
        """Pass on the robot's notices, and publish if that is due."""
        now = time.monotonic()
        while self._link.notices:
            kind, self._notice = self._link.notices.pop(0)
            self._due = now
            if kind == "estop":
                self._logger.error(self._notice)
            else:
                self._logger.info(self._notice)
        if (readings := self._link.topics.get("readings")) is not self._readings:
            self._readings = readings
            self._heard = now
        summary = self._summarise(now)
        if now >= self._due or summary[0] != self._summary[0]:
            self._due = now + _PERIOD
            self._summary = summary
            status = DiagnosticStatus(
                level=summary[0],
                message=summary[1],
                name=self._name,
                hardware_id=(self._link.model or {}).get("name", ""),
                values=[KeyValue(key=key, value=str(x)) for key, x in self._values().items()],
            )
            header = Header(stamp=self._clock.stamp(self._clock.now()))
            self._publisher.publish(DiagnosticArray(header=header, status=[status]))

    def _summarise(self, now: float) -> tuple[bytes, str]:
        topics = self._link.topics
        if not self._link.model:
            return DiagnosticStatus.STALE, "Waiting for a simulator or a robot"
        cause = topics.get("status", {}).get("cause") or (self._readings or {}).get("estop")
        if cause:
            return DiagnosticStatus.ERROR, f"Stopped: {cause}"
        if not self._readings or now > self._heard + _SILENCE:
            return DiagnosticStatus.STALE, "No readings come"
        if not topics.get("controller", {}).get("name"):
            return DiagnosticStatus.WARN, "Waiting for a controller"
        if now < self._warned + _SHOWN:
            return DiagnosticStatus.WARN, self._warning
        return DiagnosticStatus.OK, "Running"

    def _values(self) -> Message:
        controller = self._link.topics.get("controller", {})
        status = self._link.topics.get("status", {})
        values = {key: status[key] for key in ("motors", "in_charge", "paused") if key in status}
        if self._readings and controller.get("name"):
            sensors = self._readings["sensors"]
            mode = self._readings["estimate"]["control_mode"]
            values["controller"] = controller["name"]
            values["state"] = dict(controller["modes"]).get(mode, "")
            values["estop"] = self._readings["estop"]
            for name in ("battery_voltage", "motor_temperature"):
                if any(sensors[name]):
                    values[name] = f"{max(sensors[name]):.1f}"
        return values | {"notice": self._notice, "warning": self._warning}
